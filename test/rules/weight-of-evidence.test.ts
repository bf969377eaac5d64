import { expect, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { expectFindings, findingsOf } from '../support/program.ts';

const ruleOf = (id) => RULES.find((rule) => rule.id === id);
const check = (id, source) => expectFindings(ruleOf(id), source);

test('an open mint is as severe as the evidence that the token is scarce', () => {
  const coin = (rest, severity) =>
    check(
      'unprotected-mint',
      `contract Coin { mapping(address => uint) balances; ${rest}
        function balanceOf(address a) external view returns (uint) { return balances[a]; }
        function mint(address a, uint n) external { balances[a] += n; } } // finding ${severity}`,
    );
  coin('', 'low');
  coin('address owner = msg.sender;', 'medium');
  coin(
    'address owner = msg.sender; uint fee; function set(uint n) external { require(msg.sender == owner); fee = n; }',
    'high',
  );
  coin('function buy() external payable { balances[msg.sender] += msg.value; }', 'high');
  coin('function sell(uint n) external { balances[msg.sender] -= n; payable(msg.sender).transfer(n); }', 'high');
});

test('payments before one late write are one finding, which names the others', () => {
  const source = `contract Game { mapping(address => uint) bets; uint result;
    function bet() external payable { bets[msg.sender] += msg.value; }
    function settle() external {
      if (result == 37) msg.sender.call{value: bets[msg.sender]}("");
      else msg.sender.call{value: bets[msg.sender] * 2}(""); // finding high
      bets[msg.sender] = 0;
    }
    function leave() external {
      msg.sender.call{value: bets[msg.sender]}(""); // finding high
      bets[msg.sender] = 0;
    } }`;
  check('reentrancy', source);
  expect(JSON.stringify(findingsOf(ruleOf('reentrancy'), source))).toContain('this call also comes before the update');
});

test('an item that comes in from a listed collection runs no outsider’s code', () => {
  const swap = (guard, severity) =>
    check(
      'reentrancy',
      `interface N { function safeTransferFrom(address, address, uint) external; }
      contract C { mapping(N => bool) listed; mapping(address => uint) credit; address owner = msg.sender;
        function list(N n) external { ${guard} listed[n] = true; }
        function fund() external payable { credit[msg.sender] += msg.value; }
        function sell(N n, uint id) external { require(listed[n]); uint due = credit[msg.sender]; require(due > 0);
          n.safeTransferFrom(msg.sender, address(this), id); // finding ${severity}
          credit[msg.sender] = 0; payable(msg.sender).transfer(due); } }`,
    );
  swap('require(msg.sender == owner);', 'low');
  swap('', 'high');
});

test('a target that a stored hash commits to is less of an opening', () => {
  const run = (guard, severity) =>
    check(
      'reentrancy',
      `contract C { mapping(uint => bytes32) agreed; mapping(uint => uint) budget;
        function run(uint id, address to) external { ${guard}
          to.call{value: budget[id]}(""); // finding ${severity}
          budget[id] = 0; } }`,
    );
  run('require(agreed[id] == keccak256(abi.encode(to)));', 'medium');
  run('', 'high');
});

test('draws from one block hash are one finding, and a fixed fee is no prize', () => {
  const hit = (amount, severity) =>
    check(
      'weak-randomness',
      `contract C { function hit(uint x, uint y) external { uint seed = uint(blockhash(block.number - 1));
        require(seed % 100 == x); // finding ${severity}
        require(seed % 77 == y);
        payable(msg.sender).transfer(${amount}); } }`,
    );
  hit('1 gwei', 'medium');
  hit('address(this).balance', 'high');
});

test('a chosen function is less of a danger with arguments that fit no transfer', () =>
  check(
    'arbitrary-call',
    `interface T { function transferFrom(address, address, uint) external; }
    contract C { function pull(T t, uint n) external { t.transferFrom(msg.sender, address(this), n); }
      function a(address to, bytes4 f, uint n, address[] calldata path) external { to.call(abi.encodeWithSelector(f, n, path)); } // finding medium
      function b(address to, bytes4 f, address x, address y, uint n) external { to.call(abi.encodeWithSelector(f, x, y, n)); } // finding high
    }`,
  ));

test('nobody can be tricked into signing for an address that has no key', () =>
  check(
    'tx-origin',
    `contract C { address owner = msg.sender; address constant DRY = address(0);
      function a(address payable to) external { require(tx.origin == DRY || msg.sender == owner); to.transfer(1); }
      function c(address payable to) external { require(tx.origin == address(0xdead) || tx.origin == 0x1111111111111111111111111111111111111111); to.transfer(1); }
      function b(address payable to) external { require(tx.origin == owner); to.transfer(1); } // finding high
    }`,
  ));

test('a delegate whose functions are looked up in an owner’s list is registered', () => {
  const run = (guard, severity) =>
    check(
      'controlled-delegatecall',
      `contract C { address owner = msg.sender; mapping(address => bytes4[]) methods;
        function add(address a, bytes4 f) external { ${guard} methods[a].push(f); }
        function run(address a, uint id, bytes memory rest) external { a.delegatecall(bytes.concat(methods[a][id], rest)); } } // finding ${severity}`,
    );
  run('require(msg.sender == owner);', 'low');
  run('', 'high');
});

test('a wrap gains nothing if it is rejected later, or if the numbers go only to an event', () =>
  check(
    'integer-overflow',
    `contract C { mapping(address => uint) held; event Split(uint[] shares);
      function a(uint n) external { uint end; unchecked { end = (block.timestamp + n) / 7 * 7; } // finding low
        require(end >= block.timestamp + 1); held[msg.sender] = end; }
      function b(uint n) external { uint end; unchecked { end = (block.timestamp + n) / 7 * 7; } // finding high
        require(end <= block.timestamp + 100); held[msg.sender] = end; }
      function c(uint[] calldata s) external payable { uint sum; unchecked { for (uint i; i < s.length; i++) sum += s[i]; } // finding low
        require(sum <= 100); held[msg.sender] = msg.value; emit Split(s); }
      function d(uint[] calldata s) external { uint sum; unchecked { for (uint i; i < s.length; i++) sum += s[i]; } // finding high
        require(sum <= 100); held[msg.sender] = s[0]; }
    }`,
  ));

test('a trusted contract that is told the caller may be the check on a debit', () =>
  check(
    'unauthorized-debit',
    `interface W { function report(address, uint) external; }
    contract C { mapping(address => uint) balances; W wrapper;
      function balanceOf(address a) external view returns (uint) { return balances[a]; }
      function a(address from, uint n) external { balances[from] -= n; wrapper.report(msg.sender, n); } // finding low
      function b(address from, uint n) external { balances[from] -= n; wrapper.report(from, n); } // finding high
    }`,
  ));

test('a token that starts empty and that anyone can burn is play money, even if it can be redeemed', () =>
  check(
    'unprotected-mint',
    `contract Coin { mapping(address => uint) balances; constructor() { balances[msg.sender] += 0; }
      function balanceOf(address a) external view returns (uint) { return balances[a]; }
      function burn(address a, uint n) external { balances[a] -= n; }
      function sell(uint n) external { balances[msg.sender] -= n; payable(msg.sender).transfer(n); }
      function mint(address a, uint n) external { balances[a] += n; } } // finding low`,
  ));

test("a burn with a position's arguments is not a token's", () =>
  check(
    'arbitrary-transfer-from',
    `interface P { function burn(address, uint) external; function burn(address, int, int, uint) external; }
    contract C { P pool; mapping(address => uint) credit;
      function a(address who, int low, int high, uint n) external { pool.burn(who, low, high, n); credit[msg.sender] += n; } // finding low
      function b(address who, uint n) external { pool.burn(who, n); credit[msg.sender] += n; } // finding high
    }`,
  ));
