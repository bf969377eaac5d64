import { bitsOf } from '../../../analysis/algebra.ts';
import { rangesOf } from '../../../analysis/ranges.ts';
import { isWithin, rangeOfType } from '../../../analysis/ranges-interval.ts';
import { locate, pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { hasEffects, integerName, widenedTo } from './operations.ts';

export const narrowArithmetic: Rule = {
  id: 'narrow-arithmetic',
  class: 'arithmetic',
  severity: 'medium',
  title: 'A product is worked out in a narrow type before it is widened',
  explanation:
    'An operation takes its type from its operands, not from where the result goes. With a `uint8` count, `count * 1 days` is worked out in 24 bits even when it is added to a `uint256`, so it reverts, or before Solidity 0.8 wraps, for ordinary values. The finding is medium when the operands are constants that never fit, or when the narrow type has 32 bits or fewer and an outsider supplies an operand.',
  remedy: 'Convert an operand to the wide type first, as in `uint256(count) * 1 days`.',
  swc: [101],
  cwe: [190],
  owasp: ['SC09'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;

contract Lock {
    mapping(address => uint256) public until;

    function lock(uint8 count) external {
        until[msg.sender] = block.timestamp + count * 1 days; // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Lock {
    mapping(address => uint256) public until;

    function lock(uint8 count) external {
        until[msg.sender] = block.timestamp + uint256(count) * 1 days;
    }
}`,
  scope: 'trace',
  needs: Does.Narrow,
  check(trace, report, contract) {
    for (const event of trace.operations) {
      if (event.term.kind === 'constant') {
        if (event.name === '/' || bitsOf(event.type) === 256 || event.overflow === 'unchecked') continue;
        const outcome = event.overflow === 'checked' ? 'always reverts' : `wraps to ${event.term.value}`;
        report({
          at: locate(contract, event),
          message: `${quote(event)} is worked out as ${integerName(event.type)}, which cannot hold the result, so it ${outcome}.`,
          steps: pathTo(contract, trace, event),
        });
        continue;
      }
      const wide = widenedTo(trace, event);
      if (!wide) continue;
      const { term, type, overflow } = event;
      const scope = rangesOf(contract).at(trace, event);
      const isChecked = overflow === 'checked';
      if (isChecked ? isWithin(scope.resultsOf(term), rangeOfType(type)) : scope.isExact(term)) continue;
      const isOrdinary =
        hasEffects(trace) &&
        rangeOfType(type).high < 1n << 32n &&
        term.operands.some((operand) => operand.kind === 'parameter' && !trace.tests(operand)) &&
        contract.access.isOpen(trace, event);
      report({
        at: locate(contract, event),
        message: `${quote(event)} is worked out as ${integerName(type)} and only then widened to ${integerName(wide)}, so it ${isChecked ? 'reverts' : 'wraps'} above ${rangeOfType(type).high}.`,
        severity: isOrdinary ? 'medium' : 'low',
        confidence: isOrdinary ? 'likely' : 'possible',
        steps: pathTo(contract, trace, event),
        cause: event.frame.owner,
      });
    }
  },
};
