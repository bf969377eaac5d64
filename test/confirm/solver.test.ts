import fc from 'fast-check';
import * as AbiFunction from 'ox/AbiFunction';
import { expect, test } from 'vitest';
import { holdsAbsurdNumber } from '../../src/confirm/fairness.ts';
import { judgeAssertion } from '../../src/confirm/solver/questions.ts';
import { loadSolver } from '../../src/confirm/solver/z3.ts';
import { programOf } from '../support/program.ts';

const solver = await loadSolver();

/** What the solver says of the one `assert` in `f`. */
async function verdictOn(members, versions = '^0.8.0') {
  const contract = programOf(`pragma solidity ${versions}; contract C { ${members} }`).contracts[0];
  const trace = contract.entries.find(({ name }) => name === 'f');
  const sites = trace.conditions.filter(({ form }) => form === 'assert').map((event) => ({ contract, trace, event }));
  expect(sites.length).toBeGreaterThan(0);
  return await judgeAssertion(solver, sites);
}

test.each([
  [
    'a chain of checks',
    'function f(uint a, uint b, uint c) public { require(a < b); require(b < c); assert(a + 2 <= c); }',
  ],
  ['checked arithmetic', 'function f(uint a, uint b) public { uint c = a - b; assert(c <= a); }'],
  ['a merge of branches', 'function f(uint a) public { uint b = a > 9 ? 9 : a; assert(b < 10); }'],
  ['signed numbers', 'function f(int8 a) public { require(a < -3); assert(a < 0); }'],
  ['storage after a call', 'uint x; function f(address a) public { a.call(""); require(x > 5); assert(x > 4); }'],
  [
    'every kind of branch, beside a write',
    'uint x; modifier m(uint a) { require(a > 5 && a < 99); _; } function f(uint a) public m(a) { x = a > 7 ? 1 : 2; while (true) { if (a == 9 || x == 3) break; } for (uint i; i < a; i++) {} assert(a > 4); }',
  ],
  ['the condition of a loop', 'function f(uint n) public { for (uint i; i < n; i++) assert(n > 0); }'],
])('proves an assertion from %s', async (_, members) => {
  expect((await verdictOn(members)).kind).toBe('impossible');
});

