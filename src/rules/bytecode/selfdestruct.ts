import { CHOSEN } from '../../bytecode/value.ts';
import type { BytecodeRule } from './rule.ts';

const example = (body: string) => `pragma solidity ^0.8.20;
contract Sale {
    address owner = msg.sender;
    function close() external {
        ${body}
    }
}`;

export const selfdestruct: BytecodeRule = {
  id: 'bytecode-selfdestruct',
  class: 'selfdestruct',
  severity: 'high',
  title: 'Anyone can reach `SELFDESTRUCT`',
  explanation:
    '`SELFDESTRUCT` sends away all the ether, and on chains without EIP-6780 removes the code. A path to it passes no test of the caller, or only one against storage that anyone can set.',
  remedy: 'Remove it, or allow it to a trusted account only.',
  swc: [106],
  cwe: [284],
  owasp: ['SC01'],
  replaces: [],
  bad: example('selfdestruct(payable(msg.sender)); // finding'),
  good: example('require(msg.sender == owner);\n        selfdestruct(payable(msg.sender));'),
  *check(code, contract) {
    for (const action of code.actions) {
      const { effect } = action;
      if (effect.kind !== 'selfdestruct' || code.checksSignature || !contract.isOpen(action)) continue;
      const isTaken = (effect.value.sources & CHOSEN) !== 0 || (effect.value.marks & contract.seizable) !== 0n;
      yield {
        pc: effect.pc,
        message: `anyone can reach SELFDESTRUCT${isTaken ? ', and pick who gets the ether' : ''}`,
        severity: isTaken ? 'high' : 'medium',
        confidence: isTaken ? 'likely' : 'possible',
      };
    }
  },
};
