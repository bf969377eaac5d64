import { pathTo, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { dropSite, isUsed } from './results.ts';

export const uncheckedCall: Rule = {
  id: 'unchecked-call',
  class: 'unchecked-call',
  severity: 'medium',
  title: 'Failure of a low-level call is ignored',
  explanation:
    '`call`, `delegatecall`, `send` and their assembly forms do not revert when the callee fails: they answer `false`. If nothing looks at that answer, the function carries on as though the payment or action had happened, and what it recorded about it stays recorded.',
  remedy: 'Revert when the answer is `false`, or record the amount so that its owner can collect it later.',
  swc: [104],
  cwe: [252],
  owasp: ['SC06'],
  replaces: [
    'slither:unchecked-lowlevel',
    'slither:unchecked-send',
    'aderyn:unchecked-low-level-call',
    'aderyn:unchecked-send',
    'wake:unchecked-return-value',
    'forge:unchecked-call',
  ],
  bad: `pragma solidity ^0.8.20;
contract Refunds {
    mapping(address => uint256) due;
    function refund() external {
        uint256 amount = due[msg.sender];
        due[msg.sender] = 0;
        payable(msg.sender).send(amount); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Refunds {
    mapping(address => uint256) due;
    function refund() external {
        uint256 amount = due[msg.sender];
        due[msg.sender] = 0;
        require(payable(msg.sender).send(amount));
    }
}`,
  scope: 'trace',
  needs: Does.TryCall,
  check(trace, report, contract) {
    for (const call of trace.calls) {
      const { success, target } = call;
      if (!success || (call.style !== 'raw' && call.style !== 'assembly') || isUsed(trace, success)) continue;
      // Assembly reads a query's failure off the data that it left, and a precompile fails only for lack of gas.
      if (call.style === 'assembly' && (call.isQuery || target.kind === 'constant')) continue;
      // What a later, checked call to the same account does decides the outcome, as when an approval is reset first.
      if (
        call.style === 'assembly' &&
        trace.calls.some(
          (later) =>
            later.index > call.index && later.target === target && later.success && isUsed(trace, later.success),
        )
      )
        continue;
      // ERC-4337 has the entry point check the prefund, and tells accounts to ignore its failure.
      if (trace.name === 'validateUserOp' && target.is('msg.sender')) continue;
      const at = dropSite(contract, call);
      const isUsersMoney = call.value !== undefined && contract.taint.isChosen(target) && trace.writes.length > 0;
      const loss = call.value ? 'the ether stays here' : 'nothing is done';
      report({
        at,
        severity: isUsersMoney && contract.access.isOpen(trace, call) ? 'medium' : 'low',
        message: `Nothing checks whether ${quote(at)} succeeded; if it fails, ${loss} and \`${trace.name}\` carries on.`,
        steps: pathTo(contract, trace, call),
      });
    }
  },
};
