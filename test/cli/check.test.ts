import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { folderWith } from '../project/folder.ts';
import { BIN, CLEAN, solassay } from './run.ts';

const EXAMPLE = 'examples/staking';

test('check is the default, and reports the flaws of the example', () => {
  const { status, stdout, stderr } = solassay([], EXAMPLE);
  expect([status, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/Security\n[\s\S]*reentrancy.*src\/StakingPool.sol:\d+/);
  expect(stdout).toMatch(/Gas hot spots\n[\s\S]*src\/Rewards.sol:14/);
});

test('--fail-on none exits with 0 despite findings', () => {
  const { status, stdout } = solassay(['check', EXAMPLE, '--fail-on', 'none', '--format', 'json', '--no-models']);
  expect(status).toBe(0);
  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ class: 'reentrancy' }));
});

test('--out, --contract and --no-models', () => {
  const cwd = folderWith({ 'A.sol': `${CLEAN} contract Other {}` });
  const run = solassay(['--format', 'json', '--out', 'result.json', '--contract', 'Clean', '--no-models'], cwd);
  expect([run.status, run.stdout]).toEqual([0, '']);
  expect(JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8')).contracts).toEqual([
    { name: 'Clean', file: 'A.sol' },
  ]);
});

test('a partial run exits with 2 and still prints what it found', () => {
  const { status, stdout } = solassay(['A.sol', 'Gone.sol', '--format', 'json'], folderWith({ 'A.sol': CLEAN }));
  expect(status).toBe(2);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'partial', files: ['A.sol'], problems: [{ file: 'Gone.sol' }] });
});

test.each([
  [['--format', 'xml'], /Allowed choices/],
  [['--colour'], /unknown option/],
  [['--out', 'A.sol'], /named like a source file/],
  [['code.hex', '--out', './code.hex'], /is the input/],
  [['--out', 'absent/result.txt'], /cannot write absent\/result.txt: no such file/],
])('%j is refused in one line', (args, message) => {
  const cwd = folderWith({ 'A.sol': CLEAN, 'code.hex': '0x6000' });
  const { status, stderr } = solassay(args, cwd);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(['A.sol', 'code.hex'].map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual([CLEAN, '0x6000']);
});

test('--help lists the commands and exits with 0', () => {
  expect(solassay(['--help'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/check[\s\S]*scan/) });
});

test('a closed pipe is quiet and keeps the exit status', async () => {
  const child = spawn(process.execPath, [BIN, EXAMPLE]);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [1, null]]);
});

test.each(['text', 'markdown', 'sarif'])(
  'the %s report of a clone says that the code behind it was not checked',
  (format) => {
    const target = 'be'.repeat(20);
    const clone = `0x363d3d373d3d3d363d73${target}5af43d82803e903d91602b57fd5bf3`;
    const { stdout } = solassay([clone, '--no-models', '--format', format]);
    expect(stdout).toContain(`a clone of the code at 0x${target}; that code was not checked`);
  },
);
