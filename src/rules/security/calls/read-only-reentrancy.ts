import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis, Occurrence } from '../../../analysis/contract.ts';
import type { ReadEvent, WriteEvent } from '../../../analysis/events.ts';
import { isReadOnly, MOST_ENTRIES, type Opening, openingsOf } from '../../../analysis/reentry.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { paysOut } from '../../../analysis/transfers.ts';
import { loadsIn } from '../../../analysis/uses.ts';
import { remembered } from '../../../semantics/collections.ts';
import { stepAt } from '../../evidence.ts';
import type { Observation, Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { describeHandover } from './handover.ts';

const isTotal = ({ cell, value }: WriteEvent) => !cell.keyed && (value.is('+') || value.is('-'));
const reads = (term: Term, cell: Cell) => loadsIn(term).some((load) => load.cell === cell);
const amountOf = ({ value, cell }: WriteEvent) => value.operands.find((operand) => operand.cell !== cell);

const newViews = () => new Map<Cell, Occurrence<ReadEvent>[]>();

/** The views that answer from `cell` and are not shut during the call. */
function viewsOf(contract: ContractAnalysis, opening: Opening, cell: Cell) {
  const views = remembered(contract.once(newViews), cell, () =>
    contract
      .readsOf(cell)
      .filter(({ trace }) => isReadOnly(trace))
      .slice(0, MOST_ENTRIES)
      .filter(({ trace }) => trace.returned.some((answer) => reads(answer, cell))),
  );
  return views.filter(({ trace, event }) => opening.admits(trace, event, cell));
}

function inspect(contract: ContractAnalysis, opening: Opening, late: WriteEvent): Observation | undefined {
  const { trace, call } = opening;
  const views = viewsOf(contract, opening, late.cell);
  if (views.length === 0) return undefined;
  const early = trace.writes.filter((write) => isTotal(write) && write.cell !== late.cell && opening.follows(write));
  const movesFunds = paysOut(call) || (trace.payable && late.value.sources & Source.Value);
  if (early.length === 0 && !movesFunds) return undefined;
  const isMixed = (answer: Term) =>
    reads(answer, late.cell) &&
    answer.parts('data').some((part) => part.is('/')) &&
    (early.some(({ cell }) => reads(answer, cell)) ||
      (movesFunds && answer.parts('data').some((part) => part.is('balance') || part.call?.name === 'balanceOf')));
  const price = views.find((view) => view.trace.returned.some(isMixed));
  // Totals that move by one amount belong together, and another contract may divide them itself.
  const amount = amountOf(late);
  const twin = early.find(
    (write) => amount?.sources && amountOf(write) === amount && viewsOf(contract, opening, write.cell).length > 0,
  );
  const view = price ?? (twin && views[0]);
  if (!view) return undefined;
  const state = `\`${late.cell.name}\``;
  const consequence = `while ${state} lags behind the rest of the books; a contract that asks \`${view.trace.name}\` meanwhile gets a wrong answer`;
  return describeHandover(contract, opening, late, {
    consequence,
    steps: [
      stepAt(contract, late, `${state} is written only after the call`),
      stepAt(contract, view.event, `${view.trace.name} reads it without checking a lock`),
    ],
    severity: price && opening.isExposed ? 'medium' : 'low',
    confidence: 'possible',
    cause: late.span,
  });
}

export const readOnlyReentrancy: Rule = {
  id: 'read-only-reentrancy',
  class: 'reentrancy',
  severity: 'medium',
  title: 'A view answers from half-updated state during a call',
  explanation:
    'A call is made when one total has been updated and another has not. Locks on the functions that change state do not help: the callee turns to a third contract, which asks this one for a price or share value and gets a figure that is far off. Lending markets have been drained through such prices.',
  remedy: 'Update all totals before the call, or make the views revert while the lock is held.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
contract Pool {
    mapping(address => uint256) shares;
    uint256 supply;
    uint256 assets;
    function price() external view returns (uint256) { return assets * 1e18 / supply; }
    function leave(uint256 count) external {
        uint256 amount = count * assets / supply;
        shares[msg.sender] -= count;
        supply -= count;
        (bool paid, ) = msg.sender.call{value: amount}(""); // finding
        require(paid);
        assets -= amount;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Pool {
    mapping(address => uint256) shares;
    uint256 supply;
    uint256 assets;
    function price() external view returns (uint256) { return assets * 1e18 / supply; }
    function leave(uint256 count) external {
        uint256 amount = count * assets / supply;
        shares[msg.sender] -= count;
        supply -= count;
        assets -= amount;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);
    }
}`,
  scope: 'contract',
  needs: Does.Call | Does.Write,
  check(contract, report) {
    for (const opening of openingsOf(contract)) {
      if (opening.callee !== 'outsider' && opening.callee !== 'hook') continue;
      const totals = new Map(opening.pending.filter(isTotal).map((write) => [write.cell, write]));
      for (const late of totals.values()) {
        const observation = inspect(contract, opening, late);
        if (observation) report(observation);
      }
    }
  },
};
