import { describe, expect, test } from 'vitest';
import { arithmeticWrapper } from '../../../src/rules/gas/calls/arithmetic-wrapper.ts';
import { copiedParameter } from '../../../src/rules/gas/calls/copied-parameter.ts';
import { doubleOverflowCheck } from '../../../src/rules/gas/calls/double-overflow-check.ts';
import { inlinedModifier } from '../../../src/rules/gas/calls/inlined-modifier.ts';
import { memoryParameter } from '../../../src/rules/gas/calls/memory-parameter.ts';
import { selfCall } from '../../../src/rules/gas/calls/self-call.ts';
import { trivialWrapper } from '../../../src/rules/gas/calls/trivial-wrapper.ts';
import { expectRewrite, observationsOf } from './support.ts';

describe('SafeMath', () => {
  const source = (statements) => `library M {
    function add(uint a, uint b) internal pure returns (uint) { uint c = a + b; require(c >= a, "add"); return c; }
    function mul(uint a, uint b) internal pure returns (uint) { if (a == 0) return 0; uint c = a * b; require(c / a == b); return c; }
    function div(uint a, uint b) internal pure returns (uint) { return a / b; }
    function sub(uint a, uint b) internal pure returns (uint) { return sub(a, b, "sub"); }
    function sub(uint a, uint b, string memory why) internal pure returns (uint) { unchecked { require(b <= a, why); return a - b; } }
    function wraps(uint a, uint b) internal pure returns (uint) { unchecked { return a + b; } }
    function strict(uint a, uint b) internal pure returns (uint) { require(b < a); return a - b; }
    function floors(uint a, uint b) internal pure returns (uint) { if (a == 0) return 0; return a - b; }
    function swapped(uint a, uint b) internal pure returns (uint) { return b - a; }
}
contract A {
    using M for *;
    uint n;
    function bump() public returns (uint) { return ++n; }
    function f(uint a, uint b, uint8 small, uint[] memory list) external returns (uint r) {
        ${statements}
    }
}`;

  test('becomes operators with the same grouping and width', () => {
    expectRewrite(
      arithmeticWrapper,
      source(`r = «a.add(b).mul(a.add(1)).div(10)¦(a + b) * (a + 1) / 10»;
        r = 2 * «M.mul(a, b)¦(a * b)» + «M.add(small, 1)¦(uint256(small) + 1)»;
        r = a«
            .mul(b)
            .div(b > 1 ? b : 1)¦
            * b
            / (b > 1 ? b : 1)»;`),
    );
  });

  test('with a message of its own is a change of errors', () => {
    expectRewrite(arithmeticWrapper, source('r = a.sub(b);'));
    expectRewrite(doubleOverflowCheck, source('r = «a.sub(b.sub(1))¦a - (b - 1)»;'));
  });

  test('is a change of errors when its operands could fail in another order', () => {
    const observed = (rule) => observationsOf(rule, source('r = M.add(list[a], a / b);')).length;
    expect([arithmeticWrapper, doubleOverflowCheck].map(observed)).toEqual([0, 1]);
  });

  test.each([
    'r = a.wraps(b);',
    'r = a.strict(b);',
    'r = a.floors(b);',
    'r = a.swapped(b);',
    'r = n.add(bump());',
    'r = a.div(0);',
    'unchecked { r = a.add(b); }',
  ])('stays in `%s`', (statement) => {
    for (const rule of [arithmeticWrapper, doubleOverflowCheck]) expectRewrite(rule, source(statement));
  });

  test('stays before 0.8', () =>
    expectRewrite(doubleOverflowCheck, `pragma solidity ^0.7.0; ${source('r = a.sub(b);').replace(/unchecked/g, '')}`));
});

