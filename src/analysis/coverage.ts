import type { Event } from './events.ts';
import { markBackward, type Point } from './point.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/**
 * Which parts of a trace lie behind a check of some kind. It sees through `&&`, `||`, early returns
 * and helpers that answer with a flag, in time linear in the trace.
 */
export class Coverage {
  /** The points whose own facts are accepted. */
  readonly checks: Point[] = [];
  /** Undefined while no check is found, which is how most questions end. */
  private passed: Uint8Array | undefined;
  private escapes: Uint8Array | undefined;
  private verdicts: Map<Term, boolean> | undefined;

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
      if (this.isCheck(point)) {
        this.checks.push(point);
        this.passed ??= new Uint8Array(points.length);
        this.passed[at] = 1;
      } else if (this.passed && this.followsChecks(point)) this.passed[at] = 1;
    }
  }

  /** Every run has passed the check by the time it gets to `point`. */
  before(point: Point): boolean {
    return this.passed?.[point.index] === 1;
  }

  /** Every successful run through `event` passes the check, earlier or later: a later revert undoes the event. */
  covers(event: Event): boolean {
    if (this.checks.length === 0) return false;
    if (this.before(event.point) || !this.escaping()[event.point.index]) return true;
    const original = this.trace.originals.get(event);
    return original !== undefined && this.covers(original);
  }

  /** Every successful run passes the check. */
  get coversAll(): boolean {
    return this.checks.length > 0 && !this.escaping()[0];
  }

  private isCheck({ facts }: Point): boolean {
    for (let at = 0; at < facts.length; at++) if (this.implies(facts[at] as Term)) return true;
    return false;
  }

  private followsChecks({ predecessors }: Point): boolean {
    for (let at = 0; at < predecessors.length; at++) if (!this.before(predecessors[at] as Point)) return false;
    return predecessors.length > 0;
  }

  private escaping(): Uint8Array {
    if (this.escapes) return this.escapes;
    const escapes = new Uint8Array(this.trace.points.length);
    const checks = new Set(this.checks);
    markBackward(this.trace.exits, (point) => {
      if (escapes[point.index]) return false;
      escapes[point.index] = 1;
      return !checks.has(point);
    });
    this.escapes = escapes;
    return escapes;
  }

  private implies(fact: Term): boolean {
    // A fact that cannot hold marks a path that no run takes.
    if (fact.kind === 'constant') return fact.value === 0n;
    // Without the influence, a fact can only imply the check by way of a flag that was set behind one.
    const isUnrelated = this.influences !== 0 && (fact.influences & this.influences) === 0;
    if (isUnrelated && (!this.passed || (fact.influences & Source.Varying) === 0)) return false;
    // Assembly joins flags with `and`, and with `lt(a, b)` for "b and not a".
    if (fact.name === '<' && fact.right.isCondition && this.implies(fact.right)) return true;
    if (fact.name === '!=' && fact.left.is('&') && fact.right.equals(0n)) {
      if (fact.left.operands.some((part) => part.isCondition && this.implies(part))) return true;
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
    const isImplied = choice.operands.every((value, at) => {
      const fact = choice === left ? algebra.compare(name, value, right) : algebra.compare(name, left, value);
      if (!fact.equals(0n)) isPossible = true;
      const point = choice.points?.[at];
      return (point !== undefined && this.before(point)) || this.implies(fact);
    });
    return isImplied && (isPossible || this.checks.length > 0);
  }
}
