import type { BytecodeRule } from './rule.ts';

const example = (check: string) => `pragma solidity ^0.8.20;
contract Wallet {
    address owner = msg.sender;
    function pay(address payable to, uint256 amount) external {
        ${check}
        to.transfer(amount);
    }
}`;

export const txOrigin: BytecodeRule = {
  id: 'bytecode-tx-origin',
  class: 'tx-origin',
  severity: 'medium',
  title: '`ORIGIN` is used as authority',
  explanation:
    'The function changes state only if the signer of the transaction is one particular account. Any contract that this account calls can call the function and pass the check.',
  remedy: 'Compare `msg.sender` instead.',
  swc: [115],
  cwe: [477, 863],
  owasp: ['SC01'],
  replaces: [],
  bad: example('require(tx.origin == owner); // finding'),
  good: example('require(msg.sender == owner && tx.origin == msg.sender);'),
  *check(code, contract) {
    for (const { gate } of code.nodes) {
      if (gate?.guard.kind !== 'origin' || !code.nodes.includes(gate.passed)) continue;
      // Where outsiders can do all the same, the comparison only picks a fee or a limit.
      if (code.actions.every((action) => contract.isOpen(action)) && !(gate.guard.trusts & contract.seizable)) continue;
      yield { pc: gate.guard.pc, message: 'ORIGIN is compared with a stored or fixed account to let the call through' };
    }
  },
};
