import { once } from '../core/once.ts';
import { remembered } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { Event, WriteEvent } from './events.ts';
import { readOrderOf } from './read-order.ts';
import { isReadOnly, MOST_ENTRIES, type Opening } from './reentry.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';
import { paysOut, pullsIn } from './transfers.ts';
import { loadsIn, type Use, usesOf, Weight, weightiest } from './uses.ts';

/** Late writes looked at for one call. */
const MOST_WRITES = 32;

/** State that is out of date during a call, and an entry point that can take advantage of it. */
export interface StaleState {
  write: WriteEvent;
  /** What the run had done with the old value by the time of the call. */
  earlier: Use[];
  /** With no weight, a change that `write` then overwrites. */
  reentry: { trace: Trace; event: Event; weight: number };
  /** The write reverts if the same amount was spent meanwhile. */
  isSelfChecking: boolean;
}

const isIterated = (key: Term) =>
  (key.influences & Source.Varying) !== 0 && key.parts().some((part) => part.kind === 'loop');

/** Whether two places can be one slot, or one inside the other, without the caller arranging it. */
function isSamePlace(first: Term, second: Term): boolean {
  if (first === second) return true;
  const others = second.keys();
  return first.keys().every((key, at) => {
    const other = others[at];
    if (!other || key === other || key.alternatives().some((option) => other.alternatives().includes(option)))
      return true;
    // Two loops over one list have counters of their own.
    return isIterated(key) && isIterated(other);
  });
}

const newUsesByPlace = () => new Map<Term, Use[]>();

/** The uses of what a write may replace. */
function usesOfPlace(trace: Trace, { cell, place }: WriteEvent): readonly Use[] {
  return remembered(once(trace, newUsesByPlace), place, () =>
    usesOf(trace, cell).filter(({ load }) => isSamePlace(load.left, place)),
  );
}

const newReaders = () => new Map<Cell, Set<Trace>>();

/** The first traces that read the cell and can change state. */
function readersOf(contract: ContractAnalysis, cell: Cell): Set<Trace> {
  return remembered(contract.once(newReaders), cell, () => {
    const readers = new Set<Trace>();
    for (const { trace } of contract.readsOf(cell))
      if (!isReadOnly(trace) && readers.add(trace).size === MOST_ENTRIES) break;
    return readers;
  });
}

function isReadAgain({ trace, call }: Opening, write: WriteEvent, before: Event): boolean {
  return readOrderOf(trace).readsBetween(write.place, call, before);
}

/** Whether the write builds on what storage holds after the call, so that it keeps a change made meanwhile. */
function isRelative(opening: Opening, write: WriteEvent): boolean {
  if (write.form === 'push' || write.form === 'pop') return true;
  return loadsIn(write.value).some((load) => load.cell === write.cell) && isReadAgain(opening, write, write);
}

/** Whether the run reads the place again after the call, and reverts on what it finds. */
function isCheckedAgain(opening: Opening, write: WriteEvent, uses: readonly Use[]): boolean {
  const { trace } = opening;
  return uses.some(({ event, load }) => {
    if (event.kind !== 'condition' || load.left !== write.place || event.index > write.index) return false;
    if (!opening.precedes(event) || !isReadAgain(opening, write, event)) return false;
    // A helper may branch on the value and leave it to its caller to revert.
    return (
      event.required !== undefined ||
      trace.conditions.some(
        ({ required, index, frame }) =>
          required &&
          index > event.index &&
          index < write.index &&
          frame !== event.frame &&
          required.sources === Source.Varying,
      )
    );
  });
}

/** A trusted callee is worth a word only where the state is what the call is about. */
function concerns({ trace, call }: Opening, write: WriteEvent, earlier: Use[]): boolean {
  const keys = write.place.keys();
  if (keys.includes(call.target) || call.arguments.some((argument) => keys.includes(argument))) return true;
  return earlier.some(
    ({ event }) =>
      event.index === call.index || (event.kind === 'condition' && event.required && trace.alwaysPrecedes(event, call)),
  );
}

