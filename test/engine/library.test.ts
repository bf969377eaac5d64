import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../src/index.ts';
import { CLEAN } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

const { check, checkRecord } = library;
const TWO_PROJECTS = {
  'a/foundry.toml': '',
  'a/src/A.sol': CLEAN,
  'b/foundry.toml': '',
  'b/src/B.sol': 'contract B {}',
};

test('the exports', () => {
  expect(Object.keys(library).sort()).toEqual([
    ...['CONFIDENCES', 'InputError', 'LIMITS', 'RESULT_VERSION', 'SECURITY_CLASSES', 'SEVERITIES', 'Source'],
    ...[
      'check',
      'checkAddress',
      'checkDeep',
      'checkRecord',
      'checkRecordDeep',
      'defineRule',
      'fetchCorpus',
      'graph',
      'guardOf',
    ],
    ...['loadRules', 'locate', 'locateUse', 'measure', 'nameLocation', 'optimize', 'pathTo'],
    ...['printTrace', 'profile', 'quote', 'runWorker', 'scan', 'stepAt', 'walk'],
  ]);
});

test('a TypeScript user of the built package gets its types and can scan', () => {
  const cwd = folderWith({
    'node_modules/solassay': { link: resolve('.') },
    'node_modules/@types': { link: resolve('node_modules/@types') },
    'in.jsonl': JSON.stringify({ id: 'a', sources: { 'A.sol': CLEAN } }),
    'use.mts': `import { check, scan, type Severity } from 'solassay';
      const severities: Severity[] = check('.').findings.map((finding) => finding.severity);
      // @ts-expect-error
      check('.').absent;
      console.log(severities, (await scan(['in.jsonl'], { out: 'out.jsonl' })).statuses.ok);`,
  });
  const run = (...args) => spawnSync(process.execPath, args, { cwd, encoding: 'utf8', env: {} }).stdout;
  const tsc = join(resolve('node_modules/typescript'), 'bin/tsc');
  expect(run(tsc, '--strict', '--module', 'nodenext', '--types', 'node', 'use.mts')).toBe('');
  expect(run('use.mjs')).toBe('[] 1\n');
});

test('the results of several projects are merged', () => {
  const result = check('.', { cwd: folderWith(TWO_PROJECTS), models: false });
  expect(result).toMatchObject({
    status: 'ok',
    files: ['a/src/A.sol', 'b/src/B.sol'],
    contracts: [{ name: 'Clean' }, { name: 'B' }],
  });
});

test('a contract need be in only one of the projects', () => {
  const cwd = folderWith(TWO_PROJECTS);
  expect(check('.', { cwd, contract: 'B', models: false })).toMatchObject({ status: 'ok', contracts: [{ name: 'B' }] });
  expect(check('.', { cwd, contract: 'Z', models: false })).toMatchObject({ status: 'partial', contracts: [{}, {}] });
});

test('with nothing to analyse, the result fails and says why', () => {
  expect(check('.', { cwd: folderWith({}) })).toMatchObject({
    status: 'failed',
    problems: [{ kind: 'input', file: '.' }],
  });
  expect(checkRecord({})).toMatchObject({ status: 'failed', problems: [{ kind: 'input' }] });
});

test('bytecode alone gives one contract', () => {
  expect(checkRecord({ runtime: '0x6000', contract: 'A' })).toMatchObject({
    status: 'ok',
    files: [],
    contracts: [{ name: 'A' }],
  });
});