test.each([
  [
    'two keys that may be equal',
    'mapping(address => uint) m; function f(address a, address b) public { require(m[a] > 5); m[b] = 0; assert(m[a] > 4); }',
  ],
  [
    'a stored value under a key that may be equal',
    'mapping(address => uint) m; function f(address a, address b, uint v) public { require(v > 5); m[a] = v; m[b] = 0; assert(m[a] > 4); }',
  ],
  ['a call that may come back', 'uint x; function f(address a) public { require(x > 5); a.call(""); assert(x > 4); }'],
  [
    'a later iteration',
    'uint x; function f(uint n) public { require(x > 5); for (uint i; i < n; i++) { assert(x > 4); x--; } }',
  ],
  [
    'a local that a loop changes',
    'function f(uint n) public { uint s; for (uint i; i < n; i++) s += 2; assert(s < 9); }',
  ],
  [
    'a changed element in memory',
    'function f(uint[] memory v) public { require(v[0] > 5); v[0] = 0; assert(v[0] > 4); }',
  ],
  [
    'a field that a loop changes',
    'struct S { uint x; } function f(uint a) public { require(a > 5); S memory s = S(a); for (uint i; i < 9; i++) { assert(s.x > 4); s.x = 0; } }',
  ],
  [
    'a copy made before a write',
    'struct S { uint x; } S s; function f(address a) public { S memory old = s; a.call(""); require(s.x > 5); assert(old.x > 4); }',
  ],
  [
    'recursion',
    'uint x; function g(uint n) internal { if (n == 0) { x = 0; return; } require(x > 5); g(n - 1); assert(x > 4); } function f(uint n) public { g(n); }',
  ],
  ['assembly', 'uint x; function f(uint s) public { require(x > 5); assembly { sstore(s, 0) } assert(x > 4); }'],
  [
    'a balance that a payment changes',
    'function f(address payable a) public { for (uint i; i < 2; i++) { require(address(this).balance > 5); a.transfer(5); assert(address(this).balance > 4); } }',
  ],
  ['unchecked arithmetic', 'function f(uint a, uint b) public { unchecked { assert(a - b <= a); } }'],
  ['widened bytes', 'function f(bytes4 a) public { assert(uint(bytes32(a)) < 2 ** 32); }'],
  [
    'recursion through another function',
    'function g(uint n) internal { assert(n < 9); h(n); } function h(uint n) internal { if (n < 20) g(n + 1); } function f(uint a) public { require(a < 5); g(a); }',
  ],
  [
    'a modifier that skips its function',
    'modifier m(bool c) { if (c) _; } function g(uint a, bool c) internal m(c) returns (uint) { return a; } function f(uint a, bool c) public { require(a > 5); assert(g(a, c) > 4); }',
  ],
  ['an address as widened bytes', 'function f(address a) public { assert(uint(bytes32(bytes20(a))) < 2 ** 160); }'],
  [
    'the other end of a word',
    'function f(uint a) public { require(uint32(a) > 5); assert(uint32(bytes4(bytes32(a))) > 4); }',
  ],
  [
    'bits that are shifted out',
    'function f(uint a) public { require(a > 2 ** 200); assert((a << 96) >> 96 > 2 ** 199); }',
  ],
  [
    'a balance from before a loop',
    'function f(address payable p, uint a) public { uint b = address(this).balance; require(a > 5); for (uint i; i < 2; i++) { assert((address(this).balance == b ? a : 0) > 4); p.transfer(1); } }',
  ],
  [
    'the order of two operands',
    'uint x; function r() internal returns (uint) { x = 0; return 0; } function f() public { require(x > 5); assert(x + r() > 4); }',
  ],
  [
    'a shortened array',
    'uint[] v; function f() public { require(v[0] > 5); v.length = 0; v.length = 1; assert(v[0] > 4); }',
    '^0.4.24',
  ],
  [
    'an array that may cover other variables',
    'uint x; uint[] v; function f(uint i) public { require(x > 5); v[i] = 0; assert(x > 4); }',
    '^0.4.24',
  ],
  [
    'code that a creation adds',
    'function f(address p, uint a) public { require(a > 5); uint n = p.code.length; new D(); assert((p.code.length == n ? a : 0) > 4); } } contract D {',
  ],
  [
    'a branch that only a deployment gets through',
    'function f(address p, uint a, bool c) public { require(a > 5); if (c) { uint n = p.code.length; p.call(""); require(p.code.length != n); a = 0; } assert(a > 4); }',
  ],
  ['a compiler that may not check arithmetic', 'function f(uint a, uint b) public { assert(a - b <= a); }', '>=0.6.0'],
  [
    'a view that may not be called statically',
    'uint public x; function f(C c) public { require(x > 5); c.x(); assert(x > 4); }',
    '>=0.4.24',
  ],
])('proves nothing past %s', async (_, members, versions) => {
  expect((await verdictOn(members, versions)).kind).toBe('possible');
});

const GUARDED = 'function g(uint a) internal { assert(a > 4); } function f(uint a) public { require(a > 5); g(a); }';
const DOUBLING = Array.from({ length: 14 }, (_, at) => `function d${at + 1}() internal { d${at}(); d${at}(); }`).join(
  ' ',
);

