import type { Span } from '../core/source-file.ts';
import type { Instruction } from '../ir/instructions.ts';
import { SIGNED_WORD_TYPE, WORD_TYPE } from '../ir/instructions.ts';
import { NONE } from '../semantics/collections.ts';
import type { Type } from '../semantics/types.ts';
import type { Algebra } from './algebra.ts';
import type { ConditionEvent, Event, Frame, LoopEvent } from './events.ts';
import { NO_FACTS, Point } from './point.ts';
import { exactly, isWithin, rangeOfType } from './ranges-interval.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';
import type { Trace } from './trace.ts';

const isVariable = (value: Term) => value.kind !== 'constant';

/** Widening leaves a term as it is, so the options of one variable can differ in type. */
function commonType(values: readonly Term[], first: Term): Type {
  const { type } = values.find(isVariable) ?? first;
  if (type.kind !== 'integer') return type;
  const room = rangeOfType(type);
  let fits = true;
  let isSigned = room.low < 0n;
  for (let at = 0; at < values.length; at++) {
    const value = values[at] as Term;
    if (value.kind !== 'constant' && value.type === type) continue;
    const range = value.kind === 'constant' ? exactly(value.value) : rangeOfType(value.type);
    fits &&= isWithin(range, room);
    isSigned ||= range.low < 0n;
  }
  return fits ? type : isSigned ? SIGNED_WORD_TYPE : WORD_TYPE;
}

/** The position that the expansion of a trace has reached, and the events so far. */
export class Recorder {
  readonly events: Event[] = [];
  frame: Frame;
  point: Point;
  loop: LoopEvent | undefined = undefined;
  /** False once every run through `point` has ended. */
  alive = true;
  /** How many calls so far may have changed balances or storage. */
  actions = 0;

  constructor(
    readonly trace: Trace,
    readonly terms: Terms,
    readonly algebra: Algebra,
  ) {
    this.frame = trace.root;
    this.point = this.newPoint(NONE, NO_FACTS);
  }

  newPoint(predecessors: readonly Point[], facts: readonly Term[]): Point {
    const point = new Point(this.trace.points.length, predecessors, facts);
    this.trace.points.push(point);
    for (let at = 0; at < facts.length; at++) this.trace.tested |= (facts[at] as Term).influences;
    return point;
  }

  /** Goes on from wherever `points` meet. */
  meet(points: readonly Point[]): void {
    this.moveTo(points.length > 1 ? this.newPoint(points, NO_FACTS) : points[0]);
  }

  moveTo(point: Point | undefined): void {
    this.alive = point !== undefined;
    if (point) this.point = point;
  }

  /** The value that came along whichever of `points` the run took. */
  choose(values: readonly Term[], points: Point[]): Term {
    const first = values[0] ?? this.terms.zero;
    let same = 1;
    while (same < values.length && values[same] === first) same++;
    if (same >= values.length) return first;
    const choice = this.terms.fresh('choice', '', values, commonType(values, first), Source.Varying);
    choice.points = points;
    return choice;
  }

  /** Splits the flow on a condition that is not fixed. A side that only reverts gets no point. */
  split(term: Term, form: ConditionEvent['form'], span: Span, mayHold: boolean, mayFail: boolean): ConditionEvent {
    const { algebra, point, frame, loop } = this;
    const origin = [point];
    const whenTrue = mayHold ? this.newPoint(origin, algebra.conjuncts(term)) : undefined;
    const whenFalse = mayFail ? this.newPoint(origin, algebra.conjuncts(algebra.not(term))) : undefined;
    const event: ConditionEvent = {
      kind: 'condition',
      index: this.events.length,
      point,
      frame,
      loop,
      unit: frame.owner.unit,
      span,
      form,
      term,
      whenTrue,
      whenFalse,
      required: undefined,
    };
    if (whenTrue) whenTrue.cause = event;
    if (whenFalse) whenFalse.cause = event;
    this.events.push(event);
    return event;
  }

  operation(instruction: Instruction, operands: readonly Term[], term: Term, name = instruction.name): Term {
    const { point, frame, loop, events } = this;
    const { type, overflow, span } = instruction;
    events.push({
      kind: 'operation',
      index: events.length,
      point,
      frame,
      loop,
      unit: frame.owner.unit,
      span,
      name,
      operands,
      term,
      type,
      overflow,
      instruction,
    });
    return term;
  }

  /** Goes on with `fact` known, for a callee that reverts unless it agrees. */
  assume(fact: Term): Point {
    this.point = this.newPoint([this.point], [fact]);
    return this.point;
  }

  /** A call or modifier whose code is missing. */
  unknown(form: 'call' | 'modifier', name: string, values: readonly Term[], span: Span): Term {
    const { point, frame, loop } = this;
    const result = this.terms.fresh('unknown', name, values, { kind: 'unknown' }, Source.Unknown);
    const event: Event = {
      kind: 'unknown',
      index: this.events.length,
      point,
      frame,
      loop,
      unit: frame.owner.unit,
      span,
      form,
      name,
      arguments: values,
      result,
    };
    this.events.push(event);
    if (form === 'modifier' || /^_*(check|only|require|assert|auth|validate|verify|enforce|ensure)/i.test(name)) {
      this.assume(this.algebra.truth(result)).cause = event;
    }
    return result;
  }
}
