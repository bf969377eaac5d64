import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { rangesOf } from '../../../analysis/ranges.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { hasEffects } from './operations.ts';

/** A write with which an outsider sets the cell to a number of their choice, zero included. */
function zeroingWrite(contract: ContractAnalysis, cell: Cell) {
  const { access } = contract;
  return contract
    .writesTo(cell)
    .find(
      ({ trace, event }) =>
        event.value.kind === 'parameter' &&
        access.isOpen(trace, event) &&
        !access.isOneTime(trace, event) &&
        !trace.tests(event.value) &&
        rangesOf(contract).at(trace, event).rangeOf(event.value).low <= 0n,
    );
}

const knownWriters = () => new Map<Cell, ReturnType<typeof zeroingWrite>>();

export const divisionByZero: Rule = {
  id: 'division-by-zero',
  class: 'arithmetic',
  severity: 'medium',
  title: 'An outsider can make a divisor zero',
  explanation:
    'Division by zero reverts. When anyone can store zero in a variable that another function divides by, anyone can block that function for all of its users.',
  remedy: 'Refuse zero where the variable is set, and restrict who may set it.',
  swc: [],
  cwe: [369],
  owasp: ['SC05'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;

contract Split {
    uint256 public parts = 1;

    function setParts(uint256 count) external {
        parts = count;
    }

    function pay() external {
        payable(msg.sender).transfer(address(this).balance / parts); // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;

contract Split {
    uint256 public parts = 1;

    function setParts(uint256 count) external {
        require(count > 0);
        parts = count;
    }

    function pay() external {
        payable(msg.sender).transfer(address(this).balance / parts);
    }
}`,
  scope: 'trace',
  needs: Does.Divide | Does.Change,
  check(trace, report, contract) {
    if (!hasEffects(trace)) return;
    const writers = contract.once(knownWriters);
    for (const event of trace.operations) {
      const divisor = event.term.right;
      const { cell } = divisor;
      if ((event.name !== '/' && event.name !== '%') || !cell || cell.keyed) continue;
      if (!writers.has(cell)) writers.set(cell, zeroingWrite(contract, cell));
      const writer = writers.get(cell);
      if (!writer || writer.trace === trace) continue;
      // A branch around the division avoids it; a check that reverts blocks the call all the same.
      if (trace.conditions.some(({ term, required }) => !required && term.operands.includes(divisor))) continue;
      report({
        at: locateUse(contract, event),
        message: `This divides by \`${cell.name}\`, which anyone can set to zero with ${writer.trace.name}, so that ${trace.name} reverts.`,
        steps: [stepAt(contract, writer.event, `${writer.trace.name} accepts zero`), ...pathTo(contract, trace, event)],
        cause: cell,
      });
    }
  },
};
