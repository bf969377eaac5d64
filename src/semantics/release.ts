import type { Release } from './model.ts';

/** `release(8, 24)` is Solidity 0.8.24. */
export function release(minor: number, patch = 0): Release {
  return minor * 1000 + patch;
}

export const OLDEST_RELEASE = release(4);
export const NEWEST_RELEASE = release(8, 39);
