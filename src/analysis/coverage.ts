import type { Event } from './events.ts';
import { markBackward, type Point } from './point.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** What is known of a point, as bits. */
enum Mark {
  Check = 1 << 0,
  Passed = 1 << 1,
  /** A run can succeed from here without a later check. */
  Escapes = 1 << 2,
}

/**
 * Which parts of a trace lie behind a check of some kind. It sees through `&&`, `||`, early returns
 * and helpers that answer with a flag, in time linear in the trace.
 */
export class Coverage {
  /** The points whose own facts are accepted. */
  readonly checks: Point[] = [];
  /** Undefined while no check is found, which is how most questions end. */
  private marks: number[] | undefined = undefined;
  private knowsEscapes = false;
  private verdicts: Map<Term, boolean> | undefined = undefined;

  constructor(
    private readonly trace: Trace,
    private readonly accepts: (comparison: Term) => boolean,
    private readonly influences: number,
  ) {
    if (influences !== 0 && (trace.tested & influences) === 0) return;
    const { points } = trace;
    for (let at = 0; at < points.length; at++) {
      const point = points[at] as Point;
      if (!point.succeeds) continue;
      if (point.facts.length > 0 && this.isCheck(point)) {
        this.checks.push(point);
        this.marks ??= new Array(points.length).fill(0);
        this.marks[at] = Mark.Check | Mark.Passed;
      } else if (this.marks && this.followsChecks(point)) this.marks[at] = Mark.Passed;
    }
  }

  /** Every run has passed the check by the time it gets to `point`. */
  before(point: Point): boolean {
    return this.marks !== undefined && ((this.marks[point.index] as number) & Mark.Passed) !== 0;
  }

  /** Every successful run through `event` passes the check, earlier or later: a later revert undoes the event. */
  covers(event: Event): boolean {
    if (!this.marks) return false;
    if (this.before(event.point) || !this.escapes(this.marks, event.point.index)) return true;
    const original = this.trace.originals?.get(event);
    return original !== undefined && this.covers(original);
  }

  /** Every successful run passes the check. */
  get coversAll(): boolean {
    return this.marks !== undefined && !this.escapes(this.marks, 0);
  }

  private isCheck({ facts }: Point): boolean {
    for (let at = 0; at < facts.length; at++) if (this.implies(facts[at] as Term)) return true;
    return false;
  }

  private followsChecks({ predecessors }: Point): boolean {
    for (let at = 0; at < predecessors.length; at++) if (!this.before(predecessors[at] as Point)) return false;
    return predecessors.length > 0;
  }

  private escapes(marks: number[], index: number): boolean {
    if (!this.knowsEscapes) markEscapes(this.trace, marks);
    this.knowsEscapes = true;
    return ((marks[index] as number) & Mark.Escapes) !== 0;
  }

  private implies(fact: Term): boolean {
    // A fact that cannot hold marks a path that no run takes.
    if (fact.kind === 'constant') return fact.value === 0n;
    // Without the influence, a fact can only imply the check by way of a flag that was set behind one.
    const isUnrelated = this.influences !== 0 && (fact.influences & this.influences) === 0;
    if (isUnrelated && (!this.marks || (fact.influences & Source.Varying) === 0)) return false;
    // Assembly joins flags with `and`, and with `lt(a, b)` for "b and not a".
    if (fact.name === '<' && fact.right.isCondition && this.implies(fact.right)) return true;
    if (fact.name === '!=' && fact.left.is('&') && fact.right.equals(0n)) {
      for (const part of fact.left.operands) if (part.isCondition && this.implies(part)) return true;
    }
    const isLogic = fact.name === '&&' || fact.name === '||';
    if (!isLogic && fact.left.kind !== 'choice' && fact.right.kind !== 'choice')
      return fact.isComparison && this.accepts(fact);
    this.verdicts ??= new Map();
    let verdict = this.verdicts.get(fact);
    if (verdict !== undefined) return verdict;
    if (fact.name === '&&') verdict = this.implies(fact.left) || this.implies(fact.right);
    else if (fact.name === '||') verdict = this.implies(fact.left) && this.implies(fact.right);
    else verdict = this.accepts(fact) || this.impliedOnEveryPath(fact);
    this.verdicts.set(fact, verdict);
    return verdict;
  }

  private impliedOnEveryPath({ name, left, right }: Term): boolean {
    const choice = left.kind === 'choice' ? left : right;
    const { algebra } = this.trace;
    let isPossible = false;
    for (let at = 0; at < choice.operands.length; at++) {
      const value = choice.operands[at] as Term;
      const fact = choice === left ? algebra.compare(name, value, right) : algebra.compare(name, left, value);
      if (!fact.equals(0n)) isPossible = true;
      const point = choice.points?.[at];
      if (!(point && this.before(point)) && !this.implies(fact)) return false;
    }
    return isPossible || this.checks.length > 0;
  }
}

function markEscapes({ exits }: Trace, marks: number[]): void {
  markBackward(exits, ({ index }) => {
    const before = marks[index] as number;
    marks[index] = before | Mark.Escapes;
    return (before & (Mark.Escapes | Mark.Check)) === 0;
  });
}
