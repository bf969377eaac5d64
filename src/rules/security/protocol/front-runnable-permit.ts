import { Source } from '../../../analysis/term.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { failureReverts } from './shared.ts';

/** ERC-2612's `permit` takes seven arguments, and DAI's eight. */
const ARGUMENT_COUNTS = [7, 8];

export const frontRunnablePermit: Rule = {
  id: 'front-runnable-permit',
  class: 'front-running',
  severity: 'low',
  title: 'Permit that anyone can use up first',
  explanation:
    'Anyone may submit a signed permit, and it works once. An attacker copies it from the pending transaction and sends it straight to the token. The allowance is then in place, but the call that carried the permit reverts.',
  remedy:
    'Call `permit` inside `try` and go on if it fails: the transfer that follows reverts anyway when the allowance is missing.',
  swc: [114],
  cwe: [362, 703],
  owasp: ['SC06'],
  replaces: [],
  bad: `pragma solidity ^0.8.20;
interface Token {
    function permit(address, address, uint256, uint256, uint8, bytes32, bytes32) external;
    function transferFrom(address, address, uint256) external;
}
contract Pool {
    Token token;
    function deposit(uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
        token.permit(msg.sender, address(this), amount, deadline, v, r, s); // finding
        token.transferFrom(msg.sender, address(this), amount);
    }
}`,
  good: `pragma solidity ^0.8.20;
interface Token {
    function permit(address, address, uint256, uint256, uint8, bytes32, bytes32) external;
    function transferFrom(address, address, uint256) external;
}
contract Pool {
    Token token;
    function deposit(uint256 amount, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
        try token.permit(msg.sender, address(this), amount, deadline, v, r, s) {} catch {}
        token.transferFrom(msg.sender, address(this), amount);
    }
}`,
  scope: 'trace',
  needs: Does.Enter | Does.Call,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      if (call.name !== 'permit' || !ARGUMENT_COUNTS.includes(call.arguments.length)) continue;
      const goesOn = [trace.calls, trace.writes, trace.unknowns].some(
        (events) => (events.at(-1)?.index ?? 0) > call.index,
      );
      if (!goesOn || !failureReverts(trace, call)) continue;
      const asksAllowance = call.point
        .knownFacts()
        .some(
          (fact) => fact.sources & Source.Result && fact.parts('data').some((part) => part.call?.name === 'allowance'),
        );
      if (asksAllowance) continue;
      report({
        at: locateUse(contract, call),
        message: `Anyone can copy this permit from the pending transaction and submit it first, which makes ${trace.name} revert.`,
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
