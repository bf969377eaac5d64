import { describe, expect, test } from 'vitest';
import { ACCESS_RULES } from '../../../src/rules/security/access/index.ts';
import { findingsOf } from '../../support/program.ts';
import { checker } from './support.ts';

describe('unprotected-authority', () => {
  const check = checker('unprotected-authority');

  test('a misnamed constructor', () =>
    check(`pragma solidity ^0.4.24;
      contract Bank {
        address owner;
        function bank() public { owner = msg.sender; } // finding high
        function take() public { require(msg.sender == owner); owner.transfer(this.balance); }
      }`));

  test('a role, a successor and a slot in assembly', () =>
    check(`contract C is Owned {
        mapping(address => bool) admins; address next; uint fee;
        function add(address who) external { admins[who] = true; } // finding high
        function remove(address who) external onlyOwner { admins[who] = false; }
        function setFee(uint value) external { require(admins[msg.sender]); fee = value; }
        function name(address who) external { next = who; } // finding high
        function accept() external { require(msg.sender == next); owner = next; }
        function setKeeper(address who) external { assembly { sstore(0x123456789, who) } } // finding high
        function keep(uint value) external { assembly { if iszero(eq(caller(), sload(0x123456789))) { revert(0, 0) } } fee = value; }
      }`));

  test('not a bought title, a sign-up, an operator or an initializer', () =>
    check(`contract C {
        address king; uint price; string motto; address admin;
        mapping(address => bool) members; mapping(address => uint) votes; mapping(address => mapping(address => bool)) operators;
        function claim() external payable { require(msg.value > price); price = msg.value; king = msg.sender; }
        function say(string calldata text) external { require(msg.sender == king); motto = text; }
        function join() external { members[msg.sender] = true; }
        function vote(uint option) external { require(members[msg.sender]); votes[msg.sender] = option; }
        function allow(address who) external { operators[msg.sender][who] = true; }
        function voteFor(address who, uint option) external { require(operators[who][msg.sender]); votes[who] = option; }
        function init() external { require(admin == address(0)); admin = msg.sender; }
        function setPrice(uint value) external { require(msg.sender == admin); price = value; }
      }`));

  test('is the one finding for all that it unlocks, and its steps show that', () => {
    const source = `contract Base { address owner; function setOwner(address who) external { owner = who; } }
      contract C is Base {
        function close() external { require(msg.sender == owner); selfdestruct(payable(msg.sender)); }
        function take(uint amount) external { require(msg.sender == owner); payable(msg.sender).transfer(amount); }
      }`;
    const findings = ACCESS_RULES.flatMap((rule) => findingsOf(rule, source));
    expect(findings.map(({ rule, trace }) => [rule, trace.map(({ line }) => line)])).toEqual([
      ['unprotected-authority', [1, 3, 4]],
    ]);
  });
});

describe('ineffective-guard', () => {
  const check = checker('ineffective-guard');

  test('ignored, inverted, self-vouched and dormant checks', () =>
    check(`interface Registry { function owner() external view returns (address); }
      contract C is Owned {
        uint fee; address keeper; mapping(address => uint) credit;
        function isAdmin(address who) internal view returns (bool) { return who == owner; }
        function a(uint value) external { isAdmin(msg.sender); fee = value; } // finding high
        function b(uint value) external { if (msg.sender == owner) revert(); fee = value; } // finding high
        function c(uint amount) external { require(amount >= credit[msg.sender]); unchecked { credit[msg.sender] -= amount; } } // finding high
        function d(Registry registry, uint value) external { require(registry.owner() == msg.sender); fee = value; } // finding high
        function e() external { if (keeper != address(0)) require(msg.sender == keeper); fee++; } // finding low
      }`));

  test('a supplied contract that only reverts, or that comes inside a struct', () =>
    check(`interface Registry { function demand(address who) external view; function owner() external view returns (address); }
      contract C {
        struct Change { Registry registry; uint fee; }
        uint fee; Registry trusted;
        function a(Registry registry, uint value) external { registry.demand(msg.sender); fee = value; } // finding high
        function b(Change calldata to) external { require(to.registry.owner() == msg.sender); fee = to.fee; } // finding high
        function last(Registry registry) external { fee++; registry.demand(msg.sender); }
        function c(uint value) external { trusted.demand(msg.sender); fee = value; }
        function d(Registry registry, uint value) external { require(registry == trusted); registry.demand(msg.sender); fee = value; }
      }`));

  test('not an owner kept from playing, a transparent proxy or a record of the contract asked', () =>
    check(`interface Registry { function owner() external view returns (address); }
      contract C is Owned {
        mapping(address => uint) guesses; mapping(Registry => uint) fees;
        function guess(uint value) external { require(msg.sender != owner); guesses[msg.sender] = value; }
        function change(address who) external { if (msg.sender == owner) owner = who; else require(msg.sender != owner); }
        function set(Registry registry, uint value) external { require(registry.owner() == msg.sender); fees[registry] = value; }
      }`));
});

