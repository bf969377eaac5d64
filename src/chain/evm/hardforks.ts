/** Oldest first. The stand-ins are compiled for the first. */
export const HARDFORKS = [
  'petersburg',
  'istanbul',
  'berlin',
  'london',
  'merge',
  'shanghai',
  'cancun',
  'prague',
  'osaka',
] as const;

export type Hardfork = (typeof HARDFORKS)[number];

export const DEFAULT_HARDFORK: Hardfork = 'osaka';

export function isSince(hardfork: Hardfork, first: Hardfork): boolean {
  return HARDFORKS.indexOf(hardfork) >= HARDFORKS.indexOf(first);
}

/** The cap of EIP-7825; before it, a block of 30 million. */
export function transactionGasLimit(hardfork: Hardfork): number {
  return isSince(hardfork, 'osaka') ? 2 ** 24 : 30_000_000;
}
