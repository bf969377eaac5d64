import type { ConditionEvent, UnknownEvent } from './events.ts';
import type { Term } from './term.ts';

export const NO_FACTS: readonly Term[] = [];

/** A stretch of a trace with no branch in it: a node of the control-flow graph once calls are expanded. */
export class Point {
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
      dominator = dominator ? dominator.commonDominator(predecessor) : predecessor;
    }
    this.dominator = dominator;
    this.depth = dominator ? dominator.depth + 1 : 0;
    const isEvenlySpaced =
      dominator && dominator.depth - dominator.skip.depth === dominator.skip.depth - dominator.skip.skip.depth;
    this.skip = dominator && isEvenlySpaced ? dominator.skip.skip : (dominator ?? this);
  }

  dominates(other: Point): boolean {
    return other.ancestorAt(this.depth) === this;
  }

  /** Whether a run can get from here to `other` without going round a loop. A point reaches itself. */
  reaches(other: Point): boolean {
    if (other.index <= this.index) return other === this;
    // Every way from here to a point passes its first dominator after here, which leaps over whole statements.
    const gate = other.firstDominatorAfter(this);
    if (gate.dominator === this) return true;
    if (gate.predecessors.length === 1) return false;
    const gates = new Set([gate]);
    for (const { predecessors } of gates) {
      for (let at = 0; at < predecessors.length; at++) {
        const predecessor = predecessors[at] as Point;
        if (predecessor === this) return true;
        if (predecessor.index > this.index) gates.add(predecessor.firstDominatorAfter(this));
      }
    }
    return false;
  }

  /** The facts that hold here, nearest first. The cap keeps very long functions linear. */
  knownFacts(most = 200): Term[] {
    const facts: Term[] = [];
    for (let point: Point | undefined = this; point && this.depth - point.depth < most; point = point.dominator)
      for (let at = 0; at < point.facts.length; at++) facts.push(point.facts[at] as Term);
    return facts;
  }

  private firstDominatorAfter({ index }: Point): Point {
    let point: Point = this;
    while (point.dominator && point.dominator.index > index)
      point = point.skip.index > index ? point.skip : point.dominator;
    return point;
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
  const pending = exits.slice();
  let point = pending.pop();
  while (point) {
    const { predecessors, latch } = point;
    const goesOn = mark(point);
    if (goesOn && latch) pending.push(latch);
    for (let at = 1; goesOn && at < predecessors.length; at++) pending.push(predecessors[at] as Point);
    point = goesOn && predecessors.length > 0 ? predecessors[0] : pending.pop();
  }
}