test.each([
  ['nothing', '', 'impossible'],
  ['a stored function pointer', 'function(uint) internal p = g; function h() public { p(0); }', 'unknown'],
  [
    'a trace that was cut',
    `uint x; function d0() internal { x++; } ${DOUBLING} function k(bool c) internal { if (c) g(0); } function h() public { k(false); d14(); k(true); }`,
    'unknown',
  ],
  [
    'one value packed at two widths',
    'function h(uint8 a) public { if (keccak256(abi.encodePacked(a)) != keccak256(abi.encodePacked(uint16(a)))) g(0); }',
    'unknown',
  ],
  [
    'code that a creation adds',
    'function h(address p) public { uint n = p.code.length; new D(); if (p.code.length != n) g(0); } } contract D {',
    'unknown',
  ],
  [
    'code that another contract deploys',
    'function h(address p, address d) public { uint n = p.code.length; d.call(""); if (p.code.length != n) g(0); }',
    'unknown',
  ],
  [
    'a code hash that a call changes, two calls away',
    'function k() internal { g(0); } function h(address p) public { bytes32 c = p.codehash; p.call(""); require(p.codehash != c); k(); }',
    'unknown',
  ],
  [
    'a variable that a call back changes',
    'uint x; function h(address p) public { uint n = x; p.call(""); if (x != n) g(0); }',
    'unknown',
  ],
  [
    'a key that may be equal',
    'mapping(uint => uint) m; function h(uint a, uint b) public { uint n = m[a]; m[b]++; if (m[a] != n) g(0); }',
    'unknown',
  ],
  [
    'a balance in a loop',
    'function h(address payable p) public { uint b = p.balance; for (uint i; i < 2; i++) { if (p.balance != b) g(0); p.transfer(1); } }',
    'unknown',
  ],
  [
    'nothing in a branch that a constant decides',
    'function k(bool c) internal { if (c) g(0); } function h() public { k(false); }',
    'impossible',
  ],
  [
    'nothing in a guess about other code',
    'function k() internal {} function h(address p) public { uint n = p.code.length; p.call(""); if (p.code.length != n) k(); }',
    'impossible',
  ],
])('allows for a caller hidden by %s', async (_, members, kind) => {
  expect((await verdictOn(`${GUARDED} ${members}`)).kind).toBe(kind);
});

test('finds an absurd number in an array of structs', () => {
  const signature = 'f((address,uint256)[])';
  const call = (amount) =>
    AbiFunction.encodeData(AbiFunction.from(`function ${signature}`), [[[`0x${'11'.repeat(20)}`, amount]]]);
  expect(holdsAbsurdNumber(signature, call(2n ** 128n))).toBe(true);
  expect(holdsAbsurdNumber(signature, call(2n ** 128n - 1n))).toBe(false);
});

test('gives the arguments that break an assertion', async () => {
  const { seed } = await verdictOn('function f(uint a) public { require(a > 7); assert(a / 3 != 123456789); }');
  expect([...seed.inputs.values()][0] / 3n).toBe(123456789n);
});

test('agrees with trying every pair of bytes', async () => {
  const operators = {
    '+': (a, b) => a + b,
    '-': (a, b) => a - b,
    '*': (a, b) => a * b,
    '/': (a, b) => Math.floor(a / b),
    '%': (a, b) => a % b,
  };
  const side = fc.oneof(
    fc.record({ left: fc.constant('a'), operator: fc.constantFrom('+', '-'), right: fc.constant('b') }),
    fc.record({
      left: fc.constantFrom('a', 'b'),
      operator: fc.constantFrom(...Object.keys(operators)),
      right: fc.integer({ min: 2, max: 255 }),
    }),
  );
  const text = ([one, other]) =>
    [one, other].map(({ left, operator, right }) => `(${left} ${operator} ${right})`).join(' <= ');
  const value = ({ left, operator, right }, inputs) => operators[operator](inputs[left], inputs[right] ?? right) & 255;
  const holds = ([one, other], inputs) => value(one, inputs) <= value(other, inputs);
  const comparison = fc.tuple(side, side).filter(([one, other]) => JSON.stringify(one) !== JSON.stringify(other));
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(comparison, comparison, fc.nat(40), async (given, claimed, most) => {
      let canFail = false;
      for (let a = 0; a <= most; a++)
        for (let b = 0; b < 256; b++) canFail ||= holds(given, { a, b }) && !holds(claimed, { a, b });
      const { kind } = await verdictOn(
        `function f(uint8 a, uint8 b) public { unchecked { require(a <= ${most} && ${text(given)}); assert(${text(claimed)}); } }`,
      );
      seen.add(kind);
      expect([canFail ? 'possible' : 'impossible', 'unknown']).toContain(kind);
    }),
    { seed: 7, numRuns: 12 },
  );
  expect([...seen]).toEqual(expect.arrayContaining(['possible', 'impossible']));
});

test('a question beyond the budget stays open, and the next is still answered', async () => {
  const cubes = ['a', 'b', 'c'].map((name) => `(declare-const ${name} Int)(assert (> ${name} 0))`).join('');
  expect(await solver(`${cubes}(assert (= (+ (* a a a) (* b b b)) (* c c c)))`)).toEqual({ verdict: 'unknown' });
  await expect(solver('(assert undeclared)')).rejects.toThrow(/undeclared/);
  expect(await solver('(assert false)')).toEqual({ verdict: 'impossible' });
});
