import { describe, test } from 'vitest';
import { checker } from './support.ts';

const token = (functions) => `contract C is Owned {
    mapping(address => uint) held; mapping(address => mapping(address => uint)) allowed; mapping(address => bool) claimed; IERC20 other;
    function transfer(address to, uint amount) external { held[msg.sender] -= amount; held[to] += amount; }
    function approve(address spender, uint amount) external { allowed[msg.sender][spender] = amount; }
    ${functions}
  }`;

describe('unprotected-mint', () => {
  const check = checker('unprotected-mint');

  test('its own token and another', () =>
    check(
      token(`function a(uint amount) external { held[msg.sender] += amount; } // finding high
      function b() external { held[msg.sender] += 100; } // finding medium
      function c(address to, uint amount) external { other.mint(to, amount); } // finding high
      function reserved(uint amount) external { require(msg.sender == owner); held[owner] += amount; }`),
    ));

  test('not a sale, a wrapper or a single claim', () =>
    check(
      token(`function a() external payable { held[msg.sender] += msg.value; }
      function b(uint amount) external { Safe.pull(other, msg.sender, address(this), amount); held[msg.sender] += amount; }
      function c() external { require(!claimed[msg.sender]); claimed[msg.sender] = true; held[msg.sender] += 100; }`),
    ));
});

describe('unauthorized-debit', () => {
  const check = checker('unauthorized-debit');

  test('no allowance, the wrong allowance, and an open approval', () =>
    check(
      token(`function a(address from, address to, uint amount) external { held[from] -= amount; held[to] += amount; } // finding high
      function b(address from, uint amount) external { allowed[msg.sender][from] -= amount; held[from] -= amount; } // finding high
      function c(address from, address spender, uint amount) external { allowed[from][spender] = amount; } // finding high`),
    ));

  test('not with an allowance, a signature, an owner or a payout to the account', () =>
    check(
      token(`function a(address from, uint amount) external { if (from != msg.sender) allowed[from][msg.sender] -= amount; held[from] -= amount; }
      function b(address from, uint amount, bytes32 r) external { require(ecrecover(bytes32(amount), 27, r, r) == from); allowed[from][owner] = amount; }
      function c(address from, uint amount) external onlyOwner { held[from] -= amount; }
      function d(address from, uint amount) external { held[from] -= amount; other.transfer(from, amount); }`),
    ));
});

describe('arbitrary-transfer-from', () => {
  const check = checker('arbitrary-transfer-from');

  test('through a library, and after a permit', () =>
    check(
      token(`function a(address from, uint amount) external { Safe.pull(other, from, msg.sender, amount); } // finding high
      function b(address from, address to, bytes32 r) external { other.permit(from, address(this), 1, 1, 27, r, r); other.transferFrom(from, to, 1); } // finding medium`),
    ));

  test("not the caller's, the contract's or a signer's tokens", () =>
    check(
      token(`function a(address from) external { require(from == msg.sender); other.transferFrom(from, owner, 1); }
      function b() external { other.transferFrom(address(this), owner, 1); }
      function c(address from, bytes32 r) external { require(ecrecover(r, 27, r, r) == from); other.transferFrom(from, msg.sender, 1); }`),
    ));
});

