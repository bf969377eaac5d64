import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Frame, OperationEvent } from '../../../analysis/events.ts';
import { rangesOf } from '../../../analysis/ranges.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { contains, type Span } from '../../../core/source-file.ts';
import { pathTo, quote } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** A division or multiplication, where the code asks for it: for a helper that only wraps it, that is the call. */
interface Use {
  event: OperationEvent;
  term: Term;
  frame: Frame;
  span: Span;
}

/** A quotient scaled up by this much beforehand loses nothing that matters. */
const AMPLE_SCALE = 10n ** 6n;

const operandsOf = ({ operands }: Term) => operands.map(plain);
const locationOf = ({ frame, span }: Use) => ({ unit: frame.owner.unit, span });

/** The one value that a checked helper gives when it does not bail out with zero. */
function plain(term: Term): Term {
  if (term.kind !== 'choice' || term.operands.length > 3) return term;
  const [only, ...others] = term.operands.filter((option) => !option.equals(0n));
  return only && others.length === 0 ? only : term;
}

function useOf(event: Use['event'], term: Term): Use {
  let { frame, span } = event;
  const [left, right] = event.operands;
  const isWrapper = ({ arguments: given }: Frame) => given.length <= 3 && given[0] === left && given[1] === right;
  for (; frame.parent && isWrapper(frame); frame = frame.parent) span = frame.site;
  return { event, term, frame, span };
}

/** Whether the truncation is neither made up for by scaling nor the very aim. */
function isCoarse(division: Use, product: Use): boolean {
  const [dividend, divisor] = operandsOf(division.term);
  if (!dividend || !divisor || division.frame !== product.frame) return false;
  // Rounding down to a multiple, and counting whole periods or groups of elements or bytes.
  const isCount = (part: Term) => part.kind === 'length' || part.left.kind === 'length';
  if (operandsOf(product.term).includes(divisor) || divisor.equals(32n) || isCount(dividend)) return false;
  if (dividend.is('-') && dividend.sources & (Source.Time | Source.BlockNumber)) return false;
  const isScale = (factor: Term) => factor.is('**') || (factor.kind === 'constant' && factor.value >= AMPLE_SCALE);
  if (!dividend.is('*') && !dividend.is('<<')) return !(dividend.is('+') && isScale(divisor));
  // A share that is worked out and named is an amount in its own right.
  const isNested = contains(product.span, division.span);
  return isNested && ![...operandsOf(dividend), divisor].some(isScale);
}

function alwaysZero(contract: ContractAnalysis, trace: Trace, division: Use): Observation | undefined {
  const { term, event, frame } = division;
  const { left, right } = term;
  if (!term.is('/') || right.kind !== 'constant' || left.depth > 3 || term.variant < 0) return undefined;
  // General code may be given a small value by one of its callers.
  if (frame.parent && frame.arguments.some((argument) => left.contains(argument, 'data'))) return undefined;
  const { high } = rangesOf(contract).at(trace, event).rangeOf(left);
  if (high === 0n || high >= right.value) return undefined;
  const at = locationOf(division);
  return {
    at,
    message: `${quote(at)} is always zero: the dividend is at most ${high} and the divisor is ${right.value}, so the product that uses it is zero too.`,
    steps: pathTo(contract, trace, event),
  };
}

function truncated(contract: ContractAnalysis, trace: Trace, division: Use, product: Use): Observation {
  const source = locationOf(division);
  return {
    at: locationOf(product),
    message: `${quote(source)} is rounded down before it is multiplied, which multiplies the rounding error too.`,
    severity: 'low',
    steps: [...pathTo(contract, trace, product.event), { at: source, message: 'the remainder is dropped here' }],
    cause: product.frame.owner,
  };
}

export const precisionLoss: Rule = {
  id: 'precision-loss',
  class: 'arithmetic',
  severity: 'medium',
  title: 'A quotient is truncated and then multiplied',
  explanation:
    'Integer division drops the remainder, and a later multiplication magnifies what was dropped. At worst the dividend is always smaller than the divisor, so that a fee or a reward is always zero; that case is medium. Rounding down to a multiple, and quotients that were scaled up first, are not reported.',
  remedy: 'Multiply first and divide last. If the product may overflow, use a full-precision `mulDiv`.',
  swc: [],
  cwe: [682, 1339],
  owasp: ['SC07'],
  replaces: ['slither:divide-before-multiply', 'aderyn:division-before-multiplication', 'forge:divide-before-multiply'],
  bad: `pragma solidity ^0.8.20;

contract Fees {
    uint256 public collected;

    function charge(uint256 amount, uint256 percent) external {
        require(percent < 100);
        collected += (percent / 100) * amount; // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Fees {
    uint256 public collected;

    function charge(uint256 amount, uint256 percent) external {
        require(percent < 100);
        collected += (percent * amount) / 100;
    }
}`,
  scope: 'trace',
  needs: Does.Divide,
  check(trace, report, contract) {
    let divisions: Map<Term, Use> | undefined;
    for (const event of trace.operations) {
      // Unchecked code that divides first does so to stay in range.
      if (event.overflow === 'unchecked') continue;
      const { term } = event;
      if (term.kind === 'constant' && event.name === '/') {
        const message = `${quote(event)} is always zero, since its dividend is the smaller constant.`;
        report({ at: event, message, steps: pathTo(contract, trace, event) });
      } else if (term.is('/')) {
        divisions ??= new Map();
        divisions.set(term, useOf(event, term));
      } else if (term.is('*') && divisions) {
        for (const factor of operandsOf(term)) {
          const division = divisions.get(factor);
          if (!division) continue;
          const product = useOf(event, term);
          const zero = alwaysZero(contract, trace, division);
          if (zero) report(zero);
          // Library code that nothing uses has no amounts at stake.
          else if (trace.exposure !== 'internal' && isCoarse(division, product))
            report(truncated(contract, trace, division, product));
        }
      }
    }
  },
};
