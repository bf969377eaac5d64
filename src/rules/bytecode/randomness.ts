import type { BytecodeRule } from './rule.ts';

const example = (test: string) => `pragma solidity ^0.8.20;
contract Dice {
    function play() external payable {
        require(msg.value == 1 ether);
        ${test}
            payable(msg.sender).transfer(2 ether);
        }
    }
}`;

export const randomness: BytecodeRule = {
  id: 'bytecode-randomness',
  class: 'bad-randomness',
  severity: 'high',
  title: 'Block data is used as a random number',
  explanation:
    'A remainder of the time, the block number, a block hash or a hash of these decides what the function does. A contract in the same block computes the same number, and plays only when it wins.',
  remedy: 'Use a verifiable random function, or commit and reveal.',
  swc: [120],
  cwe: [330, 338],
  owasp: ['SC02'],
  replaces: [],
  bad: example('if (uint256(keccak256(abi.encode(block.timestamp, msg.sender))) % 3 == 0) { // finding'),
  good: example('if (block.timestamp % 1 days < 1 hours) {'),
  *check(code, contract) {
    const { draw } = code;
    if (!draw) return;
    const pays = code.calls.some(({ effect }) => effect.ether);
    yield {
      pc: draw.effect.pc,
      message: `a remainder of block data decides ${pays ? 'a function that pays ether' : 'what the function does'}`,
      severity: !contract.isOpen(draw) ? 'low' : pays ? 'high' : 'medium',
    };
  },
};
