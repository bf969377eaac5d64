import { type Event, eventsIn } from '../../../analysis/events.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

const isValue = (term: Term | undefined) => term?.is('msg.value') === true;

/** Uses that take the whole of `msg.value` as fresh in each iteration. A share of it, or a running total, is fine. */
function reusesIn(trace: Trace): [Event, string][] {
  return [
    ...trace.calls.filter(({ loop, value }) => loop && isValue(value)).map((call): [Event, string] => [call, 'sent']),
    ...trace.writes
      .filter(({ loop, value }) => loop && value.is('+') && value.operands.some(isValue))
      .map((write): [Event, string] => [write, 'credited']),
    ...trace.conditions
      .filter(({ loop, required }) => {
        if (!loop || !required || !(required.sources & Source.Value) || required.is('!=')) return false;
        const price = isValue(required.right)
          ? required.left
          : required.is('==') && isValue(required.left)
            ? required.right
            : undefined;
        if (!price || price.equals(0n)) return false;
        const isTotal = price.parts('data').some((part) => part.kind === 'loop') || price.is('*');
        return !isTotal;
      })
      .map((condition): [Event, string] => [condition, 'accepted as payment']),
  ];
}

/** Whether the run can go round again after the event. */
const repeats = (trace: Trace, event: Event) => trace.canFollow(event, event);

export const valueInLoop: Rule = {
  id: 'value-in-loop',
  class: 'other',
  severity: 'high',
  title: 'One payment counted in every iteration',
  explanation:
    '`msg.value` stays the same for the whole call. A loop that credits it, sends it on or accepts it as the price of each item counts one payment many times, at the expense of ether that the contract holds for others.',
  remedy: 'Add up what the items cost, and compare that total with `msg.value` once, outside the loop.',
  swc: [],
  cwe: [837],
  owasp: ['SC02'],
  replaces: ['slither:msg-value-loop', 'aderyn:msg-value-in-loop', 'forge:msg-value-loop'],
  bad: `pragma solidity ^0.8.20;
contract Gifts {
    mapping(address => uint256) credit;
    function give(address[] calldata friends) external payable {
        for (uint256 i; i < friends.length; i++) credit[friends[i]] += msg.value; // finding high
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Gifts {
    mapping(address => uint256) credit;
    function give(address[] calldata friends) external payable {
        for (uint256 i; i < friends.length; i++) credit[friends[i]] += msg.value / friends.length;
    }
}`,
  scope: 'trace',
  needs: Does.Loop | Does.UseValue,
  check(trace, report, contract) {
    if (trace.exposure === 'entry' && !trace.payable) return;
    const checksTotal = trace.conditions.some(
      ({ loop, required }) =>
        !loop &&
        required &&
        required.sources & Source.Value &&
        required.parts('data').some((part) => part.kind === 'loop' || part.is('*')),
    );
    for (const [event, use] of reusesIn(trace)) {
      const { loop } = event;
      if (!loop || !repeats(trace, event) || (checksTotal && event.kind === 'condition')) continue;
      const isChosen = ((loop.bound?.sources ?? 0) & Source.Argument) !== 0;
      const isEveryTime = loop.point.latch !== undefined && event.point.dominates(loop.point.latch);
      // A check alone loses nothing unless the loop hands something out for it.
      const gives = event.kind !== 'condition' || eventsIn(trace.writes, loop).length > 0;
      const isOpen = isChosen && gives && contract.access.isOpen(trace, event);
      report({
        at: locateUse(contract, event),
        message: `The whole of msg.value is ${use} in each iteration, although it was paid once.`,
        severity: !isOpen ? 'low' : isEveryTime && event.kind === 'write' ? 'high' : 'medium',
        cause: loop.source,
        steps: [...pathTo(contract, trace, event), stepAt(contract, loop, 'the loop repeats it')],
      });
    }
  },
};
