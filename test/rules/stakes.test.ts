import { describe, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { expectFindings } from '../support/program.ts';

const check = (id, source) =>
  expectFindings(
    RULES.find((rule) => rule.id === id),
    source,
  );

const TOKEN = `interface T { function transfer(address, uint) external; function transferFrom(address, address, uint) external;
  function safeTransferFrom(address, address, uint) external; function balanceOf(address) external view returns (uint);
  function setSender(address) external; function note(uint) external; }`;
const LEDGER = `mapping(address => uint) balances;
  function balanceOf(address a) external view returns (uint) { return balances[a]; }`;

describe('who gains', () => {
  test('a double is known by the contract that it opens up, and a real heir is not spared', () =>
    check(
      'unprotected-mint',
      `contract Coin { ${LEDGER} address owner = msg.sender; uint fee; function setFee(uint n) external { require(msg.sender == owner); fee = n; } }
      contract TestCoin is Coin { function mint(uint n) external { balances[msg.sender] += n; } } // finding low
      contract CoinForTest is Coin { function mint(uint n) external { balances[msg.sender] += n; } } // finding low
      contract Testament is Coin { function mint(uint n) external { balances[msg.sender] += n; } } // finding high
      contract MockA is Coin { function mint(uint n) external { balances[msg.sender] += n; } } // finding low
      contract MockB is MockA {}
      contract MockC is Coin { function mint(uint n) external { balances[msg.sender] += n; } } // finding high
      contract Real is MockC {}`,
    ));

  test("another contract's mint is an amount only beside a recipient alone", () =>
    check(
      'unprotected-mint',
      `interface M { function mint(address, uint) external; function mint(address, uint, uint) external; }
      contract C { M m;
        function coins(uint n) external { m.mint(msg.sender, n); } // finding high
        function items(uint id, uint n) external { m.mint(msg.sender, id, n); } // finding medium
      }`,
    ));

  test('a debit matters less in a free token, behind a switch, or for a fixed spender', () =>
    check(
      'unauthorized-debit',
      `contract Free { ${LEDGER}
        function mint(uint n) external { balances[msg.sender] += n; }
        function burn(address a, uint n) external { balances[a] -= n; } // finding low
      }
      contract C { ${LEDGER} mapping(address => mapping(address => uint)) allowed; address owner; bool open;
        function toggle() external { require(msg.sender == owner); open = !open; }
        function approve(address a, uint n) external { allowed[msg.sender][a] = n; }
        function burn(address a, uint n) external { balances[a] -= n; } // finding high
        function gated(address a, uint n) external { require(msg.sender == owner || open); balances[a] -= n; } // finding medium
        function fixedSpender(address a, uint n) external { allowed[a][owner] = n; } // finding low
        function ownSpender(address a, uint n) external { allowed[a][msg.sender] = n; } // finding high
      }`,
    ));

  test('an account that is asked about the order consents to it', () =>
    check(
      'unauthorized-debit',
      `struct Order { address payer; uint fee; }
      interface P { function accept(Order calldata) external view; function ready() external view; }
      contract C { mapping(address => uint) funds;
        function asked(Order calldata o) external { P(o.payer).accept(o); funds[o.payer] -= o.fee; payable(msg.sender).transfer(o.fee); }
        function unasked(Order calldata o) external { P(o.payer).ready(); funds[o.payer] -= o.fee; payable(msg.sender).transfer(o.fee); } // finding high
      }`,
    ));

  test('transferFrom needs approvals and a gain', () =>
    check(
      'arbitrary-transfer-from',
      `${TOKEN}
      contract Connector { T log;
        function pull(T t, address a, uint n) external { t.transferFrom(a, address(this), n); log.note(n); } // finding low
      }
      contract Bulk { uint x; function set() external { x = 1; }
        function move(address a, address b, uint n) external { T(address(this)).transferFrom(a, b, n); } // finding low
      }
      contract C { T t; T items; uint x; function set() external { x = 1; }
        function front(address a, address b, uint n) external { t.setSender(msg.sender); t.transferFrom(a, b, n); } // finding low
        function buy(address a, uint id) external { t.transferFrom(msg.sender, a, x); items.safeTransferFrom(a, msg.sender, id); } // finding low
        function take(address a, address b, uint n) external { t.transferFrom(a, b, n); } // finding high
      }`,
    ));

  test('a contract that passes its ether on is no wallet', () =>
    check(
      'unprotected-withdrawal',
      `contract Spread {
        function spread(address payable a, uint n) external payable { a.transfer(n); } // finding low
      }
      contract Wallet { receive() external payable {}
        function spread(address payable a, uint n) external payable { a.transfer(n); } // finding high
      }`,
    ));

  test('tx.origin is high where the contract in the middle can divert funds', () =>
    check(
      'tx-origin',
      `contract C { address owner;
        function a() external { require(tx.origin == owner); payable(owner).transfer(1); } // finding medium
        function b() external { require(tx.origin == owner); payable(msg.sender).transfer(1); } // finding high
      }`,
    ));

  test('a contract that is asked only for a text is no trusted one', () =>
    check(
      'unprotected-setting',
      `interface S { function size() external view returns (uint); }
      contract C { S art; S feed;
        function setArt(S s) external { art = s; } // finding low
        function setFeed(S s) external { feed = s; } // finding medium
        function picture() external view returns (string memory) { return string(abi.encodePacked(art.size())); }
        function price() external view returns (uint) { return feed.size(); }
      }`,
    ));

  test('an office that is open until a flag is set for good', () => {
    const office = (name, close, severity) => `contract ${name} { address owner; bool done;
      function claim() external { require(!done); owner = msg.sender; } // finding ${severity}
      function close(bool b) external { require(msg.sender == owner); done = ${close}; payable(owner).transfer(1); } }`;
    check('unprotected-authority', `${office('A', 'true', 'medium')}\n${office('B', 'b', 'high')}`);
  });
});

describe('chosen code', () => {
  test('shared code, approved targets and one finding a function', () =>
    check(
      'controlled-delegatecall',
      `contract Shared { address immutable self = address(this);
        function run(address a) external { require(address(this) != self); a.delegatecall(""); } // finding low
      }
      contract C { address approved; address stored; uint stage;
        function vetted(address a) external { require(approved != address(0) && approved == a); a.delegatecall(""); }
        function barred(address a) external { require(a != approved); a.delegatecall(""); } // finding high
        function twice(address a) external { a.delegatecall("a"); // finding high
          a.delegatecall("b"); }
        function setUp(address a) external { require(stage != 9); stored = a; }
        function finish() external { require(msg.sender == approved); stage++; }
        function later() external { stored.delegatecall(""); } // finding medium
      }`,
    ));

  test('the arbitrary calls of one function are one finding', () =>
    check(
      'arbitrary-call',
      `${TOKEN} contract C {
        function swap(T t, address a, bytes calldata d) external payable { t.transferFrom(msg.sender, a, 1);
          if (msg.value > 0) a.call{value: msg.value}(d); // finding high
          else a.call(d); }
      }`,
    ));

  test('a record that was cleared before the payment is settled', () => {
    const claim = (name, before, after, severity) => `contract ${name} { mapping(uint => uint) owed; uint count;
      function claim(uint[] calldata ids) external { uint sum;
        for (uint i; i < ids.length; i++) { sum += owed[ids[i]]; ${before} }
        msg.sender.call{value: sum}(""); // finding ${severity}
        for (uint i; i < ids.length; i++) ${after} } }`;
    check(
      'reentrancy',
      `${claim('A', 'owed[ids[i]] = 0;', 'owed[i] += 1;', 'low')}\n${claim('B', '', 'owed[ids[i]] = 0;', 'high')}`,
    );
  });
});

describe('checks made elsewhere', () => {
  test('assembly may check a quorum of signatures', () =>
    check(
      'controlled-delegatecall',
      `contract C { uint quorum; mapping(address => bool) members;
        function counted(address a, address[] calldata users) external { for (uint i; i < quorum; i++) require(members[users[i]]); a.delegatecall(""); } // finding high
        function signed(address a, address[] calldata users) external {
          for (uint i; i < quorum; i++) { address signer;
            assembly { pop(staticcall(gas(), 1, 0, 0x80, 0x40, 0x20)) signer := mload(sub(0x60, returndatasize())) }
            require(members[users[i]] && users[i] == signer); }
          a.delegatecall(""); }
      }`,
    ));

  test('an office that can only be given up is worth little', () =>
    check(
      'unprotected-authority',
      `contract C { address owner = msg.sender;
        function take() external { owner = msg.sender; } // finding low
        function renounce() external { require(msg.sender == owner); owner = address(0); }
      }`,
    ));

  test('coming back is high only if the payment belongs to the stale record', () => {
    const paying = (
      name,
      payee,
      severity,
    ) => `contract ${name} { mapping(uint => bool) paid; mapping(uint => address) holders; address last;
      function join(uint id) external { holders[id] = msg.sender; last = msg.sender; }
      function pay(uint id) external { require(!paid[id]); ${payee}.call{value: 1 ether}(""); paid[id] = true; } } // finding ${severity}`;
    check('reentrancy', `${paying('A', 'holders[id]', 'high')}\n${paying('B', 'last', 'medium')}`);
  });

  test('a tally that limits a payment is at stake', () =>
    check(
      'reentrancy',
      `contract C { struct Holder { bool exempt; uint strikes; } mapping(address => Holder) holders;
        function pay() external { require(holders[msg.sender].strikes == 0); msg.sender.call{value: 1}(""); holders[msg.sender].strikes++; } // finding high
      }`,
    ));
});

describe('protocols', () => {
  test('a wrap gains nothing where only the product is used, and signed sums are checked by cases', () =>
    check(
      'integer-overflow',
      `pragma solidity ^0.6.0; contract C { mapping(address => uint) held; uint cap;
        function scaled(uint n) external { uint units = n * 1e18; require(units < cap); held[msg.sender] = units; } // finding low
        function priced(uint n) external payable { require(msg.value == n * 1e18); held[msg.sender] = n; } // finding high
        function signed(int y) external { uint x = held[msg.sender]; uint z = x + uint(y);
          require(y >= 0 || z <= x); require(y <= 0 || z >= x); held[msg.sender] = z; }
      }`,
    ));

  test('a bidder must be able to refuse', () => {
    const auction = (name, guard, severity) => `contract ${name} { address payable leader; uint best;
      function bid() external payable { ${guard} require(msg.value > best);
        leader.transfer(best); // finding ${severity}
        leader = payable(msg.sender); best = msg.value; } }`;
    check(
      'blocking-recipient',
      `${auction('A', 'require(msg.sender == tx.origin);', 'low')}\n${auction('B', '', 'high')}`,
    );
  });

  test('the hash of a record is no secret', () =>
    check(
      'revealed-secret',
      `contract C { struct Relay { uint id; uint time; } bytes32 lock;
        function settle(Relay calldata r) external { require(keccak256(abi.encode(r)) == lock); payable(msg.sender).transfer(1); } // finding low
        function open(uint a, uint b) external { require(keccak256(abi.encode(a, b)) == lock); payable(msg.sender).transfer(1); } // finding high
      }`,
    ));

  test('checkpoints and passes are not replayed', () =>
    check(
      'signature-replay',
      `contract C { bytes32 checkpoint; address signer; uint count;
        function advance(uint old, uint next, uint8 v, bytes32 r) external { require(next > old); require(keccak256(abi.encode(old)) == checkpoint);
          require(ecrecover(keccak256(abi.encode(block.chainid, this, next)), v, r, r) == signer);
          checkpoint = keccak256(abi.encode(next)); payable(msg.sender).transfer(next); }
        function pass(uint end, uint8 v, bytes32 r) external { require(block.timestamp < end);
          require(ecrecover(keccak256(abi.encode(block.chainid, this, msg.sender, end)), v, r, r) == signer); count++; }
        function cheque(uint end, uint n, uint8 v, bytes32 r) external { require(block.timestamp < end);
          require(ecrecover(keccak256(abi.encode(block.chainid, this, msg.sender, end, n)), v, r, r) == signer); // finding high
          payable(msg.sender).transfer(n); }
      }`,
    ));

  test('a draw is high for a sum, not for an item or a fee', () =>
    check(
      'weak-randomness',
      `${TOKEN} contract C { T t; T items; address treasury;
        function item() external { items.safeTransferFrom(address(this), msg.sender, block.prevrandao % 9); } // finding medium
        function fee() external { t.transferFrom(msg.sender, address(this), 9); t.transfer(treasury, block.prevrandao % 8); } // finding medium
        function sweep() external payable { require(block.prevrandao % 6 < 5); payable(treasury).transfer(address(this).balance); } // finding medium
        function both() external { uint n = block.prevrandao % 7; // finding high
          items.safeTransferFrom(address(this), msg.sender, n); t.transfer(msg.sender, n); }
      }`,
    ));

  test('paying into the pool that was asked is trading with it', () =>
    check(
      'spot-price',
      `${TOKEN} interface P { function getReserves() external view returns (uint, uint, uint); }
      contract C { T t; P pool;
        function trade(uint n) external { (uint a, uint b, ) = pool.getReserves(); t.transfer(address(pool), n * a / b); }
        function pay(uint n) external { (uint a, uint b, ) = pool.getReserves(); t.transfer(msg.sender, n * a / b); } // finding medium
      }`,
    ));

  test('a gift that is swept away first upsets no exact check', () =>
    check(
      'strict-balance-equality',
      `${TOKEN} contract C { T t;
        function all() external { t.transfer(msg.sender, t.balanceOf(address(this))); require(t.balanceOf(address(this)) == 0); }
        function some() external { t.transfer(msg.sender, 5); require(t.balanceOf(address(this)) == 0); } // finding medium
      }`,
    ));

  test('the unlimited trades of one function are one finding', () =>
    check(
      'unprotected-swap',
      `interface R { function swapExactETHForTokens(uint, address[] calldata, address, uint) external payable; }
      contract C { R r; address[] p;
        function buy() external payable { r.swapExactETHForTokens{value: 1}(0, p, msg.sender, block.timestamp); // finding medium
          r.swapExactETHForTokens{value: 2}(0, p, msg.sender, block.timestamp); }
      }`,
    ));
});
