import { bitsOf } from '../../../analysis/algebra.ts';
import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Location } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { destinationsOf } from '../../../analysis/sinks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { transfersIn } from '../../../analysis/transfers.ts';
import { leverOf, type Wrap, wrapsOf } from '../../../analysis/wraps.ts';
import type { Owner } from '../../../ir/instructions.ts';
import { append } from '../../../semantics/collections.ts';
import { locate, pathTo, quote } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { describe, hasEffects, sinkStep, stepsCounter, widenedTo } from './operations.ts';

/** How much speaks for a wrap, strongest first. */
enum Grade {
  Exploitable,
  Forcible,
  /** A caller can force it, but is trusted or gains nothing. */
  Harmless,
  Unproved,
}

interface Graded extends Wrap {
  grade: Grade;
  lever: Term | undefined;
}

const OTHERS_LISTED = 8;

const lineOf = ({ unit: { file }, span }: Location) => `${file.position(span.start).line}:${file.path}`;

/** An account is debited by what the caller asks, and nothing in the call looks at what it holds. */
function isBlindDebit({ trace, adjustment, event }: Wrap): boolean {
  if (!adjustment || adjustment.isCredit || adjustment.amount.kind !== 'parameter' || event.term.variant < 0)
    return false;
  const { cell } = adjustment.write;
  return cell.keyed && !destinationsOf(trace).tests(cell);
}

/** Wrapping a sum only makes it smaller, which among the caller's own allowances hurts nobody else. */
function isOwnAllowance({ adjustment }: Wrap): boolean {
  const keys = adjustment?.isCredit ? adjustment.write.place.keys() : [];
  return keys.length === 2 && keys.some(isCaller);
}

/** The cells on which some call with effects decides. */
function decisiveCells({ allTraces }: ContractAnalysis): Set<Cell> {
  return new Set(
    allTraces
      .filter(hasEffects)
      .flatMap((trace) => trace.reads.map((read) => read.cell).filter((cell) => destinationsOf(trace).tests(cell))),
  );
}

/** The difference of two 32-bit times is right even when it wraps, and oracles rely on that. */
const isTimeSpan = ({ event, adjustment }: Wrap) => event.name === '-' && bitsOf(event.type) === 32 && !adjustment;

/** Where the call acts only on the product, wrapping it does no more than passing a smaller number would. */
function isOnlyScaled({ trace, event: { name, term } }: Wrap, lever: Term): boolean {
  if (name !== '*' || term.operands.every(({ sources }) => sources & Source.Argument)) return false;
  return destinationsOf(trace).follow(lever, (user) => user !== term).sinks.length === 0;
}

/** A sum that alone carries the caller's number, and is then held above its other operand, is rejected when it wraps. */
function isCheckedLater({ trace, event: { name, term } }: Wrap, lever: Term): boolean {
  const base = term.operands.find((operand) => !operand.contains(lever));
  if (name !== '+' || !base) return false;
  const isFloor = (side: Term) =>
    side === base || (side.is('+') && side.left === base && side.right.kind === 'constant');
  const roundsSum = (side: Term): boolean =>
    side === term || (side.is('*') && side.left.is('/') && side.left.right === side.right && side.left.left === term);
  return (
    trace.conditions.some(
      ({ required }) =>
        (required?.is('<') || required?.is('<=')) && isFloor(required.left) && roundsSum(required.right),
    ) && destinationsOf(trace).follow(lever, (user) => user !== term).sinks.length === 0
  );
}

/** A total of the caller's numbers is checked, but neither it nor they are stored or sent anywhere. */
function isIdleTotal({ trace, event, sinks }: Wrap, lever: Term): boolean {
  if (event.name !== '+' || !event.loop) return false;
  return [...sinks, ...destinationsOf(trace).follow(lever, () => true).sinks].every(({ kind }) => kind === 'condition');
}

function gradeOf(contract: ContractAnalysis, wrap: Wrap, lever: Term | undefined): Grade | undefined {
  const { trace, event, sinks, isReturned } = wrap;
  const isUsed = sinks.length > 0 || isReturned;
  if (!lever && !isBlindDebit(wrap)) return isUsed && event.overflow === 'legacy' ? Grade.Unproved : undefined;
  if (sinks.length === 0 || !hasEffects(trace)) return event.overflow === 'legacy' ? Grade.Harmless : undefined;
  if (!contract.access.isOpen(trace, event) || isOwnAllowance(wrap) || isTimeSpan(wrap)) return Grade.Harmless;
  // Whoever sets a contract up chooses its settings anyway.
  if (contract.access.isOneTime(trace, event)) return Grade.Harmless;
  if (!lever) return Grade.Forcible;
  const isDecisive = sinks.some(
    (sink) =>
      (sink.kind === 'condition' && sink.form !== 'loop') || (sink.kind === 'call' && sink.value && event.name !== '+'),
  );
  if (isDecisive) {
    if (isOnlyScaled(wrap, lever) || isCheckedLater(wrap, lever) || isIdleTotal(wrap, lever)) return Grade.Harmless;
    // Passing a check is a proved gain only where the call goes on to book or move something.
    const acts =
      trace.writes.some(({ cell, value }) => cell.keyed || value.sources !== 0) ||
      trace.calls.some(
        (call) => !call.isQuery && (call.value || call.arguments.some((value) => value.contains(lever))),
      ) ||
      transfersIn(trace).length > 0;
    return acts ? Grade.Exploitable : Grade.Forcible;
  }
  // A caller who may add anything gains only a smaller sum, which matters if it undoes what was there.
  if (event.name === '+') return wrap.adjustment ? Grade.Forcible : Grade.Harmless;
  return sinks.some((sink) => sink.kind === 'write' && contract.once(decisiveCells).has(sink.cell))
    ? Grade.Exploitable
    : Grade.Forcible;
}

