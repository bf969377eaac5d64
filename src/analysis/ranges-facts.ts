import { NONE } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { LoopEvent } from './events.ts';
import type { Point } from './point.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** How a term stands to `other` in every run through `point`. `exact` says that the term, an operation, did not wrap. */
export interface Fact {
  relation: '<' | '<=' | '==' | '!=' | '>=' | '>' | 'exact';
  other: Term;
  point: Point;
}

const MIRRORED = { '<': '>', '<=': '>=', '==': '==', '!=': '!=' } as const;
/** Only the first and the latest facts about one term are kept, so that long functions stay linear. */
const FACTS_KEPT = 48;
const END = 0x3fffffff;
const UNSET = -1;

/** The operation that `comparison` tests for wrapping, whichever answer it looks for. */
export function testedBy(comparison: Term): Term | undefined {
  const { left, right } = comparison;
  return testedAgainst(comparison, left, right) ?? testedAgainst(comparison, right, left);
}

function testedAgainst({ name }: Term, result: Term, other: Term): Term | undefined {
  if (result.kind !== 'operation') return undefined;
  if (name === '<' || name === '<=') {
    const isTest = result.name === '+' ? result.operands.includes(other) : result.name === '-' && result.left === other;
    return isTest ? result : undefined;
  }
  if (result.name === 'cast') return result.left === other ? result : undefined;
  const inner = result.left;
  const undoes = (result.name === '/' && inner.is('*')) || (result.name === '>>' && inner.is('<<'));
  return undoes && inner.operands.includes(other) && inner.operands.includes(result.right) ? inner : undefined;
}

/** The operation that cannot have wrapped if `comparison` holds. */
function provedExactBy(comparison: Term): Term | undefined {
  const tested = testedBy(comparison);
  if (!tested || comparison.name === '==') return tested;
  const isUnsigned = tested.variant >= 0;
  return isUnsigned && tested === (tested.name === '+' ? comparison.right : tested.name === '-' && comparison.left)
    ? tested
    : undefined;
}

const isUnion = (term: Term) => term.is('|') && term.variant >= 0;

/** The parts of `a | b | c`, none of which exceeds it. One check then bounds them all. */
function joinedIn(union: Term): Set<Term> {
  const parts = new Set(union.operands);
  for (const part of parts) if (isUnion(part)) parts.add(part.left).add(part.right);
  return parts;
}

/** The comparisons of a trace and the promises of its checked arithmetic, by the term that they speak of. */
export class Facts {
  private readonly byTerm = new Map<Term, Fact[]>();
  /** For each point, the index of the nearest one that every successful run from it passes. */
  private readonly sequels: number[];
  /** Numbers the tree of `sequels` so that each subtree is one stretch. */
  private readonly starts: number[];
  private readonly sizes: number[];
  private loopWrites: Map<LoopEvent, Set<Cell>> | undefined = undefined;

  constructor(private readonly trace: Trace) {
    const { length } = trace.points;
    this.sequels = new Array(length).fill(UNSET);
    this.starts = new Array(length).fill(0);
    this.sizes = new Array(length).fill(1);
    this.linkSequels();
    for (const point of trace.points) {
      if (point.succeeds) for (const fact of point.facts) this.addComparison(fact, point);
    }
    for (const { overflow, name, term, point } of trace.operations) {
      if (overflow === 'checked' && (name === '+' || name === '-' || name === '*')) this.addExact(term, point);
    }
  }

  about(term: Term): readonly Fact[] {
    return this.byTerm.get(term) ?? NONE;
  }

  /** Whether every successful run through `here` passes `point`. A later check counts, since failing it undoes all. */
  holds(point: Point, here: Point): boolean {
    if (point.index <= here.index) return point.dominates(here);
    const offset = (this.starts[here.index] ?? 0) - (this.starts[point.index] ?? 0);
    return offset >= 0 && offset < (this.sizes[point.index] ?? 0);
  }

