import { describe, expect, test } from 'vitest';
import { callInLoop } from '../../../src/rules/gas/loops/call-in-loop.ts';
import { readInLoop } from '../../../src/rules/gas/loops/read-in-loop.ts';
import { writeInLoop } from '../../../src/rules/gas/loops/write-in-loop.ts';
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
        function sum() external view returns (uint s) { for (uint i; i < list.length; i++) s += list[i] * list.length; } // finding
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
