import type { CheckResult } from '../core/result.ts';
import type { ServiceOptions } from '../project/addresses/deployments.ts';
import { fetchTargets } from '../project/addresses/fetch-targets.ts';
import { type CheckOptions, checkWithSources } from './check.ts';

/** Checks the code at addresses, and behind them if they are proxies. Rejects with an `InputError` for wrong options. */
export async function checkAddress(
  addresses: string | readonly string[],
  options: CheckOptions & ServiceOptions,
): Promise<CheckResult> {
  const named = [addresses].flat();
  return checkWithSources(named, { ...options, fetched: await fetchTargets(named, options) }).result;
}
