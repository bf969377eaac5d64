import type { OptimizeResult } from '../core/optimize-result.ts';
import type { ProfileResult } from '../core/profile-result.ts';
import type { CheckResult } from '../core/result.ts';
import type { CorpusRecord } from '../project/corpus-record.ts';
import type { CheckOptions } from './check.ts';
import type { AnalysisOptions } from './check-record.ts';
import type { DeepOptions } from './deep.ts';
import type { OptimizeOptions } from './optimize.ts';
import type { ProfileOptions } from './profile.ts';

// The library's entry points that run contracts. They load the compiler and the EVM only when they are called.

/**
 * Measures gas on a local EVM. Bad sources never throw: they are listed in the result's `problems`.
 * A scenario or an earlier profile that cannot be used is an `InputError`.
 */
export async function profile(
  targets: string | readonly string[] = '.',
  options: ProfileOptions = {},
): Promise<ProfileResult> {
  const { profileWithSources } = await import('./profile.ts');
  return (await profileWithSources(targets, options)).result;
}

/**
 * Finds, tests and measures rewrites. Bad sources never throw: they are listed in the result's `problems`.
 * A scenario that cannot be used is an `InputError`.
 */
export async function optimize(
  targets: string | readonly string[] = '.',
  options: OptimizeOptions = {},
): Promise<OptimizeResult> {
  const { optimizeWithSources } = await import('./optimize.ts');
  return (await optimizeWithSources(targets, options)).result;
}

/** As `check`, and then reproduces findings on a local EVM and removes those that cannot happen. */
export async function checkDeep(
  targets: string | readonly string[] = '.',
  options: CheckOptions & DeepOptions = {},
): Promise<CheckResult> {
  const { deepCheckWithSources } = await import('./deep.ts');
  return (await deepCheckWithSources(targets, options)).result;
}

/** As `checkDeep`, for sources held in memory. */
export async function checkRecordDeep(
  record: Partial<CorpusRecord>,
  options: AnalysisOptions & DeepOptions = {},
): Promise<CheckResult> {
  const { deepCheckOfRecord } = await import('./deep.ts');
  return deepCheckOfRecord(record, options);
}