function observe(contract: ContractAnalysis, worst: Graded, others: Wrap[]): Observation {
  const { trace, event, grade, lever, sinks, adjustment } = worst;
  const [sink] = sinks;
  const direction = event.name === '-' ? 'underflow' : 'overflow';
  const where = event.overflow === 'legacy' ? 'before Solidity 0.8' : 'in an unchecked block';
  const reason = lever
    ? `nothing limits \`${lever.name}\``
    : grade !== Grade.Unproved && adjustment
      ? `nothing checks that \`${adjustment.write.cell.name}\` holds enough`
      : 'no check rules it out';
  const outcome = sink ? ` The result ${describe(sink)}.` : '';
  const seen = new Set([lineOf(event)]);
  const related = others.filter((other) => !seen.has(lineOf(other.event)) && seen.add(lineOf(other.event)));
  const more =
    related.length > 0
      ? ` Arithmetic on ${related.length} more ${related.length > 1 ? 'lines' : 'line'} can wrap too.`
      : '';
  const [start, ...calls] = pathTo(contract, trace, event);
  const relatedSteps = related.slice(0, OTHERS_LISTED).map((other) => ({
    at: locate(contract, other.event),
    message: `${quote(other.event)} can ${other.isConserved ? 'then wrap too' : 'also wrap'}`,
  }));
  return {
    at: locate(contract, event),
    message: `${quote(event)} can ${direction}: ${reason}, and ${where} arithmetic wraps silently.${outcome}${more}`,
    severity: grade === Grade.Exploitable ? 'high' : grade === Grade.Forcible ? 'medium' : 'low',
    confidence: grade === Grade.Unproved ? 'possible' : 'likely',
    steps: [...(start ? [start] : []), ...relatedSteps, ...calls, ...sinkStep(contract, sink)],
    subjects: [event, ...others.map((other) => other.event)],
    cause: event.frame.owner,
  };
}

export const integerOverflow: Rule = {
  id: 'integer-overflow',
  class: 'arithmetic',
  severity: 'high',
  title: 'Arithmetic can wrap around',
  explanation:
    'Before Solidity 0.8, and inside `unchecked`, a result that does not fit its type wraps around instead of reverting. A caller who picks the operands can turn a huge price into nothing, or an empty balance into the largest number there is. The finding is high when an outsider can force the wrap and the result decides a check or a payment, medium when the stake is less clear, and low when only a trusted account can force it or when it merely could not be ruled out. All such operations of one function are one finding.',
  remedy:
    'Compile with Solidity 0.8 or later and keep the operation out of `unchecked`. With an older compiler use a checked math library, or bound the operands first.',
  swc: [101],
  cwe: [190, 191],
  owasp: ['SC09'],
  replaces: [],
  bad: `pragma solidity ^0.5.0;

contract Tickets {
    mapping(address => uint256) public held;

    function buy(uint256 count) external payable {
        require(msg.value == count * 1 ether); // finding high
        held[msg.sender] = count;
    }
}`,
  good: `pragma solidity ^0.5.0;

contract Tickets {
    mapping(address => uint256) public held;

    function buy(uint256 count) external payable {
        require(count <= 1000);
        require(msg.value == count * 1 ether);
        held[msg.sender] = count;
    }
}`,
  scope: 'contract',
  needs: Does.Wrap,
  check(contract, report) {
    const byFunction = new Map<Owner, Graded[]>();
    const conserved = new Map<Cell, Wrap[]>();
    for (const wraps of wrapsOf(contract)) {
      const wrapping = new Set(wraps.map((wrap) => wrap.event.term));
      for (const wrap of wraps) {
        const { trace, event, adjustment } = wrap;
        if (wrap.isConserved && adjustment) {
          append(conserved, adjustment.write.cell, wrap);
          continue;
        }
        // Other rules tell of these.
        if (stepsCounter(event) || widenedTo(trace, event)) continue;
        const lever = leverOf(wrap, wrapping);
        const grade = gradeOf(contract, wrap, lever);
        if (grade !== undefined) append(byFunction, event.frame.owner, { grade, lever, ...wrap });
      }
    }
    for (const wraps of byFunction.values()) {
      const [worst, ...others] = wraps.sort((first, second) => first.grade - second.grade);
      const cells = new Set(wraps.flatMap(({ adjustment }) => adjustment?.write.cell ?? []));
      if (worst)
        report(
          observe(contract, worst, [
            ...others,
            ...[...cells].flatMap((cell) => conserved.get(cell)?.slice(0, OTHERS_LISTED) ?? []),
          ]),
        );
    }
  },
};
