import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { CLEAN } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { inShell, isLinux } from './run.ts';

const GIBIBYTE = 2 ** 30;

/** The system ends a process that takes 512 MiB of data or 10 CPU seconds. Those count however busy the machine is. */
const capped = (args, cwd) => inShell('ulimit -d 524288; ulimit -t 10; exec "$@"', [...args, '--no-models'], cwd);

const limit = (text) => ({ kind: 'limit', message: expect.stringContaining(text) });

describe.runIf(isLinux)('under a cap on memory and time', () => {
  test('files of 8 GiB are refused unread, and the rest is checked', () => {
    const large = ['Large.sol', 'large.json', 'foundry.toml', 'solassay.toml', 'baseline.json'];
    const cwd = folderWith({ 'A.sol': CLEAN, ...Object.fromEntries(large.map((name) => [name, ''])) });
    for (const name of large) truncateSync(join(cwd, name), 8 * GIBIBYTE);
    const run = capped(['.', 'large.json', '/dev/zero', '--baseline', 'baseline.json', '--format', 'json'], cwd);
    const { files, problems } = JSON.parse(run.stdout);
    expect([run.status, files]).toEqual([2, ['A.sol']]);
    expect(Object.fromEntries(problems.map(({ file, message }) => [file.replace(/^[./]+/, ''), message]))).toEqual({
      'Large.sol': 'larger than 16 MiB, the limit for one source file',
      'large.json': 'larger than 64 MiB, the limit for one JSON or bytecode file',
      'foundry.toml': 'larger than 16 MiB, the limit for one configuration file',
      'solassay.toml': 'larger than 16 MiB, the limit for one configuration file',
      'baseline.json': 'the baseline is not used: larger than 64 MiB, the limit for a baseline',
      'dev/zero': 'not a regular file',
    });
  });

  const standardJson = (sources) => JSON.stringify({ sources });
  const names = () => Array.from({ length: LIMITS.files + 1 }, (_, at) => `${at}.sol`);

  test.each([
    ['a source inside JSON', () => standardJson({ 'A.sol': ' '.repeat(LIMITS.sourceBytes + 1) }), '16 MiB'],
    ['sources inside JSON', () => standardJson(Object.fromEntries(names().map((name) => [name, '']))), '50000 files'],
    ['nesting', () => `uint constant A = ${'('.repeat(2e6)}1${')'.repeat(2e6)};`, '1000'],
    ['bytecode', () => `0x${'5b'.repeat(2 ** 22)}`, '256 KiB'],
    // Each pass leaves another mix of numbers and addresses on the stack.
    ['paths in bytecode', () => '0x5f5b5f5f8050506001018033116100015750610019610001565b00', 'steps'],
  ])('the limit on %s is named', (_, content, text) => {
    const run = capped(['input', '--format', 'json'], folderWith({ input: content() }));
    expect(run.status).toBe(2);
    expect(JSON.parse(run.stdout).problems).toMatchObject([limit(text)]);
  });

  test('the limit on files in a folder is named', () => {
    const cwd = folderWith({});
    for (const name of names()) writeFileSync(join(cwd, name), '');
    expect(JSON.parse(capped(['--format', 'json'], cwd).stdout).problems).toMatchObject([limit('50000 files')]);
  });

  test('an endless line and decompression bombs end their own file, and not the scan', () => {
    // An archive may have many members, so this one holds 8 GiB at no cost.
    const bomb = (filler) => Buffer.concat(Array(2 ** 13).fill(gzipSync(Buffer.alloc(2 ** 20, filler))));
    const record = JSON.stringify({ id: 'last', sources: { 'A.sol': CLEAN } });
    const files = { 'line.jsonl.gz': bomb('a'), 'blank.jsonl.gz': bomb('\n'), 'last.jsonl': record };
    const run = capped(['scan', '/dev/zero', ...Object.keys(files), '--threads', '1'], folderWith(files));
    const refused = { status: 'failed', problems: [limit('MiB')] };
    expect(run.stdout.trim().split('\n').map(JSON.parse)).toMatchObject([
      refused,
      refused,
      refused,
      { id: 'last', status: 'ok' },
    ]);
    expect(run.status).toBe(2);
  });
});
