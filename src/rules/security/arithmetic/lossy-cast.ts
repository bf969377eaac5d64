import { bitsOf, isSigned } from '../../../analysis/algebra.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { OperationEvent } from '../../../analysis/events.ts';
import { rangesOf } from '../../../analysis/ranges.ts';
import { destinationsOf } from '../../../analysis/sinks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { leverOf, wrapOf } from '../../../analysis/wraps.ts';
import { locate, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { describe, hasEffects, integerName, sinkStep } from './operations.ts';

const BIT_OPERATORS = new Set(['>>', '<<', '&', '|', '^', '~']);
const NO_TERMS = new Set<Term>();

/** The value is a bag of bits that is being taken apart, not a quantity. */
function isPacked(trace: Trace, value: Term): boolean {
  return (
    (value.sources & Source.Hash) !== 0 ||
    value.type.kind !== 'integer' ||
    BIT_OPERATORS.has(value.name) ||
    destinationsOf(trace)
      .usersOf(value)
      .some((user) => user.is('>>') || user.is('&'))
  );
}

/** An input taken as it comes. For the result of a formula the author may know bounds that intervals do not show. */
function isRaw(value: Term): boolean {
  return value.kind === 'parameter' || value.kind === 'result' || value.kind === 'index' || value.kind === 'field';
}

function judge(contract: ContractAnalysis, trace: Trace, event: OperationEvent): Observation | undefined {
  const { term, type } = event;
  const value = term.left;
  const dropsSign = isSigned(value.type) && !isSigned(type);
  const narrows = bitsOf(type) < bitsOf(value.type);
  // Without narrowing only a value of 2^255 or more changes, and only a caller can bring one.
  if (!dropsSign && !narrows && value.kind !== 'parameter') return undefined;
  const wrap = wrapOf(rangesOf(contract), trace, event);
  if (!wrap || (wrap.sinks.length === 0 && !wrap.isReturned) || isPacked(trace, value)) return undefined;
  const uses = destinationsOf(trace);
  // A look at the result's sign, or at the source's size, may be a guard that goes by cases.
  const isCompared = (subject: Term) => uses.usersOf(subject).some((user) => user.isComparison && user.name !== '!=');
  if (!narrows && isCompared(dropsSign ? value : term)) return undefined;
  const lever = leverOf(wrap, NO_TERMS);
  const isOpen = contract.access.isOpen(trace, event);
  if (!lever && !dropsSign && !(narrows && isOpen && hasEffects(trace))) return undefined;
  const [sink] = wrap.sinks;
  const whole = uses.sinksOf(value).find((use) => use.kind === 'call' || (use.kind === 'write' && use.cell.keyed));
  const isSerious =
    isOpen &&
    value.kind === 'parameter' &&
    wrap.sinks.some((use) => use.kind === 'write') &&
    (dropsSign || !narrows ? lever : lever && whole);
  const loss = narrows
    ? `cuts off the high bits of a value that may not fit in ${integerName(type)}`
    : dropsSign
      ? 'turns a negative value into a huge one'
      : 'turns a huge value into a negative one';
  return {
    at: locate(contract, event),
    message: `${quote(event)} silently ${loss}.${sink ? ` The result ${describe(sink)}.` : ''}`,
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
  scope: 'contract',
  check(contract, report) {
    for (const trace of contract.traces) {
      if (trace.exposure !== 'entry') continue;
      for (const event of trace.operations) {
        if (event.name !== 'cast' || event.type.kind !== 'integer' || !isRaw(event.term.left)) continue;
        const observation = event.instruction.operandType?.kind === 'integer' && judge(contract, trace, event);
        if (observation) report(observation);
      }
    }
  },
};
