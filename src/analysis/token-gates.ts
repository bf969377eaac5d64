import type { ContractAnalysis } from './contract.ts';
import type { Guard } from './guards.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

const POOL_LOOKUPS = new Set(['createPair', 'getPair', 'pairFor', 'createPool', 'getPool']);

const isLookup = (term: Term) => term.alternatives().some(({ call }) => call && POOL_LOOKUPS.has(call.name));

/** A pool, a list of pools, or the router that was asked for one. They move tokens for whoever trades. */
function isMarket(contract: ContractAnalysis, account: Term): boolean {
  if (isLookup(account)) return true;
  if (!account.cell) return false;
  return contract
    .writesTo(account.cell)
    .some(
      ({ trace, event: { value, place } }) =>
        isLookup(value) ||
        place.keys().some(isLookup) ||
        trace.calls.some(({ name, target }) => name === 'factory' && target === value),
    );
}

/**
 * Whether a check in a token's transfer only looks like a privilege: a filter against bots,
 * a balance above zero, or the branch that a purchase from a pool takes.
 */
export function admitsTraders(contract: ContractAnalysis, trace: Trace, { kind, authority }: Guard): boolean {
  if (trace.name !== 'transfer' && trace.name !== 'transferFrom') return false;
  const credits = trace.writes.filter(({ place, value }) => place.sources & Source.Argument && value.is('+'));
  if (credits.length === 0) return false;
  if (kind === 'identity') return isMarket(contract, authority);
  if (kind === 'role') return credits.some(({ cell }) => cell === authority.cell) || isMarket(contract, authority);
  return kind === 'delegated' && (authority.influences & Source.Argument) !== 0;
}