  /** Whether `term` reads storage that the loop changes, so that a check before the loop speaks only of its first round. */
  changesIn(term: Term, loop: LoopEvent): boolean {
    if (term.kind !== 'load' || !term.cell || term.born > loop.lastTerm) return false;
    if (!this.loopWrites) {
      this.loopWrites = new Map();
      for (const write of this.trace.writes) {
        for (let around = write.loop; around; around = around.loop)
          this.loopWrites.set(around, (this.loopWrites.get(around) ?? new Set()).add(write.cell));
      }
    }
    return this.loopWrites.get(loop)?.has(term.cell) ?? false;
  }

  private linkSequels(): void {
    const { sequels, starts, sizes } = this;
    const { points, exits, loops } = this.trace;
    for (const exit of exits) sequels[exit.index] = END;
    // What the next iteration checks is about other values.
    for (const { point } of loops) if (point.latch) sequels[point.latch.index] = END;
    for (let at = points.length - 1; at >= 0; at--) {
      const { succeeds, predecessors } = points[at] as Point;
      if (sequels[at] === UNSET) sequels[at] = END;
      for (let position = 0; succeeds && position < predecessors.length; position++) {
        const { index } = predecessors[position] as Point;
        sequels[index] = sequels[index] === UNSET ? at : this.commonSequel(sequels[index] as number, at);
      }
    }
    for (let at = 0; at < points.length; at++) {
      const sequel = sequels[at] as number;
      if (sequel !== END) sizes[sequel] = (sizes[sequel] ?? 0) + (sizes[at] ?? 0);
    }
    const free = new Array<number>(points.length + 1).fill(0);
    for (let at = points.length - 1; at >= 0; at--) {
      const parent = Math.min(sequels[at] ?? END, points.length);
      const start = free[parent] ?? 0;
      starts[at] = start;
      free[at] = start + 1;
      free[parent] = start + (sizes[at] ?? 0);
    }
  }

  private commonSequel(one: number, other: number): number {
    let first = one;
    let second = other;
    while (first !== second && first !== END && second !== END) {
      if (first < second) first = this.sequels[first] ?? END;
      else second = this.sequels[second] ?? END;
    }
    return first === second ? first : END;
  }

  private addComparison(fact: Term, point: Point): void {
    const { name, left, right } = fact;
    if (fact.is('||')) {
      // `a == 0 || c / a == b`: a product with a zero factor does not wrap either.
      const product = provedExactBy(right);
      const hasZeroFactor = product?.is('*') && left.is('==') && left.right.equals(0n);
      if (product && hasZeroFactor && product.operands.includes(left.left)) this.addExact(product, point);
    } else if (fact.isComparison) {
      this.relate(left, name as keyof typeof MIRRORED, right, point);
      const exact = provedExactBy(fact);
      if (exact) this.addExact(exact, point);
      if ((name === '<' || name === '<=') && isUnion(left))
        for (const part of joinedIn(left)) this.add(part, { relation: name, other: right, point });
    }
  }

  private addExact(term: Term, point: Point): void {
    this.add(term, { relation: 'exact', other: term, point });
    if (term.variant < 0) return;
    if (term.name === '-') this.relate(term.right, '<=', term.left, point);
    if (term.name === '+') for (const part of term.operands) this.add(part, { relation: '<=', other: term, point });
  }

  private relate(left: Term, relation: keyof typeof MIRRORED, right: Term, point: Point): void {
    this.add(left, { relation, other: right, point });
    this.add(right, { relation: MIRRORED[relation], other: left, point });
  }

  private add(term: Term, fact: Fact): void {
    if (term.kind === 'constant') return;
    const facts = this.byTerm.get(term);
    if (!facts) this.byTerm.set(term, [fact]);
    else if (facts.push(fact) > FACTS_KEPT) facts.splice(FACTS_KEPT / 2, 1);
  }
}
