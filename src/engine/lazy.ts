import type { OptimizeResult } from '../core/optimize-result.ts';
import type { ProfileResult } from '../core/profile-result.ts';
import type { OptimizeOptions } from './optimize.ts';
import type { ProfileOptions } from './profile.ts';

// The library's entry points that run contracts. They load the compiler and the EVM only when they are called.

/**
 * Measures gas on a local EVM. Bad sources never throw: they are listed in the result's `problems`.
 * An earlier profile that cannot be used is an `InputError`.
 */
export async function profile(
  targets: string | readonly string[] = '.',
  options: ProfileOptions = {},
): Promise<ProfileResult> {
  const { profileWithSources } = await import('./profile.ts');
  return (await profileWithSources(targets, options)).result;
}

/** Finds, tests and measures rewrites. Bad input never throws: it is listed in the result's `problems`. */
export async function optimize(
  targets: string | readonly string[] = '.',
  options: OptimizeOptions = {},
): Promise<OptimizeResult> {
  const { optimizeTargets } = await import('./optimize.ts');
  return optimizeTargets(targets, options);
}
