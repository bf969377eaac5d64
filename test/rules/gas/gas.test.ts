import { describe, expect, test } from 'vitest';
import { callInLoop } from '../../../src/rules/gas/call-in-loop.ts';
import { constantCandidate } from '../../../src/rules/gas/layout/constant-candidate.ts';
import { immutableCandidate } from '../../../src/rules/gas/layout/immutable-candidate.ts';
import { readInLoop } from '../../../src/rules/gas/read-in-loop.ts';
import { writeInLoop } from '../../../src/rules/gas/write-in-loop.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';

describe('loops', () => {
  test('a write is found at any depth, with the path to it, once for all heirs', () => {
    const findings = findingsOf(
      writeInLoop,
      `library L { struct S { uint n; } function bump(S storage s) internal { s.n++; } }
      contract A { L.S s;
        modifier counted() { L.bump(s); _; }
        function step() internal counted {}
        function f(uint n) external { for (uint i; i < n; i++) step(); } }
      contract B is A {}`,
    );
    expect(findings).toMatchObject([
      {
        line: 5,
        confidence: 'likely',
        trace: [{ line: 5 }, { line: 5 }, { line: 4 }, { line: 3 }, { line: 1, message: 'writes s.n' }],
      },
    ]);
  });

  test('a new slot each time is told from the same slot', () => {
    const source = (key) =>
      `contract C { mapping(uint => uint) m; function f(uint n) external { for (uint i; i < n; i++) m[${key}] = i; } }`;
    expect(['i', 'n'].map((key) => findingsOf(writeInLoop, source(key))[0].confidence)).toEqual(['possible', 'likely']);
  });

  test('a write that ends the loop, or goes to memory or transient storage, is not repeated storage', () => {
    expectFindings(
      writeInLoop,
      `contract C { uint found; uint transient seen;
        function f(uint[] memory list) external { for (uint i; i < list.length; i++) { list[i] = 0; seen = i; if (i == 7) { found = i; break; } } }
        function g(uint n) external { assembly { for { let i := 0 } lt(i, n) { i := add(i, 1) } { sstore(found.slot, i) } } } // finding
      }`,
    );
  });

  test('a read is repeated only if the loop leaves it alone and it is storage', () => {
    expectFindings(
      readInLoop,
      `contract C { uint[] list; uint immutable step = 2; uint constant CAP = 9;
        function drain() external { while (list.length > 0) list.pop(); }
        function fixedOnes() external view returns (uint s) { for (uint i; i < CAP; i++) s += step; }
        function copy() external view returns (uint s) { uint[] memory all = list; for (uint i; i < all.length; i++) s += all[i]; }
        function sum() external view returns (uint s) { for (uint i; i < list.length; i++) s += list[i]; } // finding
      }`,
    );
  });

  test('a query is the same only while no call in the loop can change its answer', () => {
    const source = (extra) => `interface T { function left() external view returns (uint); function take() external; }
      contract C { function f(T t, uint n) external returns (uint s) { for (uint i; i < n; i++) { s += t.left(); ${extra} } } }`;
    expect(['', 't.take();'].map((extra) => findingsOf(callInLoop, source(extra))[0].confidence)).toEqual([
      'likely',
      'possible',
    ]);
  });
});

describe('variables', () => {
  test('anything that may change a variable keeps it from being constant', () => {
    expectFindings(
      constantCandidate,
      `library L { function add(bytes storage b) internal { b.push(0); } }
      contract A {
        string public name = "A"; // finding
        uint public byHeir = 1;
        uint public byDeadCode = 1;
        uint public byAssembly = 1;
        uint public byTuple = 1;
        bytes public byLibrary = "x";
        uint public started = block.timestamp;
        function f() external { if (false) byDeadCode = 2; assembly { sstore(byAssembly.slot, 2) } (byTuple, ) = (2, 3); L.add(byLibrary); }
      }
      contract B is A { function g() external { delete byHeir; } }`,
    );
  });

  test('only value types set by their own constructor can be immutable', () => {
    expectFindings(
      immutableCandidate,
      `contract A {
        address public owner = msg.sender; // finding
        uint public cap; // finding
        string public title;
        uint public byHelper;
        uint public byHeir;
        constructor(string memory t) { cap = 5; title = t; set(); }
        function set() private { byHelper = 1; }
      }
      contract B is A("") { constructor() { byHeir = 1; } }`,
    );
  });

  test('the advice is what the compiler in use accepts', () => {
    const source = (
      version,
    ) => `pragma solidity ${version}; contract A { uint public plain; uint public maybe; uint public reread;
      constructor(uint n) public { plain = n; if (n > 1) maybe = n; reread = n; require(reread > 0); } }`;
    expect(
      ['0.5.17', '0.6.12', '0.8.21'].map((version) => findingsOf(immutableCandidate, source(version)).length),
    ).toEqual([0, 1, 3]);
  });

  test('a contract that lends its storage to other code keeps its layout', () => {
    expectFindings(
      immutableCandidate,
      'contract Proxy { address target; constructor(address t) { target = t; } fallback() external { target.delegatecall(msg.data); } }',
    );
  });
});
