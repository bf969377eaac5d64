import { codeBehind } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent } from '../../../analysis/events.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { paysOut } from '../../../analysis/transfers.ts';
import { pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { alwaysAgrees, dropSite, ERC20_ARITIES, isMeasured, isUsed } from './results.ts';

/** Compound's markets, and their forks, report failure by a code. */
const ERROR_CODES = /^(mint|redeem|redeemUnderlying|borrow|repayBorrow|exitMarket|enterMarkets)$/;
/** Exchanges and vaults that answer with what they really gave. */
const AMOUNTS = /^(swap(Exact(Tokens|ETH)For(Tokens|ETH)|(Tokens|ETH)ForExact(Tokens|ETH))|exact(In|Out)put(Single)?)$/;
const TYPED_AMOUNTS = /^(withdraw|redeem|exchange|swap|submit)/;
/** Those of them that name and arity identify without a declaration: Aave's and ERC-4626's exits, and Curve's trade. */
const AMOUNT_ARITIES = new Map([
  ['withdraw', 3],
  ['redeem', 3],
  ['exchange', 4],
]);

/** What is lost with the answer, if that matters. */
function lossOf(contract: ContractAnalysis, trace: Trace, call: CallEvent): string | undefined {
  const { name, results, style } = call;
  const kind = results.length === 1 ? results[0]?.type.kind : undefined;
  // A setter of a flag answers with the flag, and tokens that cannot mint or burn revert.
  if (call.arguments.some(({ type }) => type.kind === 'bool')) return undefined;
  if (kind === 'bool' && /^(mint|burn)/.test(name)) return undefined;
  if (kind === 'bool')
    return alwaysAgrees(codeBehind(contract, call)) ? undefined : 'an answer of `false` goes unnoticed';

  const mayBeCode = style === 'typed' ? kind === 'integer' || kind === 'array' : name === 'redeemUnderlying';
  if (mayBeCode && call.arguments.length === 1 && ERROR_CODES.test(name))
    return 'an error code, as Compound returns on failure, goes unnoticed';
  const isAmount =
    AMOUNTS.test(name) ||
    (kind === 'integer' && TYPED_AMOUNTS.test(name)) ||
    (style === 'unresolved' && AMOUNT_ARITIES.get(name) === call.arguments.length);
  const goesOn =
    trace.exposure === 'internal' ||
    [trace.writes.at(-1), trace.calls.findLast(paysOut)].some((last) => last && last.index > call.index);
  return isAmount && goesOn && !isMeasured(trace, call) ? 'nothing learns how much was really received' : undefined;
}

export const ignoredResult: Rule = {
  id: 'ignored-result',
  class: 'unchecked-call',
  severity: 'low',
  title: 'An answer that tells whether a call worked is ignored',
  explanation:
    'The callee reports its outcome as a flag, an error code or the amount that it really gave, and does not revert when that falls short. The caller drops the answer and carries on with what it asked for. Other unused results are not reported.',
  remedy: 'Test the flag or code, and use the returned amount in place of the one that was asked for.',
  swc: [104],
  cwe: [252],
  owasp: ['SC06'],
  replaces: ['slither:unused-return', 'aderyn:unchecked-return', 'forge:unused-return', 'wake:unchecked-return-value'],
  bad: `pragma solidity ^0.8.20;
interface Market { function redeemUnderlying(uint256 amount) external returns (uint256); }
contract Saver {
    Market market;
    uint256 lent;
    function recall(uint256 amount) external {
        lent -= amount;
        market.redeemUnderlying(amount); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Market { function redeemUnderlying(uint256 amount) external returns (uint256); }
contract Saver {
    Market market;
    uint256 lent;
    function recall(uint256 amount) external {
        lent -= amount;
        require(market.redeemUnderlying(amount) == 0);
    }
}`,
  scope: 'trace',
  needs: Does.Call | Does.Change,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      const { style, results, target } = call;
      if (
        call.isQuery ||
        style === 'raw' ||
        style === 'assembly' ||
        results.length === 0 ||
        target.is('this') ||
        ERC20_ARITIES.has(call.name)
      )
        continue;
      const loss = lossOf(contract, trace, call);
      if (!loss || results.some((answer) => isUsed(trace, answer))) continue;
      // A helper that passes the answer on leaves the choice to its callers, many of which need none.
      const at = dropSite(contract, call);
      if (at.span !== call.span) continue;
      report({
        at,
        cause: call.frame.owner,
        confidence: 'possible',
        message: `The result of ${quote(at)} is ignored, so ${loss}.`,
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
