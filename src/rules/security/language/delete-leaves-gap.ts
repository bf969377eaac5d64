import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { LoopEvent } from '../../../analysis/events.ts';
import { locate, pathTo, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** A loop over each list's length. Where nothing walks a list, its indices are ids and have to stay. */
function walksByLength(contract: ContractAnalysis): Map<Cell | undefined, LoopEvent> {
  return new Map(
    contract.allTraces.flatMap((trace) =>
      trace.loops.flatMap((loop) => loop.bound?.parts('data').map(({ cell }) => [cell, loop] as const) ?? []),
    ),
  );
}

export const deleteLeavesGap: Rule = {
  id: 'delete-leaves-gap',
  class: 'other',
  severity: 'low',
  title: 'Deleting an element leaves a gap',
  explanation:
    '`delete list[i]` sets the element to zero and keeps the length. Code that walks the list then meets a zero address or value, counts too many members, and never gets cheaper.',
  remedy: 'Move the last element into the gap and call `pop()`.',
  swc: [],
  cwe: [459],
  owasp: ['SC02'],
  replaces: ['wake:array-delete-nullification'],
  bad: `pragma solidity ^0.8.20;
contract Payroll {
    address payable[] staff;

    function dismiss(uint256 index) external {
        delete staff[index]; // finding
    }

    function pay() external payable {
        for (uint256 i; i < staff.length; i++) staff[i].transfer(1 ether);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Payroll {
    address payable[] staff;

    function dismiss(uint256 index) external {
        staff[index] = staff[staff.length - 1];
        staff.pop();
    }

    function pay() external payable {
        for (uint256 i; i < staff.length; i++) staff[i].transfer(1 ether);
    }
}`,
  scope: 'trace',
  needs: Does.Write,
  check(trace, report, contract) {
    for (const write of trace.writes) {
      const { form, place, cell } = write;
      if (form !== 'delete' || place.kind !== 'index' || !cell.parent) continue;
      const list = place.left.type;
      if (list.kind !== 'array' || list.length !== undefined) continue;
      const length = cell.parent.child('length');
      const walk = contract.once(walksByLength).get(length);
      if (!walk) continue;
      const isClosed = trace.writes.some(
        (other) => other.cell.contains(length) || (other.index > write.index && other.place === place),
      );
      if (isClosed) continue;
      report({
        at: locate(contract, write),
        message: `${quote(write)} zeroes the element but keeps the length, so loops over \`${cell.parent.name}\` meet an empty entry.`,
        steps: [...pathTo(contract, trace, write), stepAt(contract, walk, 'this loop walks the whole list')],
      });
    }
  },
};
