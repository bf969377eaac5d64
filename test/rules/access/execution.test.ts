import { describe, test } from 'vitest';
import { checker } from './support.ts';

describe('unprotected-selfdestruct', () => {
  test('in a helper or assembly, and less so after a deadline', () =>
    checker('unprotected-selfdestruct')(`contract C is Owned {
        uint end;
        function close() internal { assembly { selfdestruct(caller()) } } // finding high
        function a() external { close(); }
        function b() external { require(block.timestamp > end); selfdestruct(payable(owner)); } // finding low
        function c() external onlyOwner { selfdestruct(payable(owner)); }
        function d() external { if (msg.sender == owner) selfdestruct(payable(owner)); }
      }`));
});

describe('controlled-delegatecall', () => {
  const check = checker('controlled-delegatecall');

  test('a target that an earlier transaction chose', () =>
    check(`contract C {
        address code;
        function set(address next) external { code = next; }
        fallback() external { address target = code; assembly { pop(delegatecall(gas(), target, 0, 0, 0, 0)) } } // finding high
      }`));

  test("not itself, the owner's choice or a target listed by selector", () =>
    check(`contract C is Owned {
        mapping(bytes4 => address) facets;
        function a(bytes calldata data) external { address(this).delegatecall(data); }
        function b(address target, bytes calldata data) external onlyOwner { target.delegatecall(data); }
        fallback() external { facets[msg.sig].delegatecall(msg.data); }
      }`));
});

describe('delegatecall-in-loop', () => {
  test('not when nothing counts the payment', () =>
    checker('delegatecall-in-loop')(`contract C {
        function batch(bytes[] calldata calls) external payable { for (uint i; i < calls.length; i++) address(this).delegatecall(calls[i]); }
      }`));
});

describe('arbitrary-call', () => {
  const check = checker('arbitrary-call');

  test('is low where there is nothing to take', () =>
    check(
      'contract C { function run(address target, bytes calldata data) external { target.call(data); } } // finding low',
    ));

  test('not a list checked in an earlier loop, a scheduled call or a fixed function', () =>
    check(`contract C {
        mapping(address => bool) listed; mapping(bytes32 => uint) due;
        function pay(IERC20 token) external { token.transferFrom(msg.sender, address(this), 1); }
        function a(address[] calldata targets, bytes calldata data) external {
          for (uint i; i < targets.length; i++) require(listed[targets[i]]);
          for (uint i; i < targets.length; i++) targets[i].call(data);
        }
        function b(address target, bytes calldata data) external { require(due[keccak256(abi.encode(target, data))] > 1); target.call(data); }
        function c(address target, bytes calldata data) external { target.call(abi.encodeWithSignature("notify(bytes)", data)); }
      }`));
});

describe('unauthenticated-callback', () => {
  const check = checker('unauthenticated-callback');

  test('a loan that anyone can ask for, and a hook that credits', () =>
    check(`contract C {
        address lender; IERC20 token; mapping(address => uint) credit;
        function onFlashLoan(address, address, uint amount, uint, bytes calldata data) external {
          require(msg.sender == lender);
          token.transferFrom(abi.decode(data, (address)), lender, amount); // finding medium
        }
        function onTokenTransfer(address from, uint amount, bytes calldata) external { credit[from] += amount; } // finding medium
      }`));

  test('not a checked initiator, a record by token or an empty hook', () =>
    check(`contract C {
        address lender; IERC20 token; mapping(address => mapping(address => uint)) credit;
        function onFlashLoan(address initiator, address, uint amount, uint, bytes calldata) external {
          require(msg.sender == lender && initiator == address(this));
          token.approve(lender, amount);
        }
        function onTokenTransfer(address from, uint amount, bytes calldata) external { credit[msg.sender][from] += amount; }
        function onERC721Received(address, address, uint, bytes calldata) external returns (bytes4) { return 0x150b7a02; }
      }`));
});

describe('arbitrary-storage-write', () => {
  const check = checker('arbitrary-storage-write');

  test('a chosen slot, but not a hashed one', () =>
    check(`contract C {
        function a(uint slot, uint value) external { assembly { sstore(slot, value) } } // finding high
        function b(uint key, uint value) external { assembly { mstore(0, key) sstore(keccak256(0, 32), value) } }
      }`));

  test('a length that wraps, but not a checked or bounded one', () =>
    check(`pragma solidity ^0.4.24;
      contract C {
        uint[] rows;
        function a() public { rows.length--; } // finding high
        function b() public { require(rows.length > 0); rows.length--; }
        function c(uint count) public { require(count < 100); rows.length = count; }
        function set(uint row, uint value) public { rows[row] = value; }
      }`));
});

test('a target is vetted by the hash of its code, but not by having code', () =>
  checker('controlled-delegatecall')(`contract C {
    bytes32 immutable known = msg.sender.codehash; uint count;
    function a(address code) external { require(code.codehash == known); count++; code.delegatecall(""); }
    function b(address code) external { require(code.codehash != 0); code.delegatecall(""); } // finding high
  }`));

test('a target or a caller that a stored hash has fixed, and a caller whom a trusted contract may refuse', () =>
  checker('controlled-delegatecall')(`interface Registry { function demand(address who) external; }
  contract C {
    bytes32 root; Registry registry;
    function a(address code, bytes32[] calldata proof) external {
      bytes32 node = keccak256(abi.encode(code));
      for (uint at; at < proof.length; at++) node = keccak256(abi.encode(node, proof[at]));
      require(node == root);
      code.delegatecall(""); // finding low
    }
    function b(address owner, address code) external { require(keccak256(abi.encode(owner)) == root && msg.sender == owner); code.delegatecall(""); } // finding low
    function c(address owner, address code) external { require(msg.sender == owner); code.delegatecall(""); } // finding high
    function d(address code) external { registry.demand(msg.sender); code.delegatecall(""); } // finding medium
  }`));
