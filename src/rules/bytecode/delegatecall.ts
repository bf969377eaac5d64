import { isDelegation } from '../../bytecode/effects.ts';
import { isChosenTarget } from '../../bytecode/functions.ts';
import { From } from '../../bytecode/value.ts';
import type { BytecodeRule } from './rule.ts';

const example = (body: string) => `pragma solidity ^0.8.20;
contract Runner {
    address owner = msg.sender;
    function run(address code, bytes calldata data) external {
        ${body}
        require(done);
    }
}`;

export const delegatecall: BytecodeRule = {
  id: 'bytecode-delegatecall',
  class: 'delegatecall',
  severity: 'high',
  title: 'Anyone can pick the code that `DELEGATECALL` runs',
  explanation:
    "Delegated code runs with this contract's storage and ether. Its address comes from the call data, or from storage that anyone can set, and a path to the call passes no test of the caller.",
  remedy: 'Delegate only to addresses that a trusted account has set.',
  swc: [112],
  cwe: [829],
  owasp: ['SC01', 'SC10'],
  replaces: [],
  bad: example('(bool done, ) = code.delegatecall(data); // finding'),
  good: example('require(msg.sender == owner);\n        (bool done, ) = code.delegatecall(data);'),
  *check(code, contract) {
    for (const call of code.calls) {
      const { effect } = call;
      if (!isDelegation(effect) || code.checksSignature || !contract.isOpen(call)) continue;
      const isNamed = isChosenTarget(effect);
      if (!isNamed && (effect.target.marks & contract.seizable) === 0n) continue;
      // An entry that the function looks up under an argument may be a list of allowed code.
      const isVetted = code.effects.some(
        ({ effect }) => effect.kind === 'branch' && effect.value.sources & (From.ChosenEntry | From.Answer),
      );
      const isCertain = isNamed && !isVetted;
      yield {
        pc: effect.pc,
        message: `anyone can ${isNamed ? 'name' : 'store'} the address whose code this ${effect.name} runs`,
        severity: isCertain ? 'high' : 'medium',
        confidence: isCertain ? 'likely' : 'possible',
      };
    }
  },
};
