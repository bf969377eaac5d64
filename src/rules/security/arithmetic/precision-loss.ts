import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Event, OperationEvent } from '../../../analysis/events.ts';
import { rangesOf } from '../../../analysis/ranges.ts';
import { destinationsOf } from '../../../analysis/sinks.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, quote } from '../../evidence.ts';
import type { Report, Rule } from '../../rule.ts';

/** A quotient scaled up by this much beforehand loses nothing that matters. */
const AMPLE_SCALE = 10n ** 6n;

/** The one value that a checked helper gives when it does not bail out with zero. */
function plain(term: Term): Term {
  if (term.kind !== 'choice' || term.operands.length > 3) return term;
  const [only, ...others] = term.operands.filter((option) => !option.equals(0n));
  return only && others.length === 0 ? only : term;
}

/** A quotient whose truncation is neither made up for by scaling nor the very aim. */
function isCoarse({ left, right }: Term, factor: Term): boolean {
  const dividend = plain(left);
  // Rounding down to a multiple, and counting whole words.
  if (factor === right || right.equals(32n)) return false;
  if (!dividend.is('*') && !dividend.is('<<')) return true;
  return ![dividend.right, right].some(
    (scale) => scale.is('**') || (scale.kind === 'constant' && scale.value >= AMPLE_SCALE),
  );
}

/** Where the user's code asks for the operation: in a helper that only wraps it, that is the call. */
function siteOf(contract: ContractAnalysis, event: OperationEvent) {
  const { frame, operands } = event;
  const isWrapper =
    frame.parent &&
    operands.every((operand) => frame.arguments.includes(operand)) &&
    frame.owner.kind === 'FunctionDefinition' &&
    frame.owner.mutability !== 'nonpayable';
  return locateUse(
    contract,
    isWrapper && frame.parent ? ({ ...event, frame: frame.parent, span: frame.site } as Event) : event,
  );
}

function checkZero(contract: ContractAnalysis, trace: Trace, event: OperationEvent, report: Report): boolean {
  const { left, right } = event.term;
  // Only a value with a known ceiling can be below the divisor for good.
  if (right.kind !== 'constant' || left.depth > 3 || event.term.variant < 0) return false;
  const { high } = rangesOf(contract).at(trace, event).rangeOf(left);
  if (high === 0n || high >= right.value) return false;
  // General code may be given a small value by one caller.
  const isGeneral =
    event.frame.arguments.includes(left) && !event.frame.arguments.includes(right) && event.frame.parent;
  if (isGeneral || left.kind === 'loop' || left.sources === 0) return false;
  const isScaled = destinationsOf(trace)
    .usersOf(event.term)
    .some((user) => user.is('*'));
  if (!isScaled) return false;
  const at = siteOf(contract, event);
  report({
    at,
    message: `${quote(at)} is always zero: the dividend is at most ${high} and the divisor is ${right.value}, so the product that uses it is zero too.`,
    steps: pathTo(contract, trace, event),
    cause: event.term,
  });
  return true;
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
  scope: 'contract',
  check(contract, report) {
    const reported = new Set<unknown>();
    for (const trace of contract.traces) {
      let divisions: Map<Term, OperationEvent> | undefined;
      for (const event of trace.operations) {
        if (event.name === '/') {
          divisions ??= new Map();
          divisions.set(event.term, event);
        }
        if (event.name !== '*' || !divisions) continue;
        const { left, right } = event.term;
        const division = divisions.get(plain(left)) ?? divisions.get(plain(right));
        if (!division) continue;
        const at = siteOf(contract, event);
        if (reported.has(at.span) || checkZero(contract, trace, division, report)) continue;
        // Unchecked code that divides first does so to stay in range.
        if (event.overflow === 'unchecked' || !isCoarse(division.term, division.term === plain(left) ? right : left))
          continue;
        reported.add(at.span);
        const source = siteOf(contract, division);
        const [start, ...calls] = pathTo(contract, trace, event);
        report({
          at,
          message: `${quote(source)} is rounded down before it is multiplied, which multiplies the rounding error too.`,
          severity: 'low',
          steps: [...(start ? [start] : []), { at: source, message: 'the remainder is dropped here' }, ...calls],
          cause: source.span,
        });
      }
    }
  },
};
