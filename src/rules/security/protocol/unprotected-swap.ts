import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { isSpotQuote, type Swap, swapBy } from '../../../analysis/swaps.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance, transfersIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

import { barsContracts } from './shared.ts';

const NEVER = 2n ** 64n - 1n;

const isNominal = (minimum: Term) => minimum.kind === 'constant' && minimum.value <= 1n;

/** A quote taken in the same transaction already reflects the attacker's trade. */
const isQuoted = (minimum: Term) =>
  (minimum.sources & Source.Result) !== 0 && minimum.parts('data').some(({ call }) => call && isSpotQuote(call));

const neverExpires = (deadline: Term) =>
  deadline.kind === 'constant'
    ? deadline.value >= NEVER
    : (deadline.sources & Source.Time) !== 0 && !(deadline.sources & Source.Argument);

/** Whether what came back is held against something that the caller or an oracle said. */
function checksProceeds(trace: Trace, { call }: Swap): boolean {
  const isProceeds = (part: Term) =>
    part.is('balance') ? part.variant > 0 : part.call && part.call.index >= call.index;
  const isExpectation = (side: Term) =>
    side.sources & (Source.Argument | Source.Result) &&
    !side.parts('data').some((part) => isProceeds(part) || isOwnBalance(part));
  return trace.conditions.some(({ index, required, frame }) => {
    // A library's checks are against overflow.
    if (index < call.index || required?.name[0] !== '<' || frame.owner.container?.form === 'library') return false;
    // A round trip of several trades is held against the balance at its start.
    const demandsProfit = isOwnBalance(required.left) && trace.calls.filter(swapBy).length > 1;
    return (demandsProfit || isExpectation(required.left)) && required.right.parts('data').some(isProceeds);
  });
}

/** Whether deposits or the contract's reserves are traded, and not just rewards that have accrued since the last call. */
function tradesPrincipal(trace: Trace, { call }: Swap): boolean {
  const amount = call.value ?? call.arguments[0];
  if (trace.payable || (amount && amount.sources & Source.Argument)) return true;
  // A deposit may set off a harvest, which sells what the contract holds of another token.
  const held = amount?.parts('data').find(isOwnBalance)?.left;
  const isOther = (token: Term | undefined) =>
    held?.kind === 'load' && token?.kind === 'load' && token.cell !== held.cell;
  const isDeposit = transfersIn(trace).some(
    ({ from, event, token }) => from && event.index < call.index && !isOther(token),
  );
  return isDeposit || (amount?.sources === Source.State && !barsContracts(trace, call));
}

/** A token that trades itself sells small batches of collected fees. */
function tradesOwnToken({ call }: Swap): boolean {
  return call.arguments.some(
    (value, at) =>
      (at === 0 && value.is('this')) || (value.kind === 'aggregate' && value.operands.some((part) => part.is('this'))),
  );
}

const isToken = ({ entries }: ContractAnalysis) => entries.some(({ name }) => name === 'transferFrom');

export const unprotectedSwap: Rule = {
  id: 'unprotected-swap',
  class: 'front-running',
  severity: 'medium',
  title: 'Swap without a slippage limit or a deadline',
  explanation:
    'A swap that accepts any output can be sandwiched: an attacker moves the price just before it and back just after, and keeps the difference. A minimum taken from the same pool in the same transaction moves with the attack and protects nothing. A deadline computed from the block time always passes, so a delayed transaction runs at a stale limit. Selling collected fees or rewards risks little at a time, and is reported as low.',
  remedy:
    'Take the minimum output and the deadline from the caller, or derive the minimum from a price that cannot be moved within a block.',
  swc: [114],
  cwe: [362],
  owasp: ['SC02', 'SC04'],
  replaces: ['aderyn:block-timestamp-deadline'],
  bad: `pragma solidity ^0.8.20;
interface Router {
    function swapExactETHForTokens(uint256, address[] calldata, address, uint256) external payable;
}
contract Buyer {
    Router router;
    address[] path;
    function buy() external payable {
        router.swapExactETHForTokens{value: msg.value}(0, path, msg.sender, block.timestamp); // finding medium
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Router {
    function swapExactETHForTokens(uint256, address[] calldata, address, uint256) external payable;
}
contract Buyer {
    Router router;
    address[] path;
    function buy(uint256 least, uint256 deadline) external payable {
        router.swapExactETHForTokens{value: msg.value}(least, path, msg.sender, deadline);
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    if (trace.exposure === 'deployment') return;
    let hasTraded = false;
    for (const call of trace.calls) {
      const swap = swapBy(call);
      if (!swap) continue;
      const { kind, minimums, deadline } = swap;
      const isUnlimited = minimums.length > 0 && minimums.every(isNominal);
      const isOpen = contract.access.isOpen(trace, call);
      const isOwn = tradesOwnToken(swap);
      // Seeding one's own pool has no price to lose against, and a deposit after a trade shares the trade's flaw.
      if (kind === 'deposit' && (hasTraded || (isOwn && !isOpen))) continue;
      const at = locateUse(contract, call);
      if (isUnlimited || minimums.some(isQuoted)) {
        if (checksProceeds(trace, swap)) continue;
        hasTraded = true;
        const isFee = isOwn || (contract.once(isToken) && /^transfer/.test(trace.name));
        const flaw = isUnlimited ? 'accepts any output' : 'takes its minimum from a spot quote in the same transaction';
        const isSerious = isOpen && !isFee && kind === 'trade' && tradesPrincipal(trace, swap);
        report({
          at,
          // The trades of one function want one limit from its caller.
          cause: isSerious ? call.frame.owner : undefined,
          message: `${call.name} ${flaw}, so a trade placed just before it can take ${isFee ? 'part of the fees being sold' : 'much of its value'}.`,
          severity: isSerious ? 'medium' : 'low',
          steps: pathTo(contract, trace, call),
        });
      } else if (
        deadline &&
        neverExpires(deadline) &&
        !trace.conditions.some(
          ({ required }) => required && required.sources & Source.Time && required.sources & Source.Argument,
        )
      ) {
        report({
          at,
          message: `The deadline of ${call.name} always passes, so the transaction can be held back and run when its limit is stale.`,
          severity: 'low',
          steps: pathTo(contract, trace, call),
        });
      }
    }
  },
};
