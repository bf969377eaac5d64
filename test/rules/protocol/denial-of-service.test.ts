import { describe, test } from 'vitest';
import { blockingRecipient } from '../../../src/rules/security/protocol/blocking-recipient.ts';
import { strictBalanceEquality } from '../../../src/rules/security/protocol/strict-balance-equality.ts';
import { unboundedClear } from '../../../src/rules/security/protocol/unbounded-clear.ts';
import { unboundedLoop } from '../../../src/rules/security/protocol/unbounded-loop.ts';
import { expectFindings } from '../../support/program.ts';

describe('unbounded-loop', () => {
  test('ranks by who grows the list, through helpers and counters', () => {
    expectFindings(
      unboundedLoop,
      `
contract C {
  address owner; address[] pools; uint count; mapping(uint => uint) due; mapping(address => uint[]) own; uint sum;
  function addPool(address pool) external { require(msg.sender == owner); pools.push(pool); }
  function enter() external { next(); own[msg.sender].push(1); }
  function next() private { count++; }
  function settle() external {
    for (uint i; i < count; i++) sum += due[i]; // finding medium
    for (uint i; i < pools.length; i++) sum += 1; // finding low
    for (uint i = own[msg.sender].length; i > 0; i--) sum += 1; // finding low
  }
}`,
    );
  });

  test('passes batches, gas limits, arguments and views of lists that insiders grow', () => {
    expectFindings(
      unboundedLoop,
      `
contract C {
  address owner; address[] all; address[] pools; uint sum;
  function add() external { all.push(msg.sender); }
  function addPool(address pool) external { require(msg.sender == owner); pools.push(pool); }
  function batch(uint most) external { for (uint i; i < all.length; i++) { if (i >= most) break; sum++; } }
  function byGas() external { for (uint i; i < all.length; i++) { if (gasleft() < 50000) break; sum++; } }
  function given(uint[] calldata list) external { for (uint i; i < list.length; i++) sum += list[i]; }
  function look() external view returns (uint n) { for (uint i; i < pools.length; i++) n++; }
}`,
    );
  });

  test('sees searches, missing libraries and lists that other contracts keep', () => {
    expectFindings(
      unboundedLoop,
      `
pragma solidity ^0.8.20;
import "./missing.sol";
interface Registry { function all() external view returns (address[] memory); }
contract C {
  using EnumerableSet for EnumerableSet.AddressSet;
  EnumerableSet.AddressSet holders; address[] list; Registry registry; uint sum;
  function join() external { holders.add(msg.sender); list.push(msg.sender); }
  function count() external {
    for (uint i; i < holders.length(); i++) sum++; // finding
    uint at;
    while (list[at] != msg.sender) at++; // finding
    address[] memory all = registry.all();
    for (uint i; i < all.length; i++) sum++; // finding low
  }
}`,
    );
  });
});

describe('unbounded-clear', () => {
  test('sees each way to empty an open list, and no other list', () => {
    expectFindings(
      unboundedClear,
      `
pragma solidity ^0.4.24;
contract C {
  address[] a; address[] b; address[] closed; address owner;
  function join() public { a.push(msg.sender); b.push(msg.sender); }
  function add() public { require(msg.sender == owner); closed.push(owner); }
  function reset() public {
    a = new address[](0); // finding
    b.length = 0; // finding
    delete closed;
  }
}`,
    );
  });
});

describe('blocking-recipient', () => {
  test('follows a payment into a helper, and passes one whose failure is survived', () => {
    expectFindings(
      blockingRecipient,
      `
contract C {
  address[] all;
  function join() external { all.push(msg.sender); }
  function pay(address to) private {
    (bool ok, ) = to.call{value: 1}(""); // finding medium
    if (!ok) revert();
  }
  function strict() external { for (uint i; i < all.length; i++) pay(all[i]); }
  function lenient() external { for (uint i; i < all.length; i++) { if (!payable(all[i]).send(1)) continue; } }
  function given(address payable[] calldata list) external { for (uint i; i < list.length; i++) list[i].transfer(1); }
}`,
    );
  });

  test('tells a forced takeover from a voluntary sale', () => {
    expectFindings(
      blockingRecipient,
      `
contract C {
  mapping(uint => address) holder; mapping(uint => uint) price;
  function seize(uint id) external payable {
    require(msg.value >= price[id]);
    payable(holder[id]).transfer(msg.value); // finding medium
    holder[id] = msg.sender; price[id] *= 2;
  }
  function buy(uint id) external payable {
    require(msg.value >= price[id]);
    payable(holder[id]).transfer(msg.value);
    holder[id] = msg.sender; price[id] = 0;
  }
}`,
    );
  });
});

describe('strict-balance-equality', () => {
  test('passes changes, empty checks and overflow checks', () => {
    expectFindings(
      strictBalanceEquality,
      `
interface T { function balanceOf(address) external view returns (uint); function pull() external; }
contract C {
  T token; uint total;
  function exact() external {
    require(token.balanceOf(address(this)) == total); // finding medium
    total = 0;
  }
  function change() external { uint old = token.balanceOf(address(this)); token.pull(); require(token.balanceOf(address(this)) == old + 1); }
  function empty() external { if (address(this).balance == 0) return; total = 1; }
  function product(uint a) external { uint b = address(this).balance; require(a * b / a == b); total = 1; }
}`,
    );
  });
});