function findReentry(
  contract: ContractAnalysis,
  opening: Opening,
  write: WriteEvent,
  wasUsed: boolean,
): StaleState['reentry'] | undefined {
  const { cell } = write;
  const entries = new Set([opening.trace]);
  for (const trace of readersOf(contract, cell)) if (entries.size < MOST_ENTRIES) entries.add(trace);
  let best: Use | undefined;
  const changesIt = ({ trace }: Use) =>
    trace.writes.some((other) => other.cell === cell && other.value.sources & Source.State);
  const isBetter = (use: Use) =>
    !best || use.weight > best.weight || (use.weight === best.weight && changesIt(use) && !changesIt(best));
  for (const entry of entries) {
    const use = weightiest(usesOf(entry, cell));
    if (use && isBetter(use) && opening.admits(entry, use.event, cell)) best = use;
    if (best && (best.weight === Weight.Paid || (best.weight === Weight.Tested && best.trace === opening.trace))) break;
  }
  if (best || !wasUsed || isRelative(opening, write)) return best;
  const lost = contract
    .writesTo(cell)
    .slice(0, MOST_ENTRIES)
    .filter(({ trace, event }) => opening.admits(trace, event, cell));
  const spending = lost.find(({ trace, event }) => isCheckedDebit(trace, event));
  return spending ? { weight: Weight.Tested, ...spending } : lost[0] && { weight: Weight.None, ...lost[0] };
}

const checkedTerms = ({ operations }: Trace) =>
  new Set(operations.filter(({ overflow }) => overflow === 'checked').map(({ term }) => term));

/** Checked subtraction is all the test of a balance that code since 0.8 needs. */
function isCheckedDebit(trace: Trace, { value }: WriteEvent): boolean {
  return value.is('-') && once(trace, checkedTerms).has(value);
}

/** Whether an account's figure that was read before an outsider's code ran is paid out after it. */
function isPaidLater(opening: Opening, write: WriteEvent, { event, load, weight }: Use): boolean {
  const { trace, call, callee } = opening;
  if (weight !== Weight.Paid || !write.cell.keyed) return false;
  if ((callee !== 'outsider' && callee !== 'hook') || !opening.precedes(event)) return false;
  return readOrderOf(trace).readsBefore(load, call) && !isReadAgain(opening, write, event);
}

/** Taking a deposit in before adding it to a total is the right order, unless the total is capped. */
function isOrderlyDeposit({ call }: Opening, { cell, value }: WriteEvent, earlier: Use[]): boolean {
  if (!pullsIn(call) || cell.keyed || !(value.is('+') || value.is('-'))) return false;
  return !earlier.some(
    ({ event, load }) =>
      event.kind === 'condition' &&
      event.required?.operands.some((side) => side === load || (side.is('+') && side.operands.includes(load))),
  );
}

export function staleStateOf(contract: ContractAnalysis, opening: Opening): StaleState[] {
  const { trace, call, callee } = opening;
  if ((trace.writes.at(-1)?.index ?? 0) <= call.index) return [];
  if (
    callee === 'fixed' &&
    (call.form === 'delegatecall' || (!call.value && contract.access.reach(trace, call) === 'privileged'))
  )
    return [];
  const found: StaleState[] = [];
  const seen = new Set<Term>();
  for (const write of opening.pending) {
    if (seen.has(write.place)) continue;
    if (seen.add(write.place).size > MOST_WRITES) break;
    const { cell, value } = write;
    // What has been paid out and is still on the books misleads others, whether or not this run relied on it.
    const isUnbooked = callee !== 'fixed' && paysOut(call) && (value.is('-') || value.equals(0n));
    if (!isUnbooked && !readOrderOf(trace).readsVariableBefore(cell, call)) continue;
    const uses = usesOfPlace(trace, write);
    const earlier = uses.filter(
      (use) => use.event.index === call.index || opening.follows(use.event) || isPaidLater(opening, write, use),
    );
    if (earlier.length === 0 && !isUnbooked) continue;
    if (callee === 'fixed' && !concerns(opening, write, earlier)) continue;

    if (isOrderlyDeposit(opening, write, earlier)) continue;
    const isChecked = isCheckedAgain(opening, write, uses);
    // An amount that was capped at the balance before the call does not follow the balance down.
    const isFixedAmount = value.right.kind === 'choice' || !value.right.contains(value.left);
    const isSpending = value.is('-') && isRelative(opening, write) && isFixedAmount;
    if (isChecked && !value.is('-')) continue;
    const reentry = findReentry(contract, opening, write, earlier.length > 0);
    if (!reentry || (earlier.length === 0 && reentry.weight < Weight.Tested)) continue;
    const isSelfChecking = isSpending && (isChecked || isCheckedDebit(trace, write));
    found.push({ write, earlier, reentry, isSelfChecking });
  }
  return found;
}
