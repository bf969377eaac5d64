import { codeBehind } from '../../../analysis/callees.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { CallEvent, Frame } from '../../../analysis/events.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { pullsIn } from '../../../analysis/transfers.ts';
import { pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { alwaysAgrees, dropSite, ERC20_ARITIES, isMeasured, isUsed } from './results.ts';

function isIgnored(trace: Trace, call: CallEvent): boolean {
  const { style, success, results, target } = call;
  const [answer] = results;
  if (!answer || target.is('this') || isUsed(trace, answer)) return false;
  if (style === 'typed') return answer.type.kind === 'bool';
  if (style === 'raw') return success !== undefined && isUsed(trace, success) && call.name !== 'approve';
  // ERC-721 has the same functions without a result, and without the declaration only the wording tells it apart.
  return style === 'unresolved' && !/721|nft|tokenId/i.test(call.unit.file.slice(call.span));
}

/** Whether an outsider is given something for tokens that may never have come. */
function isFreeCredit(contract: ContractAnalysis, trace: Trace, call: CallEvent): boolean {
  const { access, taint } = contract;
  if (!pullsIn(call) || call.style === 'unresolved' || !access.isOpen(trace, call)) return false;
  // One token that the deployer picked most likely reverts on failure; among many, some will not.
  const isAnyToken = taint.isChosen(call.target) || call.target.cell?.keyed === true;
  return isAnyToken && trace.writes.some(({ cell }) => cell.keyed);
}

export const uncheckedTokenResult: Rule = {
  id: 'unchecked-token-result',
  class: 'unchecked-call',
  severity: 'medium',
  title: 'The answer of an ERC-20 transfer or approval is ignored',
  explanation:
    'ERC-20 lets a token report failure by returning `false` in place of reverting, and some do. A contract that ignores the answer credits deposits that never came, or marks as paid what was never sent.',
  remedy:
    "Use a wrapper that accepts `true` or no answer and reverts on anything else, such as OpenZeppelin's `SafeERC20`.",
  swc: [104],
  cwe: [252],
  owasp: ['SC06'],
  replaces: [
    'slither:unchecked-transfer',
    'aderyn:unsafe-erc20-operation',
    'wake:unsafe-erc20-call',
    'forge:erc20-unchecked-transfer',
  ],
  bad: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Bank {
    mapping(IERC20 => mapping(address => uint256)) public held;
    function deposit(IERC20 token, uint256 amount) external {
        held[token][msg.sender] += amount;
        token.transferFrom(msg.sender, address(this), amount); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
contract Bank {
    mapping(IERC20 => mapping(address => uint256)) public held;
    function deposit(IERC20 token, uint256 amount) external {
        held[token][msg.sender] += amount;
        require(token.transferFrom(msg.sender, address(this), amount));
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    const ignored = new Map<Frame, CallEvent[]>();
    for (const call of trace.calls) {
      if (call.form !== 'call' || ERC20_ARITIES.get(call.name) !== call.arguments.length) continue;
      if (!isIgnored(trace, call) || alwaysAgrees(codeBehind(contract, call))) continue;
      if (pullsIn(call) && isMeasured(trace, call)) continue;
      // The spender reverts when it finds no allowance.
      if (
        call.name === 'approve' &&
        trace.calls.some(({ index, target }) => index > call.index && target === call.arguments[0])
      )
        continue;
      const calls = ignored.get(call.frame) ?? [];
      ignored.set(call.frame, calls);
      calls.push(call);
    }
    // The calls of one function are one matter, led by the one with most at stake.
    for (const calls of ignored.values()) {
      const credit = calls.find((call) => isFreeCredit(contract, trace, call));
      const call = credit ?? calls.find(({ name }) => name !== 'approve') ?? calls[0];
      if (!call) continue;
      const at = dropSite(contract, call);
      report({
        at,
        severity: credit ? 'medium' : 'low',
        confidence: call.style === 'unresolved' ? 'possible' : 'likely',
        message: `The answer of ${quote(at)} is ignored; with a token that returns \`false\` on failure, \`${trace.name}\` carries on as if it had worked.`,
        steps: [
          ...pathTo(contract, trace, call),
          ...calls
            .filter((other) => other !== call)
            .map((other) => ({ at: dropSite(contract, other), message: 'this answer is ignored too' })),
        ],
      });
    }
  },
};