describe('unprotected-setting', () => {
  const check = checker('unprotected-setting');

  test('trusted contracts, switches with guarded siblings, and plain values', () =>
    check(`contract C is Owned {
        IERC20 token; bool paused; string note;
        function setToken(IERC20 next) external { store(next); }
        function store(IERC20 next) internal { token = next; } // finding high
        function pause() external onlyOwner { paused = true; }
        function resume() external { paused = false; } // finding medium
        function setNote(string calldata text) external { note = text; } // finding low
        function pay() external { require(!paused); token.transferFrom(msg.sender, owner, 1); }
      }`));

  test("not the caller's own record, a new record, a paid one or an update by the clock", () =>
    check(`contract C is Owned {
        mapping(address => address) payees; address[] gates; uint last; uint bid;
        function setPayee(address who) external { payees[msg.sender] = who; }
        function addGate(address gate) external { gates.push(gate); }
        function raise(uint amount) external payable { require(msg.value == amount); bid = amount; }
        function poke() external { last = block.timestamp; }
        function pay(address who) external onlyOwner { payable(payees[who]).transfer(last + bid); payable(gates[0]).transfer(1); }
      }`));
});

describe('unprotected-initializer', () => {
  const check = checker('unprotected-initializer');
  const logic = (guard, mark) => `contract C {
      address immutable self = address(this); address owner; bool done;
      function init() external { require(!done); done = true; owner = msg.sender; } // finding ${mark}
      function upgrade(address code) external { ${guard} require(msg.sender == owner); code.delegatecall(""); }
    }`;

  test('an implementation that its owner can destroy', () => check(logic('', 'medium')));
  test('an upgrade that works only through a proxy', () => check(logic('require(address(this) != self);', 'low')));
  test('not one for the deployer alone', () =>
    check(
      'contract C is Owned { IERC20 token; function init(IERC20 t) external onlyOwner { require(address(token) == address(0)); token = t; } }',
    ));
});

describe('tx-origin', () => {
  const check = checker('tx-origin');

  test('through a helper, as an alternative, and as the account debited', () =>
    check(`contract C is Owned {
        uint fee; mapping(address => uint) credit;
        function who() internal view returns (address first) { assembly { first := origin() } }
        function a() external { if (who() != owner) revert(); payable(msg.sender).transfer(1); } // finding high
        function b(uint value) external { require(msg.sender == owner || tx.origin == owner); fee = value; } // finding medium
        function c(uint amount) external { require(credit[tx.origin] >= amount); credit[tx.origin] -= amount; } // finding medium
      }`));

  test('not a bar on contracts, a rate limit or a log', () =>
    check(`contract C is Owned {
        uint fee; mapping(address => uint) last; event Seen(address);
        function a() external { require(tx.origin == msg.sender); fee++; }
        function b() external { require(last[tx.origin] < block.number); last[tx.origin] = block.number; }
        function c() external { emit Seen(tx.origin); }
        function d(address who) external { require(who == msg.sender && who == tx.origin); fee++; }
      }`));
});

describe('write-protection', () => {
  test('a guard counts when a helper runs it, and only tagged variables are held to it', () =>
    checker('write-protection')(`contract C is Owned {
        /// @custom:security write-protection="onlyOwner()"
        uint fee;
        uint other;
        function store(uint value) internal onlyOwner { fee = value; }
        function a(uint value) external { store(value); }
        function b(uint value) external { other = value; }
        function c() external { require(msg.sender == owner); delete fee; } // finding low
      }`));
});
