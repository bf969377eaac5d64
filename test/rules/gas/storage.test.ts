import { describe, expect, test } from 'vitest';
import { accumulatedState } from '../../../src/rules/gas/storage/accumulated-state.ts';
import { compoundAssignment } from '../../../src/rules/gas/storage/compound-assignment.ts';
import { earlyRead } from '../../../src/rules/gas/storage/early-read.ts';
import { hubFunction } from '../../../src/rules/gas/storage/hub-function.ts';
import { memoryCopy } from '../../../src/rules/gas/storage/memory-copy.ts';
import { overwrittenStore } from '../../../src/rules/gas/storage/overwritten-store.ts';
import { readBack } from '../../../src/rules/gas/storage/read-back.ts';
import { repeatedLookup } from '../../../src/rules/gas/storage/repeated-lookup.ts';
import { repeatedQuery } from '../../../src/rules/gas/storage/repeated-query.ts';
import { repeatedRead } from '../../../src/rules/gas/storage/repeated-read.ts';
import { senderForStored } from '../../../src/rules/gas/storage/sender-for-stored.ts';
import { zeroInitialValue } from '../../../src/rules/gas/storage/zero-initial-value.ts';
import { zeroLock } from '../../../src/rules/gas/storage/zero-lock.ts';
import { expectFindings } from '../../support/program.ts';
import { expectRewrite, observationsOf, refusalsOf } from './support.ts';

const VIA_IR = { optimizer: { enabled: true, runs: 200 }, viaIR: true };

const contract = (members) => `interface T { function run() external; function look() external view returns (uint); }
contract C {
    struct S { uint a; uint b; uint c; }
    event E(uint value);
    uint x; uint y; uint8 small; address owner; T other = T(address(1)); uint[] list;
    mapping(address => uint) m; mapping(uint => S) s; S[] all;
    function set(uint n, address a) external { x = n; m[a] = n; s[n].a = n; owner = a; }
    ${members}
}`;

const inFunction = (code, more = '') =>
  contract(`function f(address a, address b, uint n) external returns (uint r) { ${code} } ${more}`);

