import { describe, test } from 'vitest';
import { expiredBlockhash } from '../../../src/rules/security/protocol/expired-blockhash.ts';
import { fineBlockTime } from '../../../src/rules/security/protocol/fine-block-time.ts';
import { weakRandomness } from '../../../src/rules/security/protocol/weak-randomness.ts';
import { expectFindings } from '../../support/program.ts';

describe('weak-randomness', () => {
  test('ranks by the stake and by whether a contract can retry', () => {
    expectFindings(
      weakRandomness,
      `
library Dice {
  function roll() internal view returns (uint) {
    return uint(keccak256(abi.encode(block.timestamp))) % 6; // finding high
  }
}
contract C {
  mapping(address => uint) trait;
  function play() external payable { if (Dice.roll() == 0) payable(msg.sender).transfer(1 ether); }
  function people() external payable {
    require(msg.sender == tx.origin);
    if (block.prevrandao % 2 == 0) payable(msg.sender).transfer(1 ether); // finding medium
  }
  function free() external {
    trait[msg.sender] = block.prevrandao % 10; // finding low
  }
}`,
    );
  });

  test('follows a seed through storage and assembly', () => {
    expectFindings(
      weakRandomness,
      `
contract C {
  uint seed; uint winner;
  function start() external { uint value; assembly { value := prevrandao() } seed = value; }
  function draw() external {
    winner = seed % 10; // finding
  }
}`,
    );
  });

  test('passes remainders of time, identifiers and plain getters', () => {
    expectFindings(
      weakRandomness,
      `
contract C {
  mapping(bytes32 => address) orders; uint32 last; uint hour;
  function order() external { orders[keccak256(abi.encode(msg.sender, block.timestamp))] = msg.sender; }
  function tick() external { last = uint32(block.timestamp % 2**32); if (block.timestamp % 1 hours == 0) hour++; }
  function digits() external view returns (uint sum) { for (uint rest = block.prevrandao; rest != 0; rest /= 10) sum += rest % 10; }
  function hashOf(uint number) external view returns (bytes32) { return blockhash(number); }
}`,
    );
  });
});

describe('expired-blockhash', () => {
  test('takes a limit on age, but not a wait, as a check', () => {
    expectFindings(
      expiredBlockhash,
      `
contract C {
  uint at;
  function early() external {
    require(block.number > at);
    if (uint(blockhash(at)) % 2 == 0) payable(msg.sender).transfer(1); // finding
  }
  function timely() external {
    require(block.number <= at + 256);
    if (uint(blockhash(at)) % 2 == 0) payable(msg.sender).transfer(1);
  }
}`,
    );
  });
});

describe('fine-block-time', () => {
  test('tells a short window from a deadline and from a skipped update', () => {
    expectFindings(
      fineBlockTime,
      `
contract C {
  uint last; uint index;
  function bid() external { last = block.timestamp; }
  function quick() external {
    require(block.timestamp - last > 30); // finding
    payable(msg.sender).transfer(1);
  }
  function slow() external { require(block.timestamp > last + 1 days); payable(msg.sender).transfer(1); }
  function accrue() external { if (block.timestamp == last) return; index++; }
}`,
    );
  });
});
