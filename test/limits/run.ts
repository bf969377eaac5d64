import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../cli/run.ts';

export const isLinux = process.platform === 'linux';

/** Runs the built command from a line of shell, in which `"$@"` stands for it. */
export function inShell(line: string, args: string[], cwd: string, env = {}) {
  return spawnSync('sh', ['-c', line, 'sh', process.execPath, BIN, ...args], {
    cwd,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, SOLASSAY_CACHE: process.env.SOLASSAY_CACHE, ...env },
  });
}

/** Like a disk that fills up: a write is cut short at 2 KiB or so, and the next one fails. */
export const FULL_DISK = 'ulimit -f 4; exec "$@"';

/** Every file of a flat folder, so that a test sees what was left behind too. */
export const contentsOf = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));

/** With more findings than fit on the full disk in any format. */
export const FLAWED = `pragma solidity 0.8.28;\n${Array.from(
  { length: 40 },
  (_, at) => `contract C${at} { function f() external { selfdestruct(payable(msg.sender)); } }`,
).join('\n')}`;
