import picomatch from 'picomatch';

/** A longer one is a mistake, and could take the matcher minutes. */
export const LONGEST_GLOB = 1000;

export const isGlob = (value: unknown): value is string =>
  typeof value === 'string' && value !== '' && value.length <= LONGEST_GLOB;

/** Foundry's globs, in which `*` also crosses folders. */
export function foundryMatcher(globs: readonly string[]): (path: string) => boolean {
  return globs.length > 0 ? picomatch([...globs], { bash: true, dot: true }) : () => false;
}
