import type { Instruction } from '../ir/instructions.ts';
import { bitsOf } from './algebra.ts';
import type { ContractAnalysis } from './contract.ts';
import type { OperationEvent, WriteEvent } from './events.ts';
import { type Adjustment, adjustmentOf, type Ranges, rangesOf } from './ranges.ts';
import { testedBy } from './ranges-facts.ts';
import { rangeOfType } from './ranges-interval.ts';
import type { Scope } from './ranges-scope.ts';
import { destinationsOf, type Sink } from './sinks.ts';
import { Source, type Term } from './term.ts';
import type { Trace } from './trace.ts';

/** An operation that nothing proves to give its mathematical result. */
export interface Wrap {
  trace: Trace;
  event: OperationEvent;
  scope: Scope;
  /** What acts on the result while it may be wrong. */
  sinks: Sink[];
  isReturned: boolean;
  /** The write of which it is the value, if that adds to or takes from what was there. */
  adjustment: Adjustment | undefined;
  /** The amount is matched by another entry in the same call, so it wraps only if the books are already wrong. */
  isConserved: boolean;
}

const WRAPPING = new Set(['+', '-', '*', '**']);
/** Operations that carry a wrong number on. A hash, a mask or a remainder wants only the low bits. */
const CARRYING = new Set(['+', '-', '*', '/', '**', '<<', '>>', '|', 'negate', 'cast', 'element', 'mixed', '&&', '||']);
/** Operations whose result grows with an operand. */
const GROWING = new Set(['+', '-', '*', '**', '<<', 'negate', 'cast']);
const ADJUSTMENTS_COMPARED = 32;
const SINKS_RECHECKED = 4;
/** Once an operation is known to wrap, it is judged again for only so many more callers. */
const CALLERS_JUDGED = 8;
/** A longer formula in an unchecked block is a numerical routine, whose bounds intervals cannot follow. */
const DEEPEST_UNCHECKED = 12;

export const carries = (user: Term) => user.kind !== 'operation' || user.isComparison || CARRYING.has(user.name);

/** Undefined if the operation is exact, or a check stands between it and everything that uses it. */
export function wrapOf(ranges: Ranges, trace: Trace, event: OperationEvent): Wrap | undefined {
  const { term } = event;
  const scope = ranges.at(trace, event);
  if (scope.isExact(term)) return undefined;
  let isTested = false;
  const { sinks, isReturned } = destinationsOf(trace).follow(term, (user, part) => {
    if (user.isComparison && testedBy(user) === term) {
      isTested = true;
      return false;
    }
    if (user.kind !== 'choice' || part !== term) return carries(user);
    return user.operands.some((option, at) => {
      const point = user.points?.[at];
      return option === part && !(point && ranges.at(trace, event, point).isExact(term));
    });
  });
  // The checks of signed numbers and of products go by cases, and take more than one comparison.
  const isSigned =
    term.variant < 0 || term.operands.some((side) => side.is('cast') && rangeOfType(side.left.type).low < 0n);
  if (isTested && (isSigned || (term.name !== '+' && term.name !== '-'))) return undefined;
  const exposed = sinks.filter(
    (sink, at) =>
      !(sink.kind === 'condition' && sink.form === 'assert') &&
      !(sink.kind === 'write' && sink.form !== 'assign' && sink.cell.step === 'length') &&
      (sink.point === event.point ||
        (at >= SINKS_RECHECKED && !isTested) ||
        !ranges.at(trace, event, sink.point).isExact(term)),
  );
  if (exposed.length === 0 && !isReturned && (sinks.length > 0 || destinationsOf(trace).usersOf(term).length > 0))
    return undefined;
  const adjustment = destinationsOf(trace)
    .sinksOf(term)
    .flatMap((sink) => (sink.kind === 'write' && adjustmentOf(sink)) || [])[0];
  const isConserved = adjustment !== undefined && isMatched(ranges, trace, adjustment, scope);
  return { trace, event, scope, sinks: exposed, isReturned, adjustment, isConserved };
}

/** Not kept for any one account. */
const isTotal = ({ place }: WriteEvent) =>
  place.keys().every((key) => key.type.kind === 'integer' && key.kind !== 'constant');