describe('repeated reads', () => {
  test('are kept in a local', () => {
    expectRewrite(
      repeatedRead,
      contract(`function spend(address from, uint n) external {
        // The account must have enough.
        «¦uint256 held = heldOf(from);
        »require(«heldOf(from)¦held» >= n);
        m[from] «-= n + 1¦= held - (n + 1)»;
    }
    function heldOf(address account) public view virtual returns (uint) { return m[account]; }
    function known() external returns (uint) { uint before = x; y += 1; return before + «x¦before»; }
    function step() external { «¦uint8 currentSmall = small; »require(«small¦currentSmall» < 9); «small++¦small = currentSmall + 1»; }
    function fixedOne() external { «¦T currentOther = other; »«other¦currentOther».run(); «other¦currentOther».run(); }
    function ahead(bool c) external returns (uint r) { «¦uint256 currentX = x; »if (c) r = «x¦currentX»; r += «x¦currentX»; }
    function query() external view returns (uint) { «¦uint256 currentX = x; »require(«x¦currentX» > 0); other.look(); return «x¦currentX»; }
    function branch(bool c) external returns (uint) { «¦uint256 currentY = y; »require(«y¦currentY» > 0); if (c) { y = 0; return 0; } return «y¦currentY»; }`),
    );
  });

  test.each([
    ['another key may be the same', 'require(m[a] > 0); m[b] = 1; r = m[a];'],
    ['the key changes', 'require(m[a] > 0); a = b; r = m[a];'],
    [
      'a pointer may aim at it',
      'require(s[n].a > 0); clear(all[0]); r = s[n].a;',
      'function clear(S storage p) private { p.a = 0; }',
    ],
    ['a pointer is aimed elsewhere', 'S storage p = all[0]; p = s[1]; require(s[n].a > 0); p.a = 0; r = s[n].a;'],
    ['its struct is deleted', 'require(s[n].a > 0); delete s[1]; r = s[n].a;'],
    ['its array shrinks', 'require(list.length > 0); list.pop(); r = list.length;'],
    ['a call may come back', 'require(x > 0); T(a).run(); r = x;'],
    ['a caught call may come back', 'require(x > 0); try T(a).run() {} catch {} r = x;'],
    ['assembly stores', 'require(x > 0); assembly { sstore(n, 1) } r = x;'],
    [
      'assembly aims a pointer',
      'require(x > 0); at(n).b = 1; r = x;',
      'function at(uint k) private pure returns (S storage p) { assembly { p.slot := k } }',
    ],
    [
      'a function pointer runs',
      'require(x > 0); function() internal g = h; g(); r = x;',
      'function h() internal { x = 1; }',
    ],
    [
      "a callee's modifier writes",
      'require(x > 0); h(); r = x;',
      'modifier w() { _; x = 1; } function h() internal w {}',
    ],
    ['a later iteration sees a write', 'require(x > 0); for (uint i; i < n; i++) { if (i > 1) r += x; x = i; }'],
    [
      'a branch that breaks writes',
      'require(x > 0); while (n > 0) { if (n > 1) { x = 0; if (n > 2) break; return 0; } } r = x;',
    ],
    ['another operand writes', 'r = x + h() + x;', 'function h() internal returns (uint) { return ++x; }'],
    ['the first may be skipped', 'require(n == 0 || x > 0); if (n > 1) r = x;'],
    ['the sure one comes after an exit', 'if (n == 0) r = x; if (n == 1) return 0; r += x;'],
    ['the skipped one may revert', 'if (n == 0) r = list[n]; require(n < 9); r += list[n];'],
    ['its key is declared in the branch', 'if (n == 0) { address a = b; r = m[a]; } r += m[a];'],
    ['an earlier operand may revert first', 'r = list[n] + 1 / n; emit E(1); r = list[n];'],
    ['the optimizer merges them', 'r = x ^ x;'],
    ['a local hides the variable', 'require(x > 0); { uint x = n; r = x; }'],
  ])('are left when %s', (_, code, more) => expectRewrite(repeatedRead, inFunction(code, more)));

  test("are left when an heir's override writes, or may", () => {
    const base =
      'contract A { uint x; function f() external returns (uint) { require(x > 0); hook(); return x; } function hook() internal virtual {} }';
    expect(observationsOf(repeatedRead, base)).toHaveLength(1);
    expectRewrite(repeatedRead, `${base} contract B is A { function hook() internal override { x = 1; } }`);
    expectRewrite(repeatedRead, `abstract ${base}`);
  });

  test('are left across a call when deployment does not set them, as in a facet', () => {
    expectRewrite(repeatedRead, inFunction('require(y > 0); T(a).run(); r = y;'));
  });

  test('are left across a view call before 0.5, which is not static', () => {
    const source = (version) => `pragma solidity ${version}; contract C { uint x; function look() public view {}
      function f(C c) public returns (uint) { require(x > 0); c.look(); return x; } function g() public { x = 1; } }`;
    expect(['0.4.24', '0.5.17'].map((version) => observationsOf(repeatedRead, source(version)).length)).toEqual([0, 1]);
  });

  test('are left across a stray pointer before 0.5', () => {
    expectRewrite(
      repeatedRead,
      'pragma solidity 0.4.24; contract C { struct S { uint a; } uint x; function f() public returns (uint) { S p; require(x > 0); p.a = 0; return x; } }',
    );
  });

  test('are not reported where via-IR merges them', () => {
    expect(observationsOf(repeatedRead, inFunction('require(x > 0); r = x;'), VIA_IR)).toEqual([]);
  });

  test('get no local on a full stack', () => {
    const locals = Array.from({ length: 10 }, (_, index) => `uint v${index};`).join(' ');
    expect(refusalsOf(repeatedRead, inFunction(`${locals} require(x > 0); r = x;`))).toEqual([
      expect.stringMatching(/stack/),
    ]);
  });
});

describe('repeated lookups', () => {
  test('share a pointer, whatever happens to the fields', () => {
    expectRewrite(
      repeatedLookup,
      `contract C { struct Pool { uint a; uint b; } Pool[] pools;
        function f(uint i) external { «¦Pool storage pool = pools[i]; »«pools[i]¦pool».a += 1; «pools[i]¦pool».b = 2; }
        function g(uint i) external { Pool storage p = pools[i]; p.a += 1; «pools[i]¦p».b = 2; } }`,
    );
  });

  test.each([
    ['the array shrinks', 'all[n].a += 1; all.pop(); all[n].b = 1;'],
    ['the key changes', 's[x].a += 1; x++; s[x].b = 1;'],
    ['the bounds check would come before another', 'all[n].a = 1 / n; all[n].b = 1;'],
  ])('are left when %s', (_, code) => expectRewrite(repeatedLookup, inFunction(code)));
});

