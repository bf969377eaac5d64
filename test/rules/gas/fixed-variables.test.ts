import { describe, expect, test } from 'vitest';
import { constantCandidate } from '../../../src/rules/gas/layout/constant-candidate.ts';
import { immutableCandidate } from '../../../src/rules/gas/layout/immutable-candidate.ts';
import { expectFindings, findingsOf } from '../../support/program.ts';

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
        constructor(string memory t) { cap = bytes(t).length; title = t; set(); }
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
    ).toEqual([0, 2, 3]);
  });
});
