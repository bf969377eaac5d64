import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Coverage } from './coverage.ts';
import type { WriteEvent } from './events.ts';
import { guardOf, isCaller } from './guards.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

const isIdentity = (fact: Term) => guardOf(fact)?.kind === 'identity';

function lastWrite(trace: Trace, cell: Cell): WriteEvent | undefined {
  const { writes } = trace;
  const list = cell.step === 'length' ? cell.parent : undefined;
  for (let at = writes.length - 1; at >= 0; at--) {
    const write = writes[at] as WriteEvent;
    if (write.cell === cell || write.cell === list) return write;
  }
  return undefined;
}

/** A flag may be kept for each implementation, whose address lies in a numbered slot. */
const isFixed = (key: Term) =>
  key.sources === 0 || (key.kind === 'load' && !key.cell?.root.variable && key.left.sources === 0);

/** The load in a comparison between a single slot of storage and a fixed value. */
function flagIn({ left, right }: Term): Term | undefined {
  const flag = right.sources === 0 ? left : left.sources === 0 ? right : undefined;
  if (flag?.kind !== 'load') return undefined;
  if (flag.left.sources === 0 || (flag.cell?.keyed && flag.keys().every(isFixed))) return flag;
  const holder = flag.left.kind === 'field' ? flag.left.left : flag.left;
  return holder.kind === 'slot' && holder.left.cell?.immutable ? flag : undefined;
}

function holdsWith(trace: Trace, fact: Term, flag: Term, value: Term): boolean | undefined {
  const { name, left, right } = fact;
  const outcome = trace.algebra.compare(name, left === flag ? value : left, right === flag ? value : right);
  if (outcome.kind === 'constant') return outcome.value !== 0n;
  // An address or amount that is stored to mark something as set is taken not to be zero. A count that falls may be.
  return fact.is('==') && fact.right.equals(0n) && !value.is('-') ? false : undefined;
}

/** Whether a comparison can only hold during deployment, or in the middle of another call to the contract. */
export function isClosedToCallers(contract: ContractAnalysis, trace: Trace, fact: Term): boolean {
  const { left, right } = fact;
  if (left.kind === 'length' && left.left.is('code') && left.left.left.is('this'))
    return right.equals(0n) ? !fact.is('!=') : fact.is('<') && right.isCondition;
  const flag = flagIn(fact);
  const cell = flag?.cell;
  if (!flag || !cell || holdsWith(trace, fact, flag, contract.program.terms.zero) !== false) return false;
  return isOnlySetInPassing(contract, cell);
}

function isOnlySetInPassing(contract: ContractAnalysis, cell: Cell): boolean {
  const writes = contract.writesTo(cell);
  return (
    writes.some(({ event }) => !event.value.equals(0n)) &&
    writes.every((write) => lastWrite(write.trace, cell)?.value.equals(0n))
  );
}

/** Where an outsider is behind a check that the trace then falsifies for good, as in an initializer. */
export function oneTimeCoverage(contract: ContractAnalysis, trace: Trace, isReset = false): Coverage {
  const isOneTime = (fact: Term): boolean => {
    if (isClosedToCallers(contract, trace, fact)) return true;
    // A beacon that is set answers with an address, so asking it stands for asking whether it is set.
    const { call, type } = fact.left;
    const asksBeacon = fact.is('==') && fact.right.equals(0n) && type.kind === 'address' && call?.isQuery;
    if (asksBeacon && call.target.left.kind === 'slot')
      return isOneTime(trace.algebra.compare('==', call.target, fact.right));
    const flag = flagIn(fact);
    const cell = flag?.cell;
    const closing = cell && lastWrite(trace, cell);
    if (!flag || !cell || !closing || holdsWith(trace, fact, flag, closing.value) !== false) return false;
    return contract.writesTo(cell).every(({ trace: other, event }) => {
      const reopens =
        other.exposure === 'entry' && event.value.kind === 'constant' && holdsWith(trace, fact, flag, event.value);
      // Giving up an ownership does not make its initializer an ordinary function.
      if (!reopens || closing.value.kind !== 'constant') return true;
      // Nor does a reset that only the owner can make, or that is itself part of setting up.
      if (other === trace) return false;
      return (
        other.coverage(isIdentity).covers(event) || (!isReset && oneTimeCoverage(contract, other, true).covers(event))
      );
    });
  };
  const once = trace.coverage(isOneTime, Source.State | Source.This | Source.Result);
  if (once.checks.length === 0 || once.coversAll) return once;
  // Some functions are open for the first call, and afterwards only to the owner.
  const isOwner = (fact: Term) => isIdentity(fact) || guardOf(fact)?.kind === 'delegated';
  const orOwner = trace.coverage((fact) => isOneTime(fact) || isOwner(fact));
  const byOwner = trace.coverage(isOwner);
  return orOwner.coversAll && !byOwner.coversAll ? orOwner : once;
}

/** Whether a comparison waives a check on the caller while its authority is unset, which setting up rules out. */
export function isUnsetAuthority(contract: ContractAnalysis, trace: Trace, fact: Term): boolean {
  const { left: authority, right } = fact;
  const cell = fact.is('==') && right.equals(0n) ? flagIn(fact)?.cell : undefined;
  if (!cell || (authority.type.kind !== 'address' && authority.type.kind !== 'contract')) return false;
  return isAuthoritySetUp(contract, trace, authority, cell);
}

function isAuthoritySetUp(contract: ContractAnalysis, trace: Trace, authority: Term, cell: Cell): boolean {
  if (!trace.conditions.some(({ term }) => term.influences & Source.Sender && term.contains(authority))) return false;
  const writes = contract.writesTo(cell);
  if (writes.some((write) => write.trace === trace || write.event.value.equals(0n))) return false;
  return writes.some(({ trace: setup, event }) => {
    const { value, point } = event;
    const isSet =
      isCaller(value) ||
      point.knownFacts().includes(setup.algebra.truth(value)) ||
      setup.calls.some((call) => call.target === value && setup.alwaysPrecedes(call, event));
    return isSet && (setup.exposure === 'deployment' || oneTimeCoverage(contract, setup).covers(event));
  });
}
