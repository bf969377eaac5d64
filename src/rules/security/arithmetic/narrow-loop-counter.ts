import { rangesOf } from '../../../analysis/ranges.ts';
import { rangeOfType } from '../../../analysis/ranges-interval.ts';
import { locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { hasEffects, integerName } from './operations.ts';

/** A counter of more bits outlasts the gas of any block. */
const WIDEST_EXHAUSTIBLE = 16;

export const narrowLoopCounter: Rule = {
  id: 'narrow-loop-counter',
  class: 'arithmetic',
  severity: 'medium',
  title: 'A loop counter is too narrow for its bound',
  explanation:
    'A counter that cannot reach its bound never ends the loop: it overflows first, and the call reverts or runs out of gas. In old code `var i = 0` makes such a counter, of 8 bits. The finding is medium when the bound is always out of reach, or is the length of a stored list that outsiders can grow.',
  remedy: 'Declare the counter as `uint256`, which is also the cheapest type.',
  swc: [101],
  cwe: [190, 835],
  owasp: ['SC09'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;

contract Club {
    address[] public members;
    mapping(address => uint256) public points;

    function join() external {
        members.push(msg.sender);
    }

    function reward() external {
        for (uint8 i = 0; i < members.length; i++) points[members[i]]++; // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Club {
    mapping(address => uint256) public points;

    function reward(address[] calldata members) external {
        require(members.length <= 200);
        for (uint8 i = 0; i < members.length; i++) points[members[i]]++;
    }
}`,
  scope: 'trace',
  needs: Does.Loop,
  check(trace, report, contract) {
    for (const loop of trace.loops) {
      const { condition } = loop;
      if (!condition || !(condition.is('<') || condition.is('<='))) continue;
      const { left: counter, right: bound } = condition;
      const { type } = counter;
      if (counter.loop !== loop || !counter.next?.is('+') || type.kind !== 'integer' || type.bits > WIDEST_EXHAUSTIBLE)
        continue;
      const { high } = rangeOfType(type);
      const last = condition.is('<') ? high : high - 1n;
      const range = rangesOf(contract).at(trace, loop).rangeOf(bound);
      // A bound of the counter's own type is too large at one value only.
      if (range.high <= last || (range.high <= high && range.low <= last)) continue;
      const list = bound.kind === 'load' && bound.left.kind === 'length' ? bound.cell : undefined;
      const isGrown =
        list &&
        !list.keyed &&
        type.bits === 8 &&
        hasEffects(trace) &&
        contract
          .writesTo(list)
          .some(
            ({ trace: writer, event }) =>
              event.form === 'push' &&
              contract.access.isOpen(writer, event) &&
              !contract.access.isOneTime(writer, event) &&
              !writer.tests(bound),
          );
      report({
        at: locate(contract, loop),
        message: `The counter \`${counter.name}\` is a ${integerName(type)}, so the loop cannot end once its bound exceeds ${last}${isGrown ? `, and anyone can raise \`${list.name}\`` : ''}.`,
        severity: range.low > last || isGrown ? 'medium' : 'low',
        steps: pathTo(contract, trace, loop),
      });
    }
  },
};
