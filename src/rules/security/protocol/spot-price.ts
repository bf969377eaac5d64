import type { CallEvent } from '../../../analysis/events.ts';
import { isSpotQuote, swapBy } from '../../../analysis/swaps.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { transferBy, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState } from './shared.ts';

/** Calls to a pool itself, by code that trades at the price it reads. A V2 pool's take only the recipient. */
const POOL_ACTIONS = new Set(['mint', 'burn']);
const CUMULATIVE_PRICES = /^(price[01]CumulativeLast|observe)$/;

/** A router needs the spot price to trade at it, and a time-weighted oracle to extend its average. */
function needsSpotPrice(trace: Trace, quote: CallEvent): boolean {
  return trace.calls.some(
    (call) =>
      swapBy(call) ||
      CUMULATIVE_PRICES.test(call.name) ||
      (call.name.startsWith('swap') && call.arguments.some(({ type }) => type.kind === 'bytes')) ||
      call.name === 'swap' ||
      // Paying into the pool that was asked is trading with it.
      transferBy(call)?.to === quote.target ||
      (POOL_ACTIONS.has(call.name) && (call.target === quote.target || call.arguments.length === 1)),
  );
}

function isPricedBy(value: Term, quote: CallEvent): boolean {
  if (!(value.sources & Source.Result)) return false;
  const isQuote = (term: Term) => term.parts('data').some((part) => part.call === quote);
  // Reserves and pool state become a price only by arithmetic.
  if (quote.name !== 'getReserves' && quote.name !== 'slot0') return isQuote(value);
  return value.parts('data').some((part) => (part.is('/') || part.is('*')) && isQuote(part));
}

export const spotPrice: Rule = {
  id: 'spot-price',
  class: 'other',
  severity: 'medium',
  title: "Value taken from a pool's spot price",
  explanation:
    'The reserves and quotes of an exchange pool reflect its last trade. With a flash loan an attacker can move them at will, call the contract while the price is wrong, and move them back in the same transaction.',
  remedy: 'Use a price feed or a time-weighted average, or refuse to act when the spot price is far from one.',
  swc: [],
  cwe: [345, 807],
  owasp: ['SC03', 'SC04'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface Pair { function getReserves() external view returns (uint112, uint112, uint32); }
contract Lender {
    Pair pair;
    mapping(address => uint256) credit;
    function pledge() external payable {
        (uint256 ether_, uint256 dollars, ) = pair.getReserves(); // finding medium
        credit[msg.sender] += msg.value * dollars / ether_;
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Average { function consult(uint256 amount) external view returns (uint256); }
contract Lender {
    Average average;
    mapping(address => uint256) credit;
    function pledge() external payable {
        credit[msg.sender] += average.consult(msg.value);
    }
}`,
  scope: 'trace',
  needs: Does.Call | Does.Change,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment') return;
    for (const quote of trace.calls) {
      if (!isSpotQuote(quote) || needsSpotPrice(trace, quote)) continue;
      const use = changesState(trace)
        ? (transfersIn(trace).find(({ amount }) => isPricedBy(amount, quote))?.event ??
          trace.writes.find(({ value }) => isPricedBy(value, quote)) ??
          [...trace.calls, ...trace.unknowns].find(
            (call) => /mint/i.test(call.name) && call.arguments.some((value) => isPricedBy(value, quote)),
          ))
        : undefined;
      if (!use) continue;
      report({
        at: locateUse(contract, quote),
        message: `${trace.name} values something by ${quote.name}, which an attacker can move for the length of one transaction.`,
        severity: contract.access.isOpen(trace, use) && !/^transfer/.test(trace.name) ? 'medium' : 'low',
        steps: [...pathTo(contract, trace, quote), stepAt(contract, use, 'the price decides this amount')],
      });
    }
  },
};
