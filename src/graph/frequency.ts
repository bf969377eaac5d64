import type { LoopEvent } from '../analysis/events.ts';
import type { Point } from '../analysis/point.ts';
import { Source, type Term } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';

/** The passes of a loop whose length is not fixed. */
const TYPICAL_PASSES = 2;
const MOST_PASSES = 1000;
/** Two values are seldom equal, and flags are seldom set. */
const RARE = 0.25;
const DEEPEST_CONDITION = 4;

/** How often the body of a loop runs in all, and how much more for one more item in each list. */
export interface Repeats {
  count: number;
  perItem: number;
}

const ONCE: Repeats = { count: 1, perItem: 0 };

export function growsWithData({ point, bound }: LoopEvent): boolean {
  return point.latch !== undefined && bound !== undefined && bound.sources !== 0;
}

/** The caller chooses how often it runs. */
export function isGivenLoop(loop: LoopEvent | undefined): boolean {
  return ((loop?.bound?.sources ?? 0) & Source.Argument) !== 0;
}

export function repeatsOf(loop: LoopEvent | undefined): Repeats {
  if (!loop) return ONCE;
  const outer = repeatsOf(loop.loop);
  if (!loop.point.latch) return outer;
  const fixed = loop.bound?.kind === 'constant' ? Number(loop.bound.value) : 0;
  const passes = fixed > 0 ? Math.min(fixed, MOST_PASSES) : TYPICAL_PASSES;
  return {
    count: Math.min(outer.count * passes, MOST_PASSES),
    perItem: Math.min(outer.perItem * passes + (growsWithData(loop) ? outer.count : 0), MOST_PASSES),
  };
}

/** For each point, a guess at the chance that a successful call passes it. */
export function chancesOf({ points }: Trace): number[] {
  const chances: number[] = [];
  for (let at = 0; at < points.length; at++) {
    const point = points[at] as Point;
    const { predecessors, dominator } = point;
    let chance = dominator ? 0 : 1;
    for (let from = 0; from < predecessors.length; from++) chance += chances[predecessors[from]?.index ?? 0] ?? 0;
    // A loop's body and its exit both get the header's chance, which a `break` would otherwise count twice.
    chances.push(point.succeeds ? Math.min(chance * shareOf(point), chances[dominator?.index ?? 0] ?? 1) : 0);
  }
  return chances;
}

function shareOf(point: Point): number {
  const { cause } = point;
  if (cause?.kind !== 'condition' || cause.required || cause.form === 'loop') return 1;
  const holds = cause.form === 'try' ? 1 - RARE : likelihood(cause.term, 0);
  return point === cause.whenTrue ? holds : 1 - holds;
}

function likelihood({ name, left, right, isCondition }: Term, depth: number): number {
  if (!isCondition || depth > DEEPEST_CONDITION) return 0.5;
  if (name === '&&') return likelihood(left, depth + 1) * likelihood(right, depth + 1);
  if (name === '||') return 1 - (1 - likelihood(left, depth + 1)) * (1 - likelihood(right, depth + 1));
  if (name !== '==' && name !== '!=') return 0.5;
  // Only a constant has a fixed side. Other operands stand in the order in which any contract first made them.
  const isFlag = left.kind === 'load' && left.type.kind === 'bool' && right.kind === 'constant';
  return (name === '==') === isFlag ? 1 - RARE : RARE;
}