/** A credit of what was debited or added to a checked total, or a debit from a total of what one account gave up. */
function isMatched(ranges: Ranges, trace: Trace, { write, isCredit, amount }: Adjustment, scope: Scope): boolean {
  if (!isCredit && !isTotal(write)) return false;
  return ranges
    .adjustments(trace)
    .slice(0, ADJUSTMENTS_COMPARED)
    .some((other) => {
      if (other.write === write || bitsOf(other.write.value.type) > bitsOf(write.value.type)) return false;
      const isCounterpart = isCredit
        ? !other.isCredit || (!isTotal(write) && isTotal(other.write))
        : !other.isCredit && !isTotal(other.write);
      if (!isCounterpart || !scope.isAtMost(amount, other.amount)) return false;
      return (isCredit && !other.isCredit) || ranges.at(trace, other.write).isExact(other.write.value);
    });
}

/** The arguments in `term` that can be as large as its type allows, each with the parameter that it is a part of. */
function wideArguments(term: Term, scope: Scope): Term[] {
  const wide = term.is('cast') ? rangeOfType(term.type).high + 1n : rangeOfType(term.type).high / 2n;
  const parts = new Set(term.operands);
  const found: Term[] = [];
  for (const part of parts) {
    if (!(part.sources & Source.Argument) || parts.size > 50) continue;
    if (part.kind === 'parameter' || part.kind === 'index' || part.kind === 'field') {
      let parameter = part;
      while (parameter.kind === 'index' || parameter.kind === 'field') parameter = parameter.left;
      const { low, high } = scope.rangeOf(part);
      const isWide = high >= wide || (low < 0n && term.is('cast') && low < rangeOfType(term.type).low);
      if (parameter.kind === 'parameter' && part.type.kind === 'integer' && isWide) found.push(parameter);
    } else if (part.kind === 'choice' || part.kind === 'loop' || GROWING.has(part.name)) {
      for (const operand of part.operands) parts.add(operand);
      if (part.next) parts.add(part.next);
    }
  }
  return found;
}

/** Whether anything may hold the parameter down: a comparison, a checked subtraction, a look-up, a loop's gas, a callee, a hash. */
function mayBeLimited(parameter: Term, { trace, scope }: Wrap, wrapping: ReadonlySet<Term>): boolean {
  if (destinationsOf(trace).selects(parameter)) return true;
  let isLimited = false;
  const { sinks } = destinationsOf(trace).follow(parameter, (user, part) => {
    if (
      isLimited ||
      user.kind === 'length' ||
      wrapping.has(user) ||
      (user.kind === 'field' && user.type.kind !== 'integer')
    )
      return false;
    if (user.isComparison) {
      const other = user.left === part ? user.right : user.left;
      const isFloor = () =>
        other.equals(0n) || scope.known(part).some((fact) => fact.other === other && fact.relation[0] === '>');
      isLimited ||= user.name !== '!=' && !testedBy(user) && !isFloor();
      return false;
    }
    isLimited ||= (user.is('-') && user.right === part) || !carries(user);
    return true;
  });
  return isLimited || sinks.some((sink) => sink.kind === 'call' || sink.kind === 'unknown');
}

/** A parameter with which the caller can make the operation wrap at will. `wrapping` holds the trace's inexact terms. */
export function leverOf(wrap: Wrap, wrapping: ReadonlySet<Term>): Term | undefined {
  const { term } = wrap.event;
  if (!(term.sources & Source.Argument)) return undefined;
  return wideArguments(term, wrap.scope).find((parameter) => !mayBeLimited(parameter, wrap, wrapping));
}

function findWraps(contract: ContractAnalysis): Wrap[][] {
  const ranges = rangesOf(contract);
  const found = new Map<Instruction, number>();
  return contract.traces.map((trace) => {
    const wraps: Wrap[] = [];
    for (const event of trace.operations) {
      const { overflow, name, term, instruction } = event;
      if (overflow === 'checked' || !WRAPPING.has(name) || term.kind === 'constant') continue;
      const isChosen = (term.sources & Source.Argument) !== 0;
      if (overflow === 'unchecked' && !(isChosen && term.depth < DEEPEST_UNCHECKED)) continue;
      const times = found.get(instruction) ?? 0;
      const wrap = times < (isChosen ? CALLERS_JUDGED : 1) ? wrapOf(ranges, trace, event) : undefined;
      if (!wrap) continue;
      wraps.push(wrap);
      if (!wrap.isConserved) found.set(instruction, times + 1);
    }
    return wraps;
  });
}

/** For each trace, its arithmetic that may wrap. In `unchecked`, whose author vouches for it, only that on arguments. */
export const wrapsOf = (contract: ContractAnalysis): Wrap[][] => contract.once(findWraps);
