import { describe, expect, test } from 'vitest';
import { offersFor } from '../../../src/optimize/candidates.ts';
import { Draft } from '../../../src/optimize/draft.ts';
import { GAS_RULES } from '../../../src/rules/gas/index.ts';
import { programFrom } from '../../optimize/support.ts';
import { observationsOf, rewritten } from './support.ts';

const ruleOf = (id) => GAS_RULES.find((rule) => rule.id === id);
const offersOf = (id, source) =>
  observationsOf(ruleOf(id), source).filter(({ rewrite }) => typeof rewrite?.() === 'object').length;

const contract = (code, more = '', version = '^0.8.20') => `pragma solidity ${version};
contract C {
    struct S { uint a; uint b; uint c; }
    uint x; uint y; address owner; uint[] list; bytes data; mapping(uint => S) s; mapping(uint => uint) m;
    function set(uint n) public { x = n; y = n; list.push(n); owner = msg.sender; s[n].a = n; m[n] = n; }
    function f(uint n, uint k, address to) public returns (uint r) {
        ${code}
    }
    ${more}
}`;
const old = (code, more) => contract(code, more, '^0.4.24');

/** The rule, the danger, and a program with `«harmless¦dangerous»` in it. Only the first may be rewritten. */
const DANGERS = [
  [
    'constant-candidate',
    'a modifier that may skip the constructor',
    'contract C { uint public fee; modifier w(bool b) { if (b) _; } constructor(bool b) «¦w(b)» { fee = 5; } }',
  ],
  [
    'constant-candidate',
    'a pointer aimed at its slot',
    'contract C { uint public a = 1; struct S { uint v; } function f(uint n) external { S storage p; assembly { p.slot := «0xabcdef0123456789¦0» } p.v = n; } }',
  ],
  [
    'constant-candidate',
    'a stray pointer',
    'pragma solidity ^0.4.24; contract C { uint public a = 1; struct S { uint v; } function f(uint n) public { S «memory¦» p; p.v = n; } }',
  ],
  [
    'costly-operand-first',
    'call data that may be malformed',
    contract(
      '',
      'function g(address[] calldata a) external view returns (bool) { return x > 0 && keccak256(abi.encode(a«.length¦»)) != 0; }',
    ),
  ],
  ['overwritten-store', 'a length that clears elements', old('«x = 0; x = n¦list.length = 0; list.length = n»;')],
  ['storage-write-in-loop', 'the same in a loop', old('for (uint i; i < n; i++) { «x = i¦list.length = k - i»; }')],
  [
    'costly-operand-first',
    'a loop that only the first operand keeps finite',
    contract(
      'if (x > 0 && g(n)) r = 1;',
      'function g(uint v) private pure returns (bool) { «¦while (v & 1 == 0) v >>= 1;» return v > 1; }',
    ),
  ],
  [
    'stored-address-is-sender',
    "a library's function of the same name",
    `library L {
      function admin() internal view returns (address a) { a = tx.origin; }
      function check() internal view { require(msg.sender == admin()); }
    }
    ${contract('«check¦L.check»(); to = admin();', 'function admin() internal view returns (address a) { a = owner; } function check() internal view { require(msg.sender == admin()); }')}`,
  ],
  [
    'arithmetic-wrapper',
    'a message behind a second function',
    contract(
      'r = mul(n, k);',
      `function mul(uint a, uint b) private pure returns (uint) { return mul(a, b, "big"); }
      function mul(uint a, uint b, string memory why) private pure returns (uint) {
        if (a == 0) return 0;
        «¦unchecked» { uint c = a * b; require(c / a == b, why); return c; }
      }`,
    ),
  ],
  [
    'double-overflow-check',
    'a catch that tells a panic from a message',
    contract(
      'try this.g(n) {} «¦catch Panic(uint) { r = 1; }» catch {}',
      `function g(uint n) external { x = sub(x, n); }
      function sub(uint a, uint b) private pure returns (uint) { require(b <= a, "low"); return a - b; }`,
    ),
  ],
  [
    'revert-string',
    'a catch that uses the bytes',
    contract(
      'try this.g() {} catch «{}¦(bytes memory why) { data = why; }»',
      'function g() external pure { revert("no"); }',
    ),
  ],
  [
    'memory-parameter',
    'a compiler that encodes fixed arrays wrongly',
    contract(
      '',
      'event E(bytes b, uint[2] p); function g(uint[2] memory p) external { x = 1; emit E(data, p); }',
      '«0.8.16¦0.8.15»',
    ),
  ],
  ['needless-overflow-check', 'assembly that assigns', contract('require(n >= k); «¦assembly { n := 0 }» r = n - k;')],
  ['needless-overflow-check', 'a tuple that assigns', contract('require(n >= k); «¦(r, (n)) = (1, 0);» r = n - k;')],
  [
    'needless-overflow-check',
    'a later iteration',
    contract('require(n >= k); do { r = n - k; «¦n = r;» } while (r > 9);'),
  ],
  [
    'repeated-storage-read',
    'a push to bytes',
    contract('require(data.length > 0); «¦data.push(0x01);» r = data.length;'),
  ],
  [
    'repeated-storage-read',
    'a pointer from a choice',
    contract('require(s[n].a > 0); «¦(n > k ? s[n] : s[k]).a = 1;» r = s[n].a;'),
  ],
  [
    'repeated-storage-read',
    'a push through parentheses',
    contract('require(list.length > 0); «¦(list).push(1);» r = list.length;'),
  ],
  ['repeated-storage-read', 'a name through its contract', contract('require(x > 0); «¦C.x = 1;» r = x;')],
  ['repeated-storage-read', 'a call with options', contract('require(x > 0); «¦to.call{value: 1}("");» r = x;')],
  ['repeated-storage-read', 'a call in the old form', old('require(x > 0); «¦to.call.value(1).gas(n)();» r = x;')],
  ['repeated-storage-read', 'a typed call in the old form', old('require(x > 0); «¦C(to).set.gas(n)(1);» r = x;')],
  [
    'repeated-storage-read',
    'a fallback that writes',
    contract('require(z > 0); to.call(""); r = z;', 'uint z = 1; fallback() external { «¦z = 2;» }'),
  ],
  [
    'repeated-storage-read',
    'a receive that writes',
    contract('require(z > 0); to.call(""); r = z;', 'uint z = 1; receive() external payable { «¦z = 2;» }'),
  ],
  [
    'repeated-storage-read',
    'a function without a visibility',
    old('require(z > 0); to.call(); r = z;', 'uint z = 1; function g() { «¦z = 2;» }'),
  ],
  [
    'repeated-storage-read',
    'a pointer to a function',
    contract('require(x > 0); «¦function(uint) p = set; p(1);» r = x;'),
  ],
  ['repeated-storage-read', 'a deleted struct', contract('require(s[n].a > 0); «¦delete s[k];» r = s[n].a;')],
  [
    'storage-write-in-loop',
    'an end of the call',
    old('for (uint i; i < n; i++) { x += i; «¦if (i > k) suicide(to);» }'),
  ],
];

