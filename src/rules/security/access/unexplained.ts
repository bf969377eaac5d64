import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { openEntries } from './exposure.ts';
import { brokenGuards } from './ineffective-guard.ts';
import { openCallbacks } from './unauthenticated-callback.ts';
import { seizures } from './unprotected-authority.ts';

/** The open entry points, less those with a flaw that explains all else that they let outsiders do. */
export function unexplainedEntries(contract: ContractAnalysis): Trace[] {
  const explained = new Set(
    [...contract.once(seizures), ...contract.once(brokenGuards), ...contract.once(openCallbacks)].map(
      ({ trace }) => trace,
    ),
  );
  return contract.once(openEntries).filter((trace) => !explained.has(trace));
}
