import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';
import type { UnknownEvent, WriteEvent } from './events.ts';
import { CALLER, Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** A place where a stored list or counter gets larger, with no limit. */
export interface Growth {
  trace: Trace;
  event: WriteEvent | UnknownEvent;
  /** `own`: outsiders can only grow the entry under their own address. */
  by: 'outsiders' | 'own' | 'unknown' | 'insiders';
}

const ORDER: Growth['by'][] = ['outsiders', 'own', 'unknown', 'insiders'];
/** A loop of more steps than this is too long for a block even though it has a limit. */
const LARGEST_SAFE_LIMIT = 1000n;

const isLoadOf = (term: Term, cell: Cell) => term.kind === 'load' && term.cell === cell;

function grows({ form, cell, value }: WriteEvent): boolean {
  if (cell.step === 'length' && form === 'push') return true;
  if (value.is('+')) return isLoadOf(value.left, cell) && value.right.equals(1n);
  // A batch counts up in a local and stores the result once.
  return (
    value.kind === 'loop' && isLoadOf(value.left, cell) && value.next?.is('+') === true && value.next.right.equals(1n)
  );
}

/** Whether the size is held below a small constant or a setting. */
function isCapped(trace: Trace, write: WriteEvent): boolean {
  const isSize = (side: Term) => isLoadOf(side, write.cell) || (side.is('+') && side.operands.some(isSize));
  const isLimit = (side: Term) =>
    side.kind === 'constant' ? side.value <= LARGEST_SAFE_LIMIT : side.sources === Source.State && !isSize(side);
  // An overflow check compares the size with itself, and so is no limit.
  return trace.coverage(({ name, left, right }) => name[0] === '<' && isSize(left) && isLimit(right)).covers(write);
}

function growthBy(contract: ContractAnalysis, trace: Trace, event: Growth['event'], place: Term): Growth {
  const reach = contract.access.reach(trace, event);
  if (reach === 'privileged') return { trace, event, by: 'insiders' };
  if (!contract.access.isOpen(trace, event)) return { trace, event, by: 'unknown' };
  const isOwn = place.keys().some((key) => key.sources & CALLER);
  return { trace, event, by: isOwn ? 'own' : 'outsiders' };
}

function findGrowth(contract: ContractAnalysis, size: Cell): Growth | undefined {
  const found: Growth[] = [];
  for (const { trace, event } of contract.writesTo(size)) {
    if (event.cell !== size || trace.exposure === 'deployment' || !grows(event)) continue;
    if (isCapped(trace, event) || contract.access.isOneTime(trace, event)) continue;
    found.push(growthBy(contract, trace, event, event.place));
  }
  // A set from a missing library grows by `add`, and unlike a sum it has no known type.
  if (size.step !== 'length') {
    for (const trace of contract.allTraces) {
      for (const event of trace.unknowns) {
        const [set] = event.arguments;
        if (event.name === 'add' && set?.cell === size && set.type.kind === 'unknown')
          found.push(growthBy(contract, trace, event, set));
      }
    }
  }
  return found.sort((first, second) => ORDER.indexOf(first.by) - ORDER.indexOf(second.by))[0];
}

const newCache = () => new Map<Cell, Growth | undefined>();

/** The most open way to raise `size`, which is an array's length or a counter. */
export function growthOf(contract: ContractAnalysis, size: Cell): Growth | undefined {
  const cache = contract.once(newCache);
  if (!cache.has(size)) cache.set(size, findGrowth(contract, size));
  return cache.get(size);
}