describe('calldata', () => {
  const source = (statements, location = 'memory', others = '') => `contract A {
    event E(uint[]); uint[] kept;
    function first(uint[] memory list) internal pure returns (uint) { return list[0] = 1; }
    function f(uint[] ${location} list) public { kept.push(); ${statements} }
    ${others}
}`;

  test.each(['kept = list; emit E(list); kept[list[0]] = list.length;', 'first(list);'])('suits `%s`', (statements) =>
    expectRewrite(memoryParameter, source(statements, '«memory¦calldata»')),
  );

  test.each([
    ['list[0] = 1;'],
    ['(list[0], kept[0]) = (1, 2);'],
    ['first(list); kept = list;'],
    ['for (uint i; i < 2; i++) first(list);'],
    ['uint[] memory same = list; same[0] = 1; kept = list;'],
    ['assembly { mstore(list, 0) }'],
    ['kept = list;', 'function g() internal { f(new uint[](1)); }'],
  ])('does not suit `%s` %s', (statements, others) =>
    expectRewrite(memoryParameter, source(statements, 'memory', others)),
  );
});

test('calldata needs every version of a virtual function to agree', () => {
  const base = (location) =>
    `contract A { string text; function f(string ${location} next) public virtual { text = next; } }`;
  expectRewrite(copiedParameter, base('«memory¦calldata»'));
  expectRewrite(
    copiedParameter,
    `${base('memory')} contract B is A { function f(string memory next) public override { next = ""; } }`,
  );
});

describe('calls to the contract itself', () => {
  const source = (statement, others = '') => `contract A {
    uint public total;
    function twice(uint n) public view virtual returns (uint) { return 2 * n; }
    function caller() public view returns (uint) { return uint160(sender()); }
    function sender() private view returns (address) { return msg.sender; }
    function f() external { ${statement} }
} ${others}`;

  test('become direct', () => expectRewrite(selfCall, source('total = «this.twice¦twice»(«this.total()¦total»);')));

  test.each([
    ['total = this.caller();'],
    ['try this.twice(1) {} catch {}'],
    ['total = this.twice{gas: 9000}(1);'],
    ['uint twice = 1; total = this.twice(twice);'],
    [
      'total = this.twice(1);',
      'contract B is A { function twice(uint) public view override returns (uint) { return caller(); } }',
    ],
  ])('stay in `%s` %s', (statement, others) => expectRewrite(selfCall, source(statement, others)));
});

describe('modifiers', () => {
  const source = (modifier, uses = 3) => `contract A {
    address owner;
    uint depth;
${modifier}
${Array.from({ length: uses }, (_, index) => `    function f${index}() external onlyOwner(1) {}`).join('\n')}
}`;

  test('hand their checks to a function', () => {
    expectRewrite(
      inlinedModifier,
      source(`    modifier onlyOwner(uint most) {
        «require(msg.sender == owner); // who
        require(depth < most);¦_checkOwner(most);»
        _;
        depth = 0;
    }«¦

    function _checkOwner(uint most) private view {
        require(msg.sender == owner); // who
        require(depth < most);
    }»`),
    );
  });

  test.each([
    'if (msg.sender != owner) return; _;',
    'uint before = depth; require(before < most); _; depth = before;',
    'require(depth < most++); _; depth = most;',
    'if (msg.sender == owner) _;',
  ])('keep `%s`', (statements) =>
    expectRewrite(inlinedModifier, source(`modifier onlyOwner(uint most) { ${statements} }`)),
  );

  test('stay when few functions have them', () =>
    expectRewrite(inlinedModifier, source('modifier onlyOwner(uint) { require(msg.sender == owner); _; }', 2)));
});

describe('trivial wrappers', () => {
  const source = (version, use, heir = '') => `pragma solidity ${version};
    contract A { address last; function who() internal view virtual returns (address) { return msg.sender; } function f() external { last = ${use}; } } ${heir}`;

  test('are inlined only where the compiler does not, and no heir differs', () => {
    expectRewrite(trivialWrapper, source('0.8.1', '«who()¦msg.sender»'));
    expectRewrite(trivialWrapper, source('0.8.2', '«who()¦msg.sender»'), {
      optimizer: { enabled: false, runs: 200 },
      viaIR: false,
    });
    expectRewrite(trivialWrapper, source('0.8.2', 'who()'));
    expectRewrite(
      trivialWrapper,
      source(
        '0.8.1',
        'who()',
        'contract B is A { function who() internal view override returns (address) { return last; } }',
      ),
    );
  });
});
