import { once } from '../core/once.ts';
import { NONE, remembered } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { Event } from './events.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';
import { paysOut } from './transfers.ts';

/** How much a value from storage matters, from least to most. */
export const Weight = { None: 0, Key: 1, Stored: 2, Tested: 3, Paid: 4 } as const;

/** Something that a trace does with a value from storage. */
export interface Use {
  trace: Trace;
  event: Event;
  load: Term;
  weight: number;
}

/** The reads of storage that a value is worked out from. */
export function loadsIn(term: Term): Term[] {
  if (term.kind === 'load') return [term];
  return term.influences & Source.State ? term.parts('data').filter((part) => part.kind === 'load') : [];
}

/** `a <= a + b`, as safe-math libraries test. */
function isOverflowCheck(term: Term): boolean {
  const { left, right } = term;
  if (term.is('&&')) return isOverflowCheck(left) && isOverflowCheck(right);
  return (right.is('+') && right.operands.includes(left)) || (left.is('+') && left.operands.includes(right));
}

function usesIn(trace: Trace): Map<Cell, Use[]> {
  const uses = new Map<Cell, Use[]>();
  const add = (term: Term, event: Event, weight: number, except?: Cell) => {
    for (const load of loadsIn(term)) {
      if (!load.cell || load.cell === except) continue;
      const list = uses.get(load.cell.root);
      if (list) list.push({ trace, event, load, weight });
      else uses.set(load.cell.root, [{ trace, event, load, weight }]);
    }
  };
  for (const event of trace.events) {
    if (event.kind === 'call') {
      const weight = paysOut(event) ? Weight.Paid : Weight.Stored;
      for (const term of event.value ? [event.value, event.target] : event.arguments) add(term, event, weight);
    } else if (event.kind === 'condition') {
      if (!isOverflowCheck(event.term)) add(event.term, event, Weight.Tested);
    } else if (event.kind === 'write') {
      // Adding to a cell is no use of it: the order of additions does not matter.
      add(event.value, event, Weight.Stored, event.cell);
      if (event.form === 'assign' && event.cell.keyed)
        for (const key of event.place.keys()) add(key, event, Weight.Key);
    } else if (event.kind === 'unknown') for (const term of event.arguments) add(term, event, Weight.Stored);
  }
  return uses;
}

const newUsesByCell = () => new Map<Cell, readonly Use[]>();

/** In the order of the trace. */
export function usesOf(trace: Trace, cell: Cell): readonly Use[] {
  const all = once(trace, usesIn).get(cell.root) ?? NONE;
  if (cell === cell.root || all.length === 0) return all;
  return remembered(once(trace, newUsesByCell), cell, () => all.filter(({ load }) => load.cell?.overlaps(cell)));
}

export function weightiest(uses: readonly Use[]): Use | undefined {
  let best: Use | undefined;
  for (const use of uses) if (!best || use.weight > best.weight) best = use;
  return best;
}
