import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { BIN, solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { contentsOf, FLAWED, FULL_DISK, inShell, isLinux } from './run.ts';

const RECORD = `${JSON.stringify({ id: 'a', sources: { 'A.sol': FLAWED } })}\n`;
const OLD = '{ "solassayBaseline": 1, "findings": [] }';

describe.runIf(isLinux)('a full disk', () => {
  test.each([
    ['check --out old', 'old'],
    ['check --sarif old', 'old'],
    ['check --write-baseline old', 'the baseline old'],
    ['graph --out old', 'old'],
  ])('leaves the old file, and no other, after %s', (command, name) => {
    const files = { 'A.sol': FLAWED, old: OLD };
    const cwd = folderWith(files);
    const { status, stderr } = inShell(FULL_DISK, [...command.split(' '), '--no-models'], cwd);
    expect([status, stderr]).toEqual([2, `error: cannot write ${name}: file too large\n`]);
    expect(contentsOf(cwd)).toEqual(files);
  });

  test.each([
    ['check --no-models', `${FULL_DISK} > result`, 'file too large'],
    ['rules', `${FULL_DISK} > result`, 'file too large'],
    ['scan a.jsonl --no-models --threads 1', `${FULL_DISK} > result`, 'file too large'],
    ['check --no-models', '"$@" > /dev/full', 'no space left on device'],
  ])('is named when %s prints to it', (command, line, cause) => {
    const cwd = folderWith({ 'A.sol': FLAWED, 'a.jsonl': RECORD });
    const { status, stderr } = inShell(line, [...command.split(' ')], cwd);
    expect([status, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^error: .*${cause}.*\n$`))]);
  });

  test('--out writes through a link, and into a pipe', () => {
    const cwd = folderWith({ 'A.sol': FLAWED, old: '', link: { link: 'old' } });
    const { stdout } = inShell(
      'mkfifo pipe; cat pipe & "$@"',
      ['--no-models', '--out', 'link', '--sarif', 'pipe'],
      cwd,
    );
    expect([lstatSync(join(cwd, 'link')).isSymbolicLink(), lstatSync(join(cwd, 'pipe')).isFIFO()]).toEqual([
      true,
      true,
    ]);
    expect(readFileSync(join(cwd, 'old'), 'utf8')).toContain('selfdestruct');
    expect(JSON.parse(stdout).runs[0].results.length).toBeGreaterThanOrEqual(40);
  });
});

const tally = (name: string, more = '') => `pragma solidity ^0.8.20;
${more}
contract ${name} {
    uint256 public total;
    function addAll(uint256[] calldata amounts) external {
        for (uint256 i; i < amounts.length; ++i) total += amounts[i];
    }
}
`;

describe.runIf(isLinux)('optimize --write', () => {
  // Only the second is too large for the full disk.
  const files = { 'A.sol': tally('A'), 'B.sol': tally('B', `// ${'-'.repeat(5000)}`) };
  const WRITE = ['optimize', '--write', '--format', 'json'];

  /** Presses Ctrl-C just after the first call of `fs[call]` on a source file. */
  function interruptedAfter(call: string) {
    const script = `const fs = require('node:fs');
      const original = fs.${call};
      let isSent = false;
      fs.${call} = (...values) => {
        const result = original(...values);
        if (!isSent && values.some((value) => String(value).endsWith('.sol'))) isSent = process.kill(process.pid, 'SIGINT');
        return result;
      };
      require('node:module').syncBuiltinESMExports();`;
    const preload = join(folderWith({ 'interrupt.cjs': script }), 'interrupt.cjs');
    const cwd = folderWith(files);
    const run = inShell('exec "$@"', WRITE, cwd, { NODE_OPTIONS: `--require ${preload}` });
    return { ...run, left: contentsOf(cwd) };
  }

  test('finishes, and says what it wrote, if Ctrl-C falls between two files', () => {
    const { status, stdout, left } = interruptedAfter('renameSync');
    expect([status, JSON.parse(stdout).written]).toEqual([0, ['A.sol', 'B.sol']]);
    expect(Object.keys(left)).toEqual(['A.sol', 'B.sol']);
    for (const name of Object.keys(files)) expect(left[name]).not.toBe(files[name]);
  });

  test('changes nothing, and says so, if Ctrl-C comes earlier', () => {
    expect(interruptedAfter('accessSync')).toMatchObject({
      signal: 'SIGINT',
      stderr: 'Interrupted: no file was changed.\n',
      left: files,
    });
  });

  test('changes no file if the disk has room for only some', () => {
    const cwd = folderWith(files);
    const { status, stdout } = inShell(FULL_DISK, WRITE, cwd);
    expect([status, JSON.parse(stdout).problems]).toMatchObject([
      2,
      [{ message: 'no file was changed: file too large' }],
    ]);
    expect(contentsOf(cwd)).toEqual(files);
  });
});

test.each([
  ['--help', 0],
  ['rules', 0],
  ['graph A.sol', 0],
  ['check Flawed.sol --format sarif', 1],
  ['profile A.sol --effort 0.1', 0],
  ['optimize A.sol', 0],
  // Its job is left undone.
  ['scan a.jsonl --no-models --threads 1', 2],
])('a closed pipe ends %s quietly, with status %i', async (command, status) => {
  const cwd = folderWith({ 'A.sol': tally('A'), 'Flawed.sol': FLAWED, 'a.jsonl': RECORD });
  const child = spawn(process.execPath, [BIN, ...command.split(' ')], { cwd });
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [status, null]]);
});

test('a source file is never an output, however its ending is spelled', () => {
  const { status, stderr } = solassay(['--out', 'A.SOL'], folderWith({ 'A.sol': tally('A') }));
  expect([status, stderr]).toEqual([2, expect.stringContaining('named like a source file')]);
});