describe('a rewrite is not offered', () => {
  test.each(DANGERS)('by %s despite %s', (id, _, marked) => {
    const side = (which) => marked.replace(/«([^¦»]*)¦([^»]*)»/g, which);
    expect([offersOf(id, side('$1')) > 0, offersOf(id, side('$2'))]).toEqual([true, 0]);
  });

  test('where a comment would be lost', () => {
    const draft = Draft.of(programFrom(contract('require(m[n] > 0); r = m[/* the payer */ n];')));
    const { candidates, refusals } = offersFor(draft, [ruleOf('repeated-storage-read')]);
    expect([candidates, refusals.map(({ reason }) => reason)]).toEqual([[], ['a comment would be lost']]);
  });
});

describe('the store after a loop', () => {
  test.each([
    ['for (uint i; i < n; i++) { x += k; }', 'if (n > 0) x = newX;'],
    ['for (uint i; i < 3; i++) { x += k; }', 'x = newX;'],
    ['y = 1; for (uint i; i < n; i++) { x += k; }', 'x = newX;'],
    ['for (uint i = k; i < n; i++) { x += k; }', 'if (x != newX) x = newX;'],
    ['for (uint i; i < n; i++) { if (i > k) x += k; }', 'if (x != newX) x = newX;'],
    ['for (uint i; i < n; i++) { x += k; n--; }', 'if (x != newX) x = newX;'],
    ['if (k > 0) y = 1; while (r < n) { x += ++r; }', 'if (x != newX) x = newX;'],
  ])('happens only in a call that stored before: %s', (code, store) => {
    const lines = rewritten(ruleOf('storage-write-in-loop'), contract(code)).split('\n');
    expect(
      lines
        .find((line) => line.includes('x = newX;'))
        .replace(/^.*\}/, '')
        .trim(),
    ).toBe(store);
  });
});
