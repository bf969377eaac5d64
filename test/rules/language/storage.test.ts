import { expect, test } from 'vitest';
import { findingsOf } from '../../support/program.ts';
import { check, ruleOf } from './support.ts';

test('an unset pointer is rated by who writes what through it', () => {
  check(
    'unset-storage-pointer',
    `contract A {
      struct S { address a; uint b; }
      address owner = msg.sender; S[] all;
      function fill(S storage s) internal { s.a = msg.sender; }
      function viaHelper() public { S s; fill(s); } // finding high
      function list() public { uint[] xs; xs.push(1); } // finding high
      function guarded() public { require(msg.sender == address(1)); S s; s.b = 1; } // finding low
      function reads() public returns (uint) { S s; return s.b; } // finding low
      function sometimes(bool c) public { S s; if (c) s = all[0]; s.a = 0; } // finding low
      function later(bool c) public { S s; if (c) s = all[0]; else s = all[1]; s.b = 1; }
      function unused() public { S s; }
    }
    contract OnlyMappings {
      struct S { uint b; }
      mapping(uint => uint) m;
      function f() public { S s; s.b = 1; } // finding low
    }`,
    '^0.4.24',
  );
});

test('an unset pointer names the variables under the fields that are written', () => {
  const [{ message }] = findingsOf(
    ruleOf('unset-storage-pointer'),
    `pragma solidity ^0.4.24;
    contract A { struct S { uint a; uint128 b; } uint x; uint128 y; uint128 z; function f() public { S s; s.b = 1; } }`,
  );
  expect(message).toMatch(/overwrites `y`\.$/);
});

test('state that is never written', () => {
  check(
    'state-never-written',
    `library Set { function add(uint[] storage s) internal { s.push(1); } }
    abstract contract Base { uint extra; function optional() internal { extra = 1; } uint late; function l() external view returns (uint) { return 1 / late; } }
    contract A is Base {
      address owner; // finding medium
      mapping(address => uint) minted; // finding medium
      bool started; // finding low
      address hook; // finding low
      uint shown; // finding info
      uint[] ids; uint viaSlot; mapping(uint => uint[]) lists;
      constructor() { address owner = msg.sender; late = 2; }
      function admin() external view { require(msg.sender == owner); }
      function mint(uint n) external view { require(minted[msg.sender] + n <= 5); require(!started); }
      function notify() external { if (hook != address(0)) payable(hook).transfer(1); }
      function set() external { Set.add(ids); uint[] storage l = lists[0]; l.push(1); assembly { sstore(viaSlot.slot, 1) } }
      function get() external view returns (uint) { return shown + ids[0] / viaSlot + lists[0][0] / extra; }
    }
    contract Delegating { uint rate; function f(address a) external returns (uint) { a.delegatecall(""); return 1 / rate; } }
    contract Facet {
      struct App { uint rate; }
      App app; // finding info
      uint[] rates; // finding info
      function f() external view returns (uint) { return 1 / app.rate + 1 / rates[0]; }
    }
    abstract contract Unfinished { uint rate; function f() external view returns (uint) { return 1 / rate; } }`,
  );
});

test('locals are reported only where zero makes no sense', () => {
  check(
    'unassigned-local',
    `contract A {
      uint fee = 3;
      function divide(uint a) public returns (uint) { uint n; return a / n; } // finding medium
      function early(uint a) public returns (uint) { uint fee = a + fee; return fee; } // finding low
      function sum(uint[] xs) public returns (uint) { uint t; for (uint i; i < xs.length; i++) t += xs[i]; return t * 2; }
      function optional(bool c) public returns (uint) { uint r; if (c) r = 2; return r * 5; }
    }`,
    '^0.4.24',
  );
});

test('writes to memory copies', () => {
  check(
    'lost-copy-write',
    `contract A {
      struct U { uint debt; uint[] ids; }
      mapping(address => U) users; uint[2] pair; event E(uint v);
      function bump(uint[2] memory xs) internal pure { xs[0] = 1; }
      function bumped(uint[2] memory xs) internal pure returns (uint) { xs[0] = 1; return xs[0] + xs[1]; }
      function byValue() external { bump(pair); } // finding
      function nested(address a) external { U memory u = users[a]; u.ids[0] = 1; } // finding
      function compound(address a) external { U memory u = users[a]; u.debt += 1; emit E(u.ids.length); } // finding
      function scratch() external { emit E(bumped(pair)); }
      function helper() external { uint[2] memory xs = pair; bump(xs); pair = xs; }
      function saved(address a) external { U memory u = users[a]; u.debt = 0; users[a] = u; }
      function mirrored(address a) external { U memory u = users[a]; users[a].debt = 0; u.debt = 0; }
      function given(address a) external returns (U memory u) { u = users[a]; u.debt = 0; }
      function looped(address a) external { U memory u = users[a]; while (u.debt > 0) u.debt--; }
    }`,
  );
});

