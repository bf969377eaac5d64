import type { BytecodeRule } from './rule.ts';

const example = (payment: string) => `pragma solidity ^0.8.20;
contract Payroll {
    mapping(address => uint256) owed;
    function take() external {
        uint256 amount = owed[msg.sender];
        owed[msg.sender] = 0;
        ${payment}
    }
}`;

export const uncheckedCall: BytecodeRule = {
  id: 'bytecode-unchecked-call',
  class: 'unchecked-call',
  severity: 'medium',
  title: 'The success flag of a call is never read',
  explanation:
    'A call that fails pushes zero and does not revert. No branch tests this flag, and it is neither stored, logged nor returned, so the function goes on as if the call had worked.',
  remedy: 'Revert when the call fails, or record the failure.',
  swc: [104],
  cwe: [252],
  owasp: ['SC06'],
  replaces: [],
  bad: example('payable(msg.sender).send(amount); // finding'),
  good: example('require(payable(msg.sender).send(amount));'),
  *check(code, contract) {
    for (const call of code.calls) {
      const { pc, name, ether } = call.effect;
      if (name === 'STATICCALL' || !code.dropsSuccessOf(call.effect)) continue;
      yield {
        pc,
        message: `nothing reads whether this ${name}${ether ? ', which sends ether,' : ''} succeeded`,
        severity: code.writes.length > 0 && contract.isOpen(call) ? 'medium' : 'low',
      };
    }
  },
};