describe('unprotected-withdrawal', () => {
  const check = checker('unprotected-withdrawal');
  const vault = (functions) =>
    token(
      `function deposit(uint amount) external payable { other.transferFrom(msg.sender, address(this), amount); held[msg.sender] += amount; }\n${functions}`,
    );

  test('tokens, approvals and ether in assembly', () =>
    check(
      vault(`function a(IERC20 any) external { any.transfer(msg.sender, any.balanceOf(address(this))); } // finding high
      function b(address spender, uint amount) external { other.approve(spender, amount); } // finding high
      function c(address to) external { assembly { pop(call(gas(), to, selfbalance(), 0, 0, 0, 0)) } } // finding high`),
    ));

  test('not a debit, a refund of change, a single claim or a fixed recipient', () =>
    check(
      vault(`function a(uint amount) external { held[msg.sender] -= amount; other.transfer(msg.sender, amount); }
      function b() external payable { payable(msg.sender).transfer(msg.value - 1); }
      function c() external { require(!claimed[msg.sender]); claimed[msg.sender] = true; other.transfer(msg.sender, 1); }
      function d() external { payable(owner).transfer(address(this).balance); }`),
    ));

  test('a balance that is checked and not reduced, and checks that stop nobody', () =>
    check(
      vault(`function a(uint amount) external { require(held[msg.sender] >= amount); other.transfer(msg.sender, amount); } // finding high
      function b(address who, uint amount) external { require(who == owner); other.transfer(msg.sender, amount); } // finding high
      function c(uint amount) external { require(msg.sender != owner || msg.sender != address(other)); other.transfer(msg.sender, amount); } // finding high
      function named(address owner, uint amount) external { require(msg.sender == owner); other.transfer(owner, amount); } // finding high
      function forced(bool force, uint amount) external { require(msg.sender == owner || force); other.transfer(msg.sender, amount); } // finding high
      function d(address to, uint amount) external { require(to == owner); other.transfer(to, amount); } // finding low
      function e(address who, uint amount) external { require(who == owner && who == msg.sender); other.transfer(msg.sender, amount); } // finding low`),
    ));

  test("a router's sweep is low", () =>
    check(
      'contract C { function sweep(IERC20 any) external { any.transfer(msg.sender, any.balanceOf(address(this))); } } // finding low',
    ));
});

describe('unprotected-fund-operation', () => {
  test("its own funds, but not the caller's", () =>
    checker('unprotected-fund-operation')(`interface Pool { function swap(uint, address) external; }
      contract C is Owned {
        Pool pool; IERC20 token;
        function a() external { pool.swap(token.balanceOf(address(this)), address(this)); } // finding low
        function b(uint amount) external { token.transfer(owner, amount); } // finding low
        function c(uint amount) external { token.transferFrom(msg.sender, address(this), amount); pool.swap(amount, address(this)); }
        function d() external { token.transfer(owner, token.balanceOf(address(this))); }
      }`));
});

describe('unvetted-contract', () => {
  test('a chosen token, unless it is listed or accounted for apart', () =>
    checker('unvetted-contract')(`contract C {
        mapping(address => uint) shares; mapping(IERC20 => bool) listed; mapping(IERC20 => mapping(address => uint)) byToken;
        function a(IERC20 any, uint amount) external { Safe.pull(any, msg.sender, address(this), amount); shares[msg.sender] += amount; } // finding medium
        function b(IERC20 any, uint amount) external { require(listed[any]); Safe.pull(any, msg.sender, address(this), amount); shares[msg.sender] += amount; }
        function c(IERC20 any, uint amount) external { Safe.pull(any, msg.sender, address(this), amount); byToken[any][msg.sender] += amount; }
      }`));
});

describe('foreign-lock-reset', () => {
  test('not the first lock, nor one that the account allowed', () =>
    checker('foreign-lock-reset')(`contract C {
        mapping(address => uint) since; mapping(address => mapping(address => bool)) agents;
        function a(address who) external { since[who == address(0) ? msg.sender : who] = block.timestamp; } // finding medium
        function b(address who) external { if (since[who] == 0) since[who] = block.timestamp; }
        function c(address who) external { require(agents[who][msg.sender]); since[who] = block.timestamp; }
        function leave() external { require(since[msg.sender] + 1 days < block.timestamp); payable(msg.sender).transfer(1); }
      }`));
});

describe('privileged-drain', () => {
  test('a rescue of any token, unless the one that is owed is excluded', () =>
    checker('privileged-drain')(
      token(`function leave(uint amount) external { held[msg.sender] -= amount; other.transfer(msg.sender, amount); }
      function a(IERC20 any, uint amount) external onlyOwner { any.transfer(owner, amount); } // finding low
      function b(IERC20 any, uint amount) external onlyOwner { require(any != other); any.transfer(owner, amount); }
      function c() external onlyOwner { payable(owner).transfer(address(this).balance); }`),
    ));
});