test('deletes that leave a mapping', () => {
  check(
    'delete-keeps-mapping',
    `contract A {
      struct Set { uint[] values; mapping(uint => uint) positions; }
      struct Wrapper { Set inner; }
      struct Plain { uint a; Plain[] children; }
      Wrapper wrapped; Set[] sets; Plain plain;
      function a() external { delete wrapped; } // finding medium
      function b() external { sets.pop(); } // finding medium
      function c() external { delete plain; delete wrapped.inner.positions[0]; }
      function d() external { Set storage s = sets[0]; delete s.positions[s.values[0]]; delete sets[0]; }
    }`,
  );
});

test('a gap matters only in a list that is walked and not closed up', () => {
  check(
    'delete-leaves-gap',
    `contract A {
      uint[] walked; uint[] byId;
      function sum() external view returns (uint t) { for (uint i; i < walked.length; i++) t += walked[i]; }
      function drop(uint[] storage xs, uint i) internal { delete xs[i]; } // finding
      function a(uint i) external { drop(walked, i); }
      function b(uint i) external { delete byId[i]; }
      function c() external { delete walked[walked.length - 1]; walked.pop(); }
    }`,
  );
});

test('removal while iterating', () => {
  check(
    'removal-while-iterating',
    `library Sets {
      struct Set { uint[] values; mapping(uint => uint) positions; }
      function length(Set storage s) internal view returns (uint) { return s.values.length; }
      function at(Set storage s, uint i) internal view returns (uint) { return s.values[i]; }
      function remove(Set storage s, uint v) internal { s.values[s.positions[v]] = s.values[s.values.length - 1]; s.values.pop(); }
    }
    contract A {
      using Sets for Sets.Set;
      Sets.Set set; uint[] xs;
      function clear() external { for (uint i; i < set.length(); i++) set.remove(set.at(i)); } // finding
      function cached(uint v) external { uint n = xs.length; for (uint i; i < n; i++) if (xs[i] == v) { xs[i] = xs[n - 1]; xs.pop(); } } // finding
      function search(uint v) external { for (uint i; i < xs.length; i++) if (xs[i] == v) { xs[i] = xs[xs.length - 1]; xs.pop(); } }
      function stops() external { for (uint i; i < xs.length; i++) if (xs[i] > 1) { xs.pop(); break; } }
      function stays() external { for (uint i; i < xs.length; ) if (xs[i] > 1) xs.pop(); else i++; }
      function given(uint[] calldata vs) external { for (uint i; i < vs.length; i++) set.remove(vs[i]); }
    }`,
  );
});

test('shadowed state is reported when the copies part ways', () => {
  check(
    'shadowed-state',
    `contract Base {
      address owner = msg.sender; uint supply; uint unused; uint private own;
      function give(address to) public { require(msg.sender == owner); owner = to; own = 1; }
      function burn() public { supply -= 1; }
    }
    contract A is Base {
      address owner = msg.sender; // finding medium
      uint public supply = 9; // finding low
      uint unused = 1; uint own;
      function f() public view { require(msg.sender == owner && unused == own); }
    }`,
    '^0.5.0',
  );
});

test('overwritten state', () => {
  check(
    'overwritten-state',
    `contract A {
      struct S { uint a; uint b; }
      mapping(address => uint) m; uint x; S s; event E(uint v);
      function twice(address a, uint v) external { m[a] = v; m[a] = 2; } // finding
      function keys(address a, address b) external { m[a] = 1; m[b] = 2; }
      function read(uint v) external { x = v; emit E(x); x = 2; x += 1; }
      function around(address a) external { x = 2; a.call(""); x = 1; }
      function branch(bool c) external { x = 1; if (c) x = 2; }
      function refined() external { s = S(1, 2); s.a = 3; s.b = 4; }
    }`,
  );
});

test('proxy storage collisions', () => {
  const forward = 'fallback() external { (bool ok, ) = target.delegatecall(msg.data); require(ok); }';
  check(
    'proxy-storage-collision',
    `contract Logic { address public keeper; function set(address a) external { keeper = a; } function get() external {} }
    contract Typed { address target; constructor(Logic logic) { target = address(logic); } ${forward} } // finding high
    contract Encoded {
      uint count; address immutable target = address(1);
      function run() external { count++; target.delegatecall(abi.encodeCall(Logic.set, (msg.sender))); } // finding medium
    }
    contract OtherFunction { uint count; function run(address a) external { count++; a.delegatecall(abi.encodeCall(Logic.get, ())); } }
    contract Mirrored { address _keeper; address target = address(new Logic()); function k() external view returns (address) { return _keeper; } ${forward} }
    contract Padded { uint[50] gap; address target = address(new Logic()); ${forward} }`,
  );
  check(
    'proxy-storage-collision',
    `contract Logic { uint x; function set() external { x = 1; } }
    contract Guessed { address target = msg.sender; ${forward} } // finding low
    contract Factory { uint made; function make() external { made++; new Guessed(); } }`,
  );
});
