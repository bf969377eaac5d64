import type { WriteEvent } from '../../../analysis/events.ts';
import { growthOf } from '../../../analysis/list-growth.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** The array that the write empties or replaces. */
function clearedArray({ form, cell, place, value }: WriteEvent) {
  if (form === 'push' || form === 'pop') return undefined;
  if (cell.step === 'length') return value.equals(0n) ? cell.parent : undefined;
  return place.type.kind === 'array' && place.type.length === undefined ? cell : undefined;
}

export const unboundedClear: Rule = {
  id: 'unbounded-clear',
  class: 'denial-of-service',
  severity: 'low',
  title: 'Clearing a list that anyone can grow',
  explanation:
    'Deleting or replacing a storage array looks like one step, but the compiler emits a loop that zeroes every element. If outsiders can lengthen the array, that loop can need more gas than a block has, and the reset can never happen.',
  remedy: 'Keep a separate count and reset only that, or keep each round in its own array under a round number.',
  swc: [128],
  cwe: [400],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Round {
    address[] players;
    function join() external { players.push(msg.sender); }
    function restart() external {
        delete players; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Round {
    mapping(uint256 => address[]) players;
    uint256 round;
    function join() external { players[round].push(msg.sender); }
    function restart() external { round++; }
}`,
  scope: 'trace',
  needs: Does.Write,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment') return;
    for (const write of trace.writes) {
      const array = clearedArray(write);
      // An array inside a struct that is being created has no elements yet.
      if (!array || (array.keyed && !write.value.equals(0n))) continue;
      const growth = growthOf(contract, array.child('length'));
      if (growth?.by !== 'outsiders') continue;
      report({
        at: locateUse(contract, write),
        message: `Clearing ${array.name} zeroes every element, and anyone can add elements through ${growth.trace.name}, so ${trace.name} can come to need more gas than a block has.`,
        steps: [
          ...pathTo(contract, trace, write),
          stepAt(contract, growth.event, `${growth.trace.name} adds to ${array.name}`),
        ],
      });
    }
  },
};
