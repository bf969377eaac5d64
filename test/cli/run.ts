import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

/** The built command, which `npm test` rebuilds first. */
export const BIN = resolve('dist/solassay.cjs');

export function solassay(args: string[], cwd = '.') {
  const env = { SOLASSAY_CACHE: process.env.SOLASSAY_CACHE };
  return spawnSync(process.execPath, [BIN, ...args], { cwd, encoding: 'utf8', env });
}

export const CLEAN =
  'pragma solidity 0.8.28; contract Clean { function one() external pure returns (uint) { return 1; } }';
