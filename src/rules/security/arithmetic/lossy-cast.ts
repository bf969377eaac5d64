import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { OperationEvent } from '../../../analysis/events.ts';
import { adjustmentOf, rangesOf } from '../../../analysis/ranges.ts';
import { destinationsOf } from '../../../analysis/sinks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { carries, leverOf, wrapOf } from '../../../analysis/wraps.ts';
import { locate, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { describe, integerName, sinkStep } from './operations.ts';

type Loss = 'high bits' | 'negative' | 'huge';

const ARITHMETIC = new Set(['+', '-', '*']);
const BIT_OPERATORS = new Set(['>>', '<<', '&', '|', '^', '~']);
/** Token amounts, with their 18 decimals, really outgrow this many bits. */
const WIDEST_REACHABLE = 96;

/** The value is a bag of bits that is being taken apart, not a quantity. */
function isPacked(trace: Trace, value: Term): boolean {
  return (
    (value.sources & Source.Hash) !== 0 ||
    value.type.kind === 'fixedBytes' ||
    BIT_OPERATORS.has(value.name) ||
    destinationsOf(trace)
      .usersOf(value)
      .some((user) => user.is('>>') || user.is('&'))
  );
}

/** An input taken as it comes. For the result of a formula the author may know bounds that intervals do not show. */
const isRaw = ({ kind }: Term) => kind === 'parameter' || kind === 'result' || kind === 'index' || kind === 'field';

function lossOf({ term, type, instruction, overflow }: OperationEvent): Loss | undefined {
  const from = instruction.operandType;
  const value = term.left;
  if (from?.kind !== 'integer' || type.kind !== 'integer') return undefined;
  const loss = from.signed && !type.signed ? 'negative' : type.bits < from.bits ? 'high bits' : 'huge';
  // Where arithmetic wraps, any formula can give any value.
  if (overflow === 'legacy') return loss;
  if (loss === 'negative') return isRaw(value) || (value.is('-') && value.right.kind !== 'constant') ? loss : undefined;
  // Only a caller can bring a value of half the type's range or more.
  return isRaw(value) && (loss === 'high bits' || value.sources & Source.Argument) ? loss : undefined;
}

function judge(contract: ContractAnalysis, trace: Trace, event: OperationEvent, loss: Loss): Observation | undefined {
  const { term, type } = event;
  const value = term.left;
  if (isPacked(trace, value)) return undefined;
  const destinations = destinationsOf(trace);
  // A look at the sign of the signed side may be a guard that goes by cases.
  const signed =
    loss === 'negative'
      ? [value, ...(value.is('-') || value.is('negate') ? value.operands : [])]
      : loss === 'huge'
        ? [term]
        : [];
  if (signed.some((side) => destinations.usersOf(side).some((user) => user.isComparison && user.name !== '!=')))
    return undefined;
  // Of a value from missing code only the declared type is known, and ranges cannot clear it.
  const wrap = value.type.kind === 'unknown' ? undefined : wrapOf(rangesOf(contract), trace, event);
  if (
    !wrap &&
    (value.type.kind !== 'unknown' || (loss !== 'negative' && (event.overflow !== 'legacy' || trace.tests(value))))
  )
    return undefined;
  const { sinks, isReturned } = wrap ?? destinations.follow(term, carries);
  // A formula that wraps is reported as such.
  if (event.overflow === 'legacy' && ARITHMETIC.has(value.name) && wrap && !wrap.scope.isExact(value)) return undefined;
  const [sink] = sinks;
  if (!sink && !isReturned) return undefined;
  const lever = wrap && leverOf(wrap, new Set([term]));
  const isOpen = contract.access.isOpen(trace, event);
  const isKept = sinks.some((use) => use.kind === 'write' || use.kind === 'call');
  const whole = destinations.sinksOf(value).find((use) => use.kind === 'call');
  // Checking that a payment of the value worked is no check of its size.
  const isTested = trace.conditions.some(
    ({ term: condition }) =>
      condition.contains(value) && !(whole && condition.parts().some(({ call }) => call === whole)),
  );
  const isChosen = isKept && (lever || (isOpen && !(trace.tests(value) && isTested)));
  if (loss !== 'negative' && event.overflow !== 'legacy' && !isChosen) return undefined;
  // An amount that changes sign turns a debit into a credit; one that is cut short matters if it is also paid in full.
  const isAmount = isOpen && sinks.some((use) => use.kind === 'write' && adjustmentOf(use));
  const isSerious =
    isAmount &&
    (loss === 'high bits'
      ? whole &&
        !whole.isQuery &&
        value.kind === 'parameter' &&
        type.kind === 'integer' &&
        type.bits <= WIDEST_REACHABLE
      : lever);
  const effect = {
    'high bits': `cuts off the high bits of a value that may not fit in ${integerName(type)}`,
    negative: 'turns a negative value into a huge one',
    huge: 'turns a huge value into a negative one',
  }[loss];
  return {
    at: locate(contract, event),
    message: `${quote(event)} silently ${effect}.${sink ? ` The result ${describe(sink)}.` : ''}`,
    severity: isSerious ? 'medium' : 'low',
    confidence: lever ? 'likely' : 'possible',
    steps: [
      ...pathTo(contract, trace, event),
      ...sinkStep(contract, sink),
      ...(whole ? [stepAt(contract, whole, `the unconverted value ${describe(whole)}`)] : []),
    ],
    cause: event.frame.owner,
  };
}

export const lossyCast: Rule = {
  id: 'lossy-cast',
  class: 'arithmetic',
  severity: 'medium',
  title: 'A conversion can change the value',
  explanation:
    'Explicit conversions between integer types are never checked, in any version of Solidity. A narrower type keeps only the low bits, and a change of sign reads the same bits as another number. When an amount is recorded through such a conversion but paid in full, the books and the funds come apart.',
  remedy: 'Check the range before converting, or use a checked conversion such as those of a SafeCast library.',
  swc: [101],
  cwe: [197, 681],
  owasp: ['SC09'],
  replaces: ['aderyn:unsafe-casting', 'forge:unsafe-typecast'],
  bad: `pragma solidity ^0.8.20;

contract Ledger {
    mapping(address => int256) public position;

    function withdraw(uint256 amount) external {
        position[msg.sender] -= int256(amount); // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Ledger {
    mapping(address => int256) public position;

    function withdraw(uint256 amount) external {
        require(amount <= uint256(type(int256).max));
        position[msg.sender] -= int256(amount);
    }
}`,
  scope: 'trace',
  needs: Does.Cast,
  check(trace, report, contract) {
    for (const event of trace.operations) {
      const loss =
        event.name === 'cast' && (trace.exposure === 'entry' || event.overflow === 'legacy') && lossOf(event);
      const observation = loss && judge(contract, trace, event, loss);
      if (observation) report(observation);
    }
  },
};
