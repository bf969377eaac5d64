import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { folderWith } from '../project/folder.ts';
import { contract, flawed, RULE } from '../triage/support.ts';
import { BIN, solassay } from './run.ts';

const read = (cwd, name) => readFileSync(join(cwd, name), 'utf8');

test('with a baseline, only a new finding fails the build', () => {
  const cwd = folderWith({ 'A.sol': flawed(), 'solassay.toml': 'baseline = "base.json"' });
  expect(solassay(['--write-baseline', 'base.json'], cwd).status).toBe(0);
  expect(solassay([], cwd)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Suppressed: \d by the baseline/),
  });
  writeFileSync(join(cwd, 'B.sol'), flawed('B'));
  const { status, stdout } = solassay(['--format', 'json'], cwd);
  expect([status, new Set(JSON.parse(stdout).findings.map(({ file }) => file))]).toEqual([1, new Set(['B.sol'])]);
});

test('the flag overrides the threshold of the configuration', () => {
  const cwd = folderWith({ 'A.sol': flawed(), 'solassay.toml': 'failOn = "none"' });
  expect([[], ['--fail-on', 'medium'], ['--no-suppress']].map((flags) => solassay(flags, cwd).status)).toEqual([
    0, 1, 1,
  ]);
});

test.each([
  [['--write-baseline', 'A.sol'], /holds something else/],
  [['A.sol', 'Gone.sol', '--write-baseline', 'base.json'], /incomplete run/],
  [['--baseline', 'base.json', '--out', 'base.json'], /is the input/],
  [['--rules', 'wrong.mjs', '--sarif', 'wrong.mjs'], /is the input/],
  [['--out', 'x', '--sarif', './x'], /same file/],
  [['--rules', 'gone.mjs'], /cannot load the rules in gone.mjs/],
  [['--rules', 'wrong.mjs'], /id: must have a prefix.*; class: /],
])('%j is refused, and nothing is lost', (args, message) => {
  const files = {
    'A.sol': flawed(),
    'base.json': '{"solassayBaseline":1,"findings":[]}',
    'wrong.mjs': 'export default { id: "a" }',
  };
  const cwd = folderWith(files);
  expect(solassay(args, cwd)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(Object.keys(files).map((name) => read(cwd, name))).toEqual(Object.values(files));
});

test('every format is the same, byte for byte, in another checkout', () => {
  const outputs = () => {
    const cwd = join(folderWith({ '.git/HEAD': '', 'pool/A.sol': flawed() }), 'pool');
    const { stdout } = solassay(['--format', 'json', '--sarif', 'a.sarif', '--markdown', 'a.md'], cwd);
    return [stdout, read(cwd, 'a.sarif'), read(cwd, 'a.md')];
  };
  const first = outputs();
  expect(first[1]).toContain('"uri": "pool/A.sol"');
  expect(outputs()).toEqual(first);
});

test('a scan is the same, byte for byte, on any number of threads and in any order of records', () => {
  // A thread remembers quiet libraries, so one is used by some records and not by others.
  const library = 'library Sums { function add(uint a, uint b) internal pure returns (uint) { return a + b; } }';
  const lines = RULES.map(({ id, bad }) => JSON.stringify({ id, sources: { 'A.sol': `${bad}\n${library}` } }));
  const cwd = folderWith({ 'a.jsonl': lines.join('\n'), 'reversed.jsonl': lines.toReversed().join('\n') });
  const scanned = (file, threads) => solassay(['scan', file, '--threads', threads], cwd).stdout.trimEnd().split('\n');
  const one = scanned('a.jsonl', '1');
  expect(one.filter((line) => line.includes('"fingerprint"')).length).toBeGreaterThan(80);
  expect(scanned('a.jsonl', '3')).toEqual(one);
  expect(scanned('reversed.jsonl', '1').reverse()).toEqual(one);
});

test('zod is loaded only for a configuration file', () => {
  const spy = `process.on('exit', () => console.error(Object.keys(require.cache).some((path) => path.includes('zod'))));`;
  const loadsZod = (files) => {
    const cwd = folderWith({ 'A.sol': flawed(), 'spy.cjs': spy, ...files });
    return spawnSync(process.execPath, ['-r', './spy.cjs', BIN], { cwd, encoding: 'utf8', env: {} }).stderr;
  };
  expect([loadsZod({}), loadsZod({ 'solassay.toml': '' })]).toEqual(['false\n', 'true\n']);
});

test("the manual's own rule passes the type checker, and runs in check and scan", () => {
  const [, rule] = /```js silent-write.mjs\n([\s\S]*?)```/.exec(read('docs', 'api.md'));
  const source = contract(`uint fee; event Set();
    function quiet(uint to) external { fee = to; }
    function loud(uint to) external { fee = to; emit Set(); }
    function meant(uint to) external { fee = to; } // solassay-disable-line acme/silent-write -- meant`);
  const cwd = folderWith({
    'node_modules/solassay': { link: resolve('.') },
    'node_modules/@types': { link: resolve('node_modules/@types') },
    'rule.mjs': rule,
    'A.sol': source,
    'a.jsonl': JSON.stringify({ sources: { 'A.sol': source } }),
  });
  const flags = [
    '--strict',
    '--checkJs',
    '--allowJs',
    '--noEmit',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--types',
    'node',
    'rule.mjs',
  ];
  const tsc = spawnSync(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags], {
    cwd,
    encoding: 'utf8',
  });
  expect(tsc.stdout).toBe('');
  const lines = (...args) =>
    JSON.parse(solassay([...args, '--rules', 'rule.mjs'], cwd).stdout).findings.flatMap(({ rule, line }) =>
      rule === 'acme/silent-write' ? line : [],
    );
  expect([lines('--format', 'json'), lines('scan', 'a.jsonl')]).toEqual([[4], [4, 6]]);
});

test('a rule that throws is a problem, and the others still run', () => {
  const rule = `export default ({ defineRule }) => defineRule({ id: 'a/b', class: 'other', severity: 'low', title: 't',
    explanation: 'e', remedy: 'r', scope: 'unit', check() { throw new Error('broken'); } });`;
  const { status, stdout } = solassay(['--rules', 'rule.mjs'], folderWith({ 'A.sol': flawed(), 'rule.mjs': rule }));
  expect([status, stdout]).toEqual([2, expect.stringMatching(`${RULE}[^]*the rule a/b failed here: broken`)]);
});
