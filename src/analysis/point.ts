import type { ConditionEvent, UnknownEvent } from './events.ts';
import type { Term } from './term.ts';

const NO_POINTS: Point[] = [];
export const NO_FACTS: readonly Term[] = [];

/** A stretch of a trace with no branch in it: a node of the control-flow graph once calls are expanded. */
export class Point {
  /** With the back edges of loops. */
  successors: Point[] = NO_POINTS;
  /** The nearest point that every run to this one passes. */
  readonly dominator: Point | undefined;
  /** The check or branch that established `facts`. */
  cause: ConditionEvent | UnknownEvent | undefined = undefined;
  /** For a loop's header, the end of an iteration. */
  latch: Point | undefined = undefined;
  /** Whether a run through it can end without reverting. */
  succeeds = false;
  private readonly depth: number;
  /** A farther dominator, spaced so that any ancestor is a logarithmic number of steps away. */
  private readonly skip: Point;

  /** `predecessors` all come earlier; `facts` are the conditions that become known here. */
  constructor(
    readonly index: number,
    readonly predecessors: readonly Point[],
    readonly facts: readonly Term[],
  ) {
    let dominator: Point | undefined;
    for (let at = 0; at < predecessors.length; at++) {
      const predecessor = predecessors[at] as Point;
      predecessor.leadTo(this);
      dominator = dominator ? dominator.commonDominator(predecessor) : predecessor;
    }
    this.dominator = dominator;
    this.depth = dominator ? dominator.depth + 1 : 0;
    const isEvenlySpaced =
      dominator && dominator.depth - dominator.skip.depth === dominator.skip.depth - dominator.skip.skip.depth;
    this.skip = dominator && isEvenlySpaced ? dominator.skip.skip : (dominator ?? this);
  }

  /** A point has at most a few successors, and `push` would reserve room for 17. */
  leadTo(next: Point): void {
    this.successors = this.successors.length === 0 ? [next] : this.successors.concat(next);
  }

  dominates(other: Point): boolean {
    return other.ancestorAt(this.depth) === this;
  }

  /** The facts that hold here, nearest first. The cap keeps very long functions linear. */
  knownFacts(most = 200): Term[] {
    const facts: Term[] = [];
    for (let point: Point | undefined = this; point && this.depth - point.depth < most; point = point.dominator)
      facts.push(...point.facts);
    return facts;
  }

  private ancestorAt(depth: number): Point {
    let point: Point = this;
    while (point.depth > depth && point.dominator) point = point.skip.depth >= depth ? point.skip : point.dominator;
    return point;
  }

  private commonDominator(other: Point): Point {
    let first = this.ancestorAt(other.depth);
    let second = other.ancestorAt(this.depth);
    while (first !== second && first.dominator && second.dominator) {
      const leaps = first.skip !== second.skip;
      first = leaps ? first.skip : first.dominator;
      second = leaps ? second.skip : second.dominator;
    }
    return first;
  }
}

/** Walks from `exits` against the flow, past each point for which `mark` is true. */
export function markBackward(exits: readonly Point[], mark: (point: Point) => boolean): void {
  const pending = [...exits];
  for (let point = pending.pop(); point; point = pending.pop()) {
    if (!mark(point)) continue;
    const { predecessors } = point;
    for (let at = 0; at < predecessors.length; at++) pending.push(predecessors[at] as Point);
    if (point.latch) pending.push(point.latch);
  }
}
