import type { ContractDefinition } from '../syntax/tree.ts';
import type { ContractAnalysis } from './contract.ts';
import type { CallEvent } from './events.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** A contract whose code runs on the storage of another. */
export interface Delegation {
  trace: Trace;
  call: CallEvent;
  implementation: ContractAnalysis;
  /** The source names it. Otherwise it is merely the only contract that could be meant. */
  isNamed: boolean;
}

export const delegates = ({ form }: CallEvent) => form === 'delegatecall' || form === 'callcode';

export const forwardsCalls = (trace: Trace) => trace.definition?.form === 'fallback' && trace.calls.some(delegates);

function contractOf({ type, call }: Term): ContractDefinition | undefined {
  if (call?.form === 'create' && call.declaration?.kind === 'ContractDefinition') return call.declaration;
  return type.kind === 'contract' ? type.definition : undefined;
}

/** By the type of the target or of what is stored in it, or by the function that is encoded. */
function namedBy(contract: ContractAnalysis, { target, declaration }: CallEvent): Set<ContractDefinition | undefined> {
  const stored = target.cell ? contract.writesTo(target.cell).map(({ event }) => event.value) : [];
  return new Set([...[target, ...stored].map(contractOf), declaration?.container]);
}

function isCandidate(proxy: ContractAnalysis, other: ContractAnalysis): boolean {
  if (other === proxy || !other.isLeaf || !other.model.deployable || other.entries.some(forwardsCalls)) return false;
  // What a constructor sets up would be missing behind a proxy.
  if (other.deployment?.writes.length) return false;
  // A factory or an admin deals with the proxy from outside.
  const concernsProxy = ({ declaration }: CallEvent) =>
    declaration === proxy.definition || declaration?.container === proxy.definition;
  return !other.outerTraces.some((trace) => trace.calls.some(concernsProxy));
}

/** The user's contracts that this one runs by `delegatecall`, for `contract.once`. */
export function implementationsOf(contract: ContractAnalysis): Delegation[] {
  const found = new Map<ContractAnalysis, Delegation>();
  const { contracts } = contract.program;
  for (const trace of contract.entries) {
    for (const call of trace.calls) {
      if (!delegates(call) || call.target.is('this')) continue;
      const names = namedBy(contract, call);
      const named = contracts.filter(
        (other) => other !== contract && other.model.deployable && names.has(other.definition),
      );
      for (const implementation of named) found.set(implementation, { trace, call, implementation, isNamed: true });
      if (named.length > 0 || !forwardsCalls(trace)) continue;
      const [only, another] = contracts.filter((other) => isCandidate(contract, other));
      if (only && !another && !found.has(only)) found.set(only, { trace, call, implementation: only, isNamed: false });
    }
  }
  return [...found.values()];
}
