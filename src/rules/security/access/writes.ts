import type { WriteEvent } from '../../../analysis/events.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';

/** Whether the write adds to, or takes from, what its place held. */
export function changeOf({ value, place }: WriteEvent): { sign: '+' | '-'; amount: Term } | undefined {
  const sum = value.is('cast') ? value.left : value;
  const isOld = (term: Term) => term.kind === 'load' && term.left === place;
  if (sum.is('-')) return isOld(sum.left) ? { sign: '-', amount: sum.right } : undefined;
  if (!sum.is('+')) return undefined;
  if (isOld(sum.left)) return { sign: '+', amount: sum.right };
  return isOld(sum.right) ? { sign: '+', amount: sum.left } : undefined;
}

/** The writes that outlast the call: all but locks, which are set to one fixed value and then to another. */
export function lastingWrites(trace: Trace): WriteEvent[] {
  const first = new Map<Term, WriteEvent>();
  const locks = new Set<Term>();
  for (const write of trace.writes) {
    if (write.cell.keyed || write.value.sources !== 0) continue;
    const earlier = first.get(write.place);
    if (!earlier) first.set(write.place, write);
    else if (earlier.value !== write.value && earlier.point.dominates(write.point)) locks.add(write.place);
  }
  return trace.writes.filter((write) => !write.cell.transient && !locks.has(write.place));
}
