import type { Event } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { isSpotQuote } from '../../../analysis/swaps.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { mayBeOpen } from './shared.ts';

const OFFERED = Source.Argument | Source.Value;
const MOVING = Source.Result | Source.Balance;

/** An amount that the caller's offer buys at a rate which other trades move. */
function isAtMovingRate(amount: Term): boolean {
  if (!(amount.sources & OFFERED) || !(amount.sources & MOVING)) return false;
  const isReserve = (part: Term) => isOwnBalance(part) || (part.call !== undefined && isSpotQuote(part.call));
  return amount.parts('data').some((part) => part.is('/') && part.right.parts('data').some(isReserve));
}

/** Where the caller is given one asset for another, by the contract or by a pool that it calls directly. */
function proceedsIn(trace: Trace): { event: Event; amount: Term } | undefined {
  const transfers = transfersIn(trace);
  const paid = transfers.filter(({ from }) => from && isCaller(from));
  if (paid.length === 0 && !trace.payable) return undefined;
  const payout = transfers.find(
    ({ from, to, token, amount }) =>
      !from &&
      (isCaller(to) || to.kind === 'parameter') &&
      (paid.length > 0 ? paid.every((payment) => payment.token !== token) : token) &&
      isAtMovingRate(amount),
  );
  if (payout) return payout;
  const event = trace.calls.find((call) => call.name === 'swap' && call.arguments.some(isAtMovingRate));
  const amount = event?.arguments.find(isAtMovingRate);
  return event && amount && { event, amount };
}

export const tradeWithoutLimit: Rule = {
  id: 'trade-without-limit',
  class: 'front-running',
  severity: 'low',
  title: 'Trade whose caller cannot set a worst price',
  explanation:
    'The function trades at a rate that follows from reserves, and every other trade moves those. A caller who cannot state the least they accept gets whatever is left after the transactions placed before theirs.',
  remedy: 'Take a minimum output as an argument, and revert when the trade gives less.',
  swc: [114],
  cwe: [362],
  owasp: ['SC02'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface Token {
    function transfer(address, uint256) external;
    function balanceOf(address) external view returns (uint256);
}
contract Market {
    Token token;
    function buy() external payable {
        uint256 bought = msg.value * token.balanceOf(address(this)) / address(this).balance;
        token.transfer(msg.sender, bought); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Token {
    function transfer(address, uint256) external;
    function balanceOf(address) external view returns (uint256);
}
contract Market {
    Token token;
    function buy(uint256 least) external payable {
        uint256 bought = msg.value * token.balanceOf(address(this)) / address(this).balance;
        require(bought >= least);
        token.transfer(msg.sender, bought);
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    const proceeds = proceedsIn(trace);
    if (!proceeds || !mayBeOpen(contract, trace, proceeds.event)) return;
    // A limit is an input that bounds a moving amount without going into it.
    const hasLimit = trace.conditions.some(
      ({ required }) =>
        required?.name[0] === '<' &&
        required.sources & MOVING &&
        required.operands.some((side) => side.sources === Source.Argument && !proceeds.amount.contains(side)),
    );
    if (hasLimit) return;
    report({
      at: locateUse(contract, proceeds.event),
      message: `${trace.name} trades at a rate that other transactions move, and its caller cannot set a minimum to receive.`,
      steps: pathTo(contract, trace, proceeds.event),
    });
  },
};
