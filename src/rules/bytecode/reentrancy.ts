import { isChosenTarget } from '../../bytecode/functions.ts';
import type { BytecodeRule } from './rule.ts';

const example = (steps: string) => `pragma solidity ^0.8.20;
contract Bank {
    mapping(address => uint256) credit;
    function put() external payable { credit[msg.sender] += msg.value; }
    function take(uint256 amount) external {
        require(credit[msg.sender] >= amount);
${steps}
    }
}`;

export const reentrancy: BytecodeRule = {
  id: 'bytecode-reentrancy',
  class: 'reentrancy',
  severity: 'high',
  title: 'Storage that decides a `CALL` is written only after it',
  explanation:
    'The callee gets enough gas to call back. It then finds the old value in storage, and can pass the same check or draw the same amount again. No lock is set before the call.',
  remedy: 'Write storage before the call, or hold a lock across it.',
  swc: [107],
  cwe: [841],
  owasp: ['SC08'],
  replaces: [],
  bad: example(`        (bool paid, ) = msg.sender.call{value: amount}(""); // finding
        require(paid);
        credit[msg.sender] -= amount;`),
  good: example(`        credit[msg.sender] -= amount;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid);`),
  *check(code, contract) {
    for (const reentry of code.reentries()) {
      const { effect: call, write } = reentry;
      const isChosen = isChosenTarget(call);
      const callee = isChosen ? 'an account that the caller picks' : 'another contract';
      const isExposed = contract.isOpen(reentry) && !code.checksSignature;
      yield {
        pc: call.pc,
        message: `CALL ${call.ether ? 'sends ether' : 'hands control'} to ${callee} before the SSTORE at pc ${write.pc} updates storage that was read for it`,
        severity: !isExposed ? 'info' : isChosen ? (call.ether ? 'high' : 'medium') : call.ether ? 'low' : 'info',
        confidence: isChosen && call.ether ? 'likely' : 'possible',
      };
    }
  },
};
