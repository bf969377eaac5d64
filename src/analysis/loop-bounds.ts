import type { Algebra } from './algebra.ts';
import type { LoopEvent } from './events.ts';
import type { Term } from './term.ts';

function counterIn(side: Term, loop: LoopEvent): Term | undefined {
  return side.born > loop.lastTerm ? side.parts('data').find((part) => part.loop === loop) : undefined;
}

function boundIn(comparison: Term, loop: LoopEvent): Term | undefined {
  if (!comparison.isComparison) return undefined;
  const { left, right } = comparison;
  const counter = counterIn(left, loop) ?? counterIn(right, loop);
  if (!counter) {
    // Storage that the loop itself drains, as in `while (queue.length > 0) queue.pop()`.
    return [right, left].find((side) => side.kind === 'load' && side.left.kind === 'length');
  }
  const limit = counterIn(left, loop) ? right : left;
  if (counterIn(limit, loop)) return undefined;
  const step = counter.next;
  const isLinear = !step || step.alternatives().some((next) => next.is('+') || next.is('-'));
  // Halving or dividing ends within 256 steps whatever the value.
  if (!isLinear) return undefined;
  const start = counter.left;
  if (limit.sources === 0)
    return start.sources === 0 && start.kind === 'constant' && limit.value < start.value
      ? start
      : start.sources === 0
        ? limit
        : start;
  // From `start` to `start + count` the count is what matters.
  if (limit.is('+') && start.sources !== 0 && limit.operands.includes(start))
    return limit.left === start ? limit.right : limit.left;
  return limit;
}

/** What decides how often a loop runs. Of several limits a fixed one wins, since it caps the others. */
export function boundOf(loop: LoopEvent, algebra: Algebra): Term | undefined {
  if (!loop.condition) return undefined;
  const bounds = algebra.conjuncts(loop.condition).flatMap((comparison) => boundIn(comparison, loop) ?? []);
  return bounds.find((bound) => bound.sources === 0) ?? bounds[0];
}
