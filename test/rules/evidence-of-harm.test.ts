import { describe, test } from 'vitest';
import { RULES } from '../../src/rules/index.ts';
import { expectFindings } from '../support/program.ts';

const TOKEN = `interface T { function transfer(address, uint) external; function transferFrom(address, address, uint) external;
  function safeTransferFrom(address, address, uint) external; function balanceOf(address) external view returns (uint);
  function price() external view returns (uint); function note(address) external; }`;
const LEDGER = `mapping(address => uint) balances;
  function balanceOf(address a) external view returns (uint) { return balances[a]; }`;
const OWNED = 'address owner = msg.sender; modifier onlyOwner() { require(msg.sender == owner); _; }';
const CODE_SLOT = '0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc';

const check = (id, source) =>
  expectFindings(
    RULES.find((rule) => rule.id === id),
    `${source}\n${TOKEN}`,
  );

describe('a high finding needs evidence of harm', () => {
  test('an upgrade to approved code is open to all', () =>
    check(
      'unprotected-upgrade',
      `contract C { ${OWNED} address approved;
        function approve(address a) external onlyOwner { approved = a; }
        function finish(address a) external { require(a == approved); assembly { sstore(${CODE_SLOT}, a) } } // finding low
        function force(address a) external { require(a != approved); assembly { sstore(${CODE_SLOT}, a) } } // finding high
      }`,
    ));

  test('a delegate is agreed only if the stored hash covers it', () =>
    check(
      'controlled-delegatecall',
      `contract C { bytes32 passed; constructor(bytes32 h) { passed = h; }
        function run(address a, bytes memory d) external { require(keccak256(abi.encode(a, d)) == passed); a.delegatecall(d); } // finding low
        function loose(address a, bytes memory d) external { require(keccak256(d) == passed); a.delegatecall(d); } // finding high
      }`,
    ));

  test('a payable step hands back leftovers, and a named token needs deposits', () =>
    check(
      'unprotected-withdrawal',
      `contract Router { mapping(address => uint) paid;
        function pay() external payable { paid[msg.sender] += msg.value; }
        function refund() external payable { payable(msg.sender).transfer(address(this).balance); } // finding low
        function drain() external { payable(msg.sender).transfer(address(this).balance); } // finding high
      }
      contract Helper { ${OWNED} T coin;
        function sweep(uint n) external onlyOwner { coin.transfer(owner, n); }
        function take(T t, uint n) external { t.transfer(msg.sender, n); } // finding medium
      }
      contract Vault { mapping(address => uint) held; T coin;
        function put(uint n) external { coin.transferFrom(msg.sender, address(this), n); held[msg.sender] += n; }
        function take(T t, uint n) external { t.transfer(msg.sender, n); } // finding high
      }`,
    ));

  test('a trusted contract must have a part in moving funds', () =>
    check(
      'unprotected-setting',
      `contract C { T shown; T used; T coin;
        function show(T t) external { shown = t; } // finding medium
        function use(T t) external { used = t; } // finding high
        function quote() external view returns (uint) { return shown.price(); }
        function buy() external payable { require(msg.value >= used.price()); }
      }`,
    ));

  test('an office matters less in a lens, or while a list is open for enrolment', () =>
    check(
      'unprotected-authority',
      `contract Lens { ${OWNED} T feed;
        function claim() external { owner = msg.sender; } // finding medium
        function point(T t) external onlyOwner { feed = t; }
        function read() external view returns (uint) { return feed.price(); }
      }
      contract Club { mapping(address => bool) members; bool shut; constructor() { members[msg.sender] = true; }
        function join(address a) external { require(!shut); members[a] = true; } // finding medium
        function lock(bool b) external { require(members[msg.sender]); shut = b; }
      }
      contract Paused { mapping(address => bool) members; bool shut; uint n; constructor() { members[msg.sender] = true; }
        function join(address a) external { require(!shut); members[a] = true; } // finding high
        function work() external { require(!shut); n++; }
        function lock(bool b) external { require(members[msg.sender]); shut = b; }
      }`,
    ));

  test('a contract that only destroys itself loses nothing', () =>
    check(
      'unprotected-selfdestruct',
      `contract Fuse { function blow() external { selfdestruct(payable(address(0))); } } // finding low
      contract Logic { uint public n; function blow() external { selfdestruct(payable(address(0))); } // finding high
        function count() external { n++; } }`,
    ));

  test('play money has no administrator', () =>
    check(
      'unprotected-mint',
      `contract Play { ${LEDGER} function burn(address a, uint n) external { balances[a] -= n; }
        function mint(address a, uint n) external { balances[a] += n; } } // finding low
      contract Issued { ${LEDGER} address owner = msg.sender; uint fee; function setFee(uint n) external { require(msg.sender == owner); fee = n; }
        function burn(address a, uint n) external { balances[a] -= n; }
        function mint(address a, uint n) external { balances[a] += n; } } // finding high`,
    ));

  test("a recipient's fee and a charge for gas are no theft", () =>
    check(
      'unauthorized-debit',
      `contract C { ${LEDGER} uint rate; mapping(address => mapping(address => uint)) allowed;
        function approve(address a, uint n) external { allowed[msg.sender][a] = n; }
        function transferFrom(address a, address b, uint n) external { allowed[a][msg.sender] -= n; balances[a] -= n;
          balances[b] -= n * rate; } // finding low
        function relay(address a, uint price) external { balances[a] -= gasleft() * price; } // finding low
        function fine(address a, uint n) external { balances[a] -= n * rate; } // finding high
      }`,
    ));

  test('a hook that returns to its caller serves any token', () =>
    check(
      'unauthenticated-callback',
      `abstract contract Pool { T coin; mapping(address => uint) held;
        function put(uint n) external { coin.transferFrom(msg.sender, address(this), n); held[msg.sender] += n; } }
      contract Wrapper is Pool { function onERC721Received(address, address a, uint id, bytes calldata) external {
        T(msg.sender).safeTransferFrom(address(this), address(coin), id); coin.transfer(a, 1); } } // finding low
      contract Buyer is Pool { function onERC721Received(address, address a, uint, bytes calldata) external {
        coin.transfer(a, 1); } } // finding high`,
    ));

  test('a stored order must name the recipient', () =>
    check(
      'arbitrary-transfer-from',
      `contract C { T coin; mapping(address => mapping(address => uint)) due; mapping(address => uint) total; uint runs;
        function order(address b, uint n) external { due[msg.sender][b] = n; total[msg.sender] = n; }
        function run(address a, address b) external { coin.transferFrom(a, b, due[a][b]); } // finding low
        function steal(address a, address b) external { coin.transferFrom(a, b, total[a]); } // finding high
      }`,
    ));

  test("the hash of a payee's own settings is no secret", () =>
    check(
      'revealed-secret',
      `contract C { mapping(address => bytes32) hashes; T coin;
        function collect(address a, bytes memory s) external { require(keccak256(s) == hashes[a]); coin.transfer(a, 1); }
        function claim(address a, bytes memory s) external { require(keccak256(s) == hashes[a]); coin.transfer(msg.sender, 1); } // finding high
      }`,
    ));

  test('a permit is no idle check, even if declared as a view', () =>
    check(
      'ineffective-guard',
      `interface P { function permit(address, uint) external view returns (bool); function may(address, uint) external view returns (bool); }
      contract C { P p; uint n;
        function signed(uint v) external { p.permit(msg.sender, v); n = v; }
        function asked(uint v) external { p.may(msg.sender, v); n = v; } // finding high
      }`,
    ));

  test('a wrap that passes a check must lead to something', () =>
    expectFindings(
      RULES.find((rule) => rule.id === 'integer-overflow'),
      `pragma solidity ^0.6.0;
      contract C { uint sold; bool seen; mapping(address => uint) bought;
        function set(uint n) external { sold = n; }
        function ask(uint n) external { require(sold + n <= 100); seen = true; } // finding medium
        function buy(uint n) external { require(sold + n <= 100); bought[msg.sender] = n; } // finding high
      }`,
    ));

  test('coming back must be shown to pay more', () =>
    check(
      'reentrancy',
      `contract Refund { mapping(address => bool) due; function add() external payable { due[msg.sender] = true; }
        function take() external { require(due[msg.sender]);
          msg.sender.call{value: address(this).balance}(""); due[msg.sender] = false; } } // finding medium
      contract Bonus { mapping(address => bool) due; function add() external payable { due[msg.sender] = true; }
        function take() external { require(due[msg.sender]);
          msg.sender.call{value: 1 ether}(""); due[msg.sender] = false; } } // finding high
      contract Side { mapping(address => uint) points; uint prize; constructor(uint p) { prize = p; } function add() external payable { points[msg.sender] += msg.value; }
        function play(uint n) external { require(points[msg.sender] >= n);
          msg.sender.call{value: prize}(""); unchecked { points[msg.sender] -= n; } } } // finding medium`,
    ));
});
