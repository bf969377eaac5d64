import type { Release } from './model.ts';

/** `release(8, 24)` is Solidity 0.8.24. */
export function release(minor: number, patch = 0): Release {
  return minor * 1000 + patch;
}

export const OLDEST_RELEASE = release(4);
export const NEWEST_RELEASE = release(8, 39);

/** The release in text such as `0.8.24`. */
export function parseRelease(text: string): Release | undefined {
  const [, minor, patch] = /0\.(\d+)\.(\d+)/.exec(text) ?? [];
  return minor ? release(Number(minor), Number(patch)) : undefined;
}

export function releaseText(version: Release): string {
  return `0.${Math.floor(version / 1000)}.${version % 1000}`;
}
