import type { CallEvent } from '../../../analysis/events.ts';
import { CALLER, Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { involvesCaller, isAddress, isForAnyone, isPaidFor, NAMED } from './exposure.ts';
import { isByOwnBalance, paymentsOf } from './payments.ts';
import { unexplainedEntries } from './unexplained.ts';
import { lastingWrites } from './writes.ts';

/** The functions of Uniswap's and Curve's routers and pools that trade at the current price. */
const TRADE = /^(swap|exact(In|Out)put|(add|remove)_?[lL]iquidity|exchange(_underlying)?$)/;

function operationIn(trace: Trace): { call: CallEvent; deed: string } | undefined {
  const isOwn = ({ arguments: values, value }: CallEvent) =>
    !value?.is('msg.value') && values.every(({ influences }) => (influences & CALLER) === 0);
  const trade = trace.calls.find((call) => !call.isQuery && TRADE.test(call.name) && isOwn(call));
  if (trade) return { call: trade, deed: 'trade its own funds at a moment, and so a price, of their choosing' };
  // A payment that settles a recorded claim is the same whoever triggers it.
  const isSettlement = lastingWrites(trace).some(({ cell }) => cell.keyed);
  const payment = paymentsOf(trace).find(
    ({ to, amount, kind, call }) =>
      kind !== 'approve' &&
      (to.sources & NAMED) === 0 &&
      !isSettlement &&
      (amount.sources & Source.Argument ||
        (kind !== 'ether' && call.target.sources & Source.Argument && isByOwnBalance(amount))),
  );
  if (payment) return { call: payment.call, deed: 'pay out its own funds, in an amount or asset of their choosing' };
  // Quoters are not declared `view`, but a function that only passes on their answer orders nothing.
  const isQuote = trace.writes.length === 0 && trace.returned.some(({ influences }) => influences & Source.Result);
  if (involvesCaller(trace) || isSettlement || isQuote) return undefined;
  const order = trace.calls.find(
    (call) =>
      !call.isQuery &&
      call.form === 'call' &&
      call.name !== '' &&
      call.target.sources === Source.State &&
      call.arguments.some((value) => value.sources & Source.Argument && !isAddress(value)),
  );
  return order && { call: order, deed: `call \`${order.name}\` in its own name, with values of their choosing` };
}

export const unprotectedFundOperation: Rule = {
  id: 'unprotected-fund-operation',
  class: 'access-control',
  severity: 'low',
  title: 'Anyone can make the contract trade or move its own funds',
  explanation:
    'The caller brings nothing and is not checked, yet decides when the contract trades, or how much it pays out. The funds do not go to the caller, but an attacker can move a price, trigger the trade and move the price back, or drain a balance that the contract’s accounting relies on.',
  remedy:
    'Restrict the function to a keeper or owner. If it must be open, bound the amount and check the price against an oracle.',
  swc: [105],
  cwe: [862],
  owasp: ['SC01', 'SC04'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface IPool { function exchange(int128, int128, uint256, uint256) external; }
contract Treasury {
    IPool pool;
    function rebalance(uint256 amount, uint256 least) external {
        pool.exchange(0, 1, amount, least); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IPool { function exchange(int128, int128, uint256, uint256) external; }
contract Treasury {
    address immutable keeper = msg.sender;
    IPool pool;
    function rebalance(uint256 amount, uint256 least) external {
        require(msg.sender == keeper);
        pool.exchange(0, 1, amount, least);
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Call,
  check(contract, report) {
    for (const trace of contract.once(unexplainedEntries)) {
      if (trace.calls.length === 0 || isPaidFor(trace) || trace.writes.some(({ place }) => place.influences & CALLER))
        continue;
      if (trace.unknowns.some((unknown) => unknown.arguments.some(({ influences }) => influences & CALLER))) continue;
      const operation = operationIn(trace);
      if (!operation || !isForAnyone(contract, trace, operation.call)) continue;
      report({
        at: locateUse(contract, operation.call),
        message: `Anyone can call ${trace.name} to make the contract ${operation.deed}.`,
        confidence: 'possible',
        steps: pathTo(contract, trace, operation.call),
      });
    }
  },
};