describe('a stored value', () => {
  test('is used instead of being read back', () => {
    expectRewrite(
      readBack,
      contract(`function plain(uint n) external { x = n; emit E(1); emit E(«x¦n»); }
    function sum(uint n) external returns (uint) {
        «x += n¦uint256 newX = x + n;
        x = newX»;
        y += 1;
        return «x¦newX»;
    }
    function count() external { «x++¦uint256 newX = ++x»; y += 1; emit E(«x¦newX»); }
    function widened(uint8 n) external { «x = n¦uint256 newX = n; x = newX»; y += 1; y = «x¦newX» * 200; }
    function changed(uint n) external { «x = n¦uint256 newX = n; x = newX»; n += 1; emit E(«x¦newX»); }`),
    );
  });

  test.each([
    ['the optimizer knows it', 'x = n; r = x;'],
    ['another key may be the same', 'm[a] = n; m[b] += 1; r = m[a];'],
    ['the store moves its own key', 'list[list[0]] = n; y += 1; r = list[list[0]];'],
    ['the store is in a branch', 'if (n > 0) { x = n; } y += 1; r = x;'],
    ['the operand changes it', 'x += h(); y += 1; r = x;', 'function h() internal returns (uint) { return ++x; }'],
  ])('is read back when %s', (_, code, more) => expectRewrite(readBack, inFunction(code, more)));

  test('is dropped when it is overwritten', () => {
    expectRewrite(overwrittenStore, inFunction('«m[a] = 1; ¦»require(n > 0); m[a] = n;'));
  });

  test.each([
    ['it is read', 'x = 1; x = x + n;'],
    ['it is read under another key', 'm[a] = 1; r = m[b]; m[a] = 2;'],
    ['a query can see it', 'x = 1; other.look(); x = 2;'],
    ['a payee can see it', 'x = 1; payable(a).transfer(1); x = 2;'],
    ['the function may return', 'x = 1; if (n > 0) return 0; x = 2;'],
    ['a callee may stop', 'x = 1; h(); x = 2;', 'function h() internal pure { assembly { stop() } }'],
    ['the key changes', 'm[a] = 1; a = b; m[a] = 2;'],
    ['its value may revert', 'x = n - 1; x = 2;'],
    ['the second is in a branch', 'x = 1; if (n > 0) { x = 2; }'],
  ])('is kept when %s', (_, code, more) => expectRewrite(overwrittenStore, inFunction(code, more)));
});

describe('a stored address', () => {
  const owned = (members) =>
    contract(`function sender() internal view virtual returns (address) { return msg.sender; }
    function check() internal view { if (sender() != owner) revert(); }
    modifier onlyOwner() { check(); _; }
    ${members}`);

  test('is the sender behind a check', () => {
    expectRewrite(senderForStored, owned('function f() external onlyOwner { m[«owner¦msg.sender»] = 1; }'));
    expectRewrite(senderForStored, inFunction('require(n > 0 && owner == msg.sender); m[«owner¦msg.sender»] = 1;'));
  });

  test.each([
    ['it has been changed', 'function f(address a) external onlyOwner { owner = a; m[owner] = 1; }'],
    ['a call may have changed it', 'function f() external onlyOwner { other.run(); m[owner] = 1; }'],
    [
      'a modifier changes it',
      'modifier w() { owner = address(0); _; } function f() external onlyOwner w { m[owner] = 1; }',
    ],
    [
      'the body runs twice',
      'modifier w() { _; _; } function f() external onlyOwner w { m[owner] = 1; owner = address(0); }',
    ],
    ['the check comes afterwards', 'modifier w() { _; check(); } function f() external w { m[owner] = 1; }'],
    ['the check has a way round', 'function f(bool c) external { require(c || owner == msg.sender); m[owner] = 1; }'],
    [
      'the helper may return first',
      'function h() internal view { if (x > 0) return; check(); } function f() external { h(); m[owner] = 1; }',
    ],
    [
      'an heir has another sender',
      'function f() external onlyOwner { m[owner] = 1; } } contract D is C { function sender() internal view override returns (address) { return tx.origin; }',
    ],
  ])('is read when %s', (_, members) => expectRewrite(senderForStored, owned(members)));
});

describe('an early read', () => {
  test('moves to where it is needed', () => {
    expectRewrite(
      earlyRead,
      contract(`function f(bool c) external { «uint v = x; ¦»if (c) { y = 1; «¦uint v = x; »emit E(v); } }
    function g(bool c) external { «uint v = x; ¦»if (c) return; «¦uint v = x; »emit E(v); }
    function h(bool c) external { «uint v = x; ¦»if (c && «v¦x» > 0) { «¦uint v = x; »emit E(v); } }`),
    );
  });

  test.each([
    ['it changes first', 'uint v = x; if (n > 0) { x = 1; r = v; }'],
    ['it may revert', 'uint v = list[0]; if (n > 0) { r = v; }'],
    ['a loop would repeat it', 'uint v = x; for (uint i; i < n; i++) { r += v; }'],
    ['every run uses it', 'uint v = x; require(n > 0); r = v;'],
    ['its name means something else there', 'uint v = x; if (n > 0) { uint x = 1; r = v + x; }'],
    ['assembly uses it', 'uint v = x; assembly { r := v } if (n > 0) { r += v; }'],
  ])('stays when %s', (_, code) => expectRewrite(earlyRead, inFunction(code)));
});

