import { Source } from '../../../analysis/term.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { ERC20_ARITIES } from '../calls/results.ts';
import { fixedValue } from './shared.ts';

/** Tether on Ethereum, whose three functions return nothing. */
const TETHER = 0xdac17f958d2ee523a2206206994597c13d831ec7n;

export const tokenWithoutResult: Rule = {
  id: 'token-without-result',
  class: 'other',
  severity: 'medium',
  title: 'Call that fails with tokens that return nothing',
  explanation:
    'Some widely held tokens, Tether on Ethereum among them, return nothing from `transfer`, `transferFrom` and `approve`. A call through an interface that declares a `bool` reverts when that value is missing, so such tokens cannot be used, or cannot be got out again.',
  remedy: 'Move tokens through a wrapper that accepts an empty answer, such as SafeERC20 or SafeTransferLib.',
  swc: [],
  cwe: [703],
  owasp: ['SC06'],
  replaces: ['aderyn:unsafe-erc20-operation', 'wake:unsafe-erc20-call'],
  bad: `pragma solidity ^0.8.20;
interface Token { function transferFrom(address, address, uint256) external returns (bool); }
contract Till {
    function pay(Token token, uint256 amount) external {
        require(token.transferFrom(msg.sender, address(this), amount)); // finding low
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Token { function transferFrom(address, address, uint256) external returns (bool); }
contract Till {
    function pay(address token, uint256 amount) external {
        (bool ok, bytes memory answer) = token.call(abi.encodeCall(Token.transferFrom, (msg.sender, address(this), amount)));
        require(ok && (answer.length == 0 ? token.code.length > 0 : abi.decode(answer, (bool))));
    }
}`,
  scope: 'trace',
  needs: Does.Call,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      const [result] = call.results;
      if (call.style !== 'typed' || result?.type.kind !== 'bool' || !ERC20_ARITIES.has(call.name)) continue;
      const isTether = fixedValue(contract, call.target) === TETHER;
      // A result that is ignored is a different flaw with the same remedy.
      const takesAnyToken =
        call.target.sources & Source.Argument && trace.tests(result) && contract.access.isOpen(trace, call);
      if (!isTether && !takesAnyToken) continue;
      report({
        at: locateUse(contract, call),
        message: isTether
          ? `This token is Tether, whose ${call.name} returns nothing. The interface expects a bool, so on Ethereum the call always reverts.`
          : `The caller picks the token, and this ${call.name} reverts for those that return nothing, such as Tether.`,
        severity: isTether ? 'medium' : 'low',
        cause: isTether ? undefined : contract.definition,
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