describe('a copy in memory', () => {
  test('becomes a pointer', () => {
    expectRewrite(
      memoryCopy,
      contract(`function f(uint n) external returns (uint) { S «memory¦storage» p = s[n]; s[n].b = 1; return p.a; }
    function g(uint n) external { S «memory¦storage» p = s[n]; p.a += 1; «s[n] = p; ¦»emit E(p.a); }
    function h() external view returns (uint) { uint[] «memory¦storage» copy = list; return copy[copy.length - 1]; }`),
    );
  });

  test.each([
    ['the field changes in storage', 'S memory p = s[n]; s[1].a = 1; r = p.a;'],
    ['a call may change it', 'S memory p = s[n]; other.run(); r = p.a;'],
    ['its element is popped', 'S memory p = all[n]; all.pop(); r = p.a;'],
    ['the copy is written', 'S memory p = s[n]; p.a = 1; r = p.a;'],
    [
      'the copy is passed on',
      'S memory p = s[n]; r = h(p);',
      'function h(S memory p) private pure returns (uint) { return p.a; }',
    ],
    ['it is written back only sometimes', 'S memory p = s[n]; p.a = 1; if (n > 1) return 0; s[n] = p;'],
    ['it is written back elsewhere', 'S memory p = s[n]; p.a = 1; n++; s[n] = p;'],
    ['storage is looked at before it is written back', 'S memory p = s[n]; p.a = 1; r = s[n].a; s[n] = p;'],
    [
      'it is written back while an earlier copy is in use',
      'S memory q = s[1]; S memory p = s[n]; p.a = 1; r = q.a; s[n] = p; q.a = 2;',
    ],
    ['a loop goes through it', 'uint[] memory copy = list; for (uint i; i < copy.length; i++) r += copy[i];'],
  ])('stays when %s', (_, code, more) => expect(observationsOf(memoryCopy, inFunction(code, more))).toEqual([]));
});

test('an entry is updated in place, unless its operand interferes', () => {
  expectRewrite(
    compoundAssignment,
    inFunction(
      'm[a] «= m[a] -¦-=» (n - 1); m[a] = m[a] - n - 1; x = x + n; m[a] = m[a] + h(a); list[n] = list[n] + 1 / n; list[n++] = list[n++] + 1;',
      'function h(address a) internal returns (uint) { return ++m[a]; }',
    ),
  );
});

test('a zero initial value goes, unless it undoes an earlier write', () => {
  expectRewrite(
    zeroInitialValue,
    `contract A { enum K { No, Yes } uint a« = 0¦»; bool b« = false¦»; address c« = address(0)¦»; string d« = ""¦»; K e« = K.No¦»;
      K f = K.Yes; uint constant G = 0; uint immutable h = 0; uint i = early(); uint j = 0;
      function early() private returns (uint) { return j = 5; } }
    contract B { constructor() { hook(); } function hook() internal virtual {} }
    contract D is B { uint k = 0; function hook() internal override { k = 1; } }`,
  );
});

describe('patterns across functions', () => {
  test('a flag that shares its slot, or is transient, is no costly lock', () => {
    const source = (variables) => `contract C { ${variables}
      function f(address a) external { busy = true; a.call(""); busy = false; } }`;
    expectFindings(zeroLock, source('bool busy; // finding'));
    expectFindings(zeroLock, source('address owner; bool busy;'));
    expectFindings(zeroLock, source('bool transient busy;'));
  });

  test('a query is repeated only with no action in between', () => {
    expectFindings(
      repeatedQuery,
      contract(`function f() external { x = other.look(); h(); }
      function h() private { y = other.look(); } // finding
      function g() external { x = other.look(); other.run(); y = other.look(); }
      function k(bool c) external { if (c) x = other.look(); else y = other.look(); }`),
    );
  });

  test('helpers that share nothing make no hub', () => {
    expectFindings(hubFunction, hubFunction.bad.replaceAll(' * rate', '').replace('// finding', ''));
  });

  test('a sum that a call can see, or that is taken back, is not accumulated', () => {
    expectFindings(
      accumulatedState,
      contract(`function add(uint n) private { x += n; } function take(uint n) private { x -= n; }
      function f(uint n) external { add(n); other.run(); add(n); }
      function g(uint n) external { add(n); take(n); }
      function h(uint n) external { if (n > 1) add(n); else add(2); }`),
    );
  });
});
