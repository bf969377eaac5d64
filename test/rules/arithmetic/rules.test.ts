import { test } from 'vitest';
import { ARITHMETIC_RULES } from '../../../src/rules/security/arithmetic/index.ts';
import { expectFindings } from '../../support/program.ts';

/** Each source has variants that are reported and near misses that are not. */
const SOURCES = {
  'lossy-cast': `interface I { function price() external view returns (int); function pull(address a, uint v) external; }
    contract C { I other; mapping(address => uint64) held; uint x; uint128 low; uint128 high;
    function deposit(uint v) external { other.pull(msg.sender, v);
      held[msg.sender] += uint64(v); } // finding medium
    function read() external { x = uint(other.price()); } // finding low
    function readChecked() external { int p = other.price(); require(p > 0); x = uint(p); }
    function before(uint v) external { require(v < 2 ** 64); held[msg.sender] += uint64(v); }
    function back(uint v) external { uint64 w = uint64(v); require(w == v); held[msg.sender] += w; }
    function unpack(uint word) external { low = uint128(word); high = uint128(word >> 128); }
    function time() external { held[msg.sender] = uint64(block.timestamp); } }`,
  'precision-loss': `import {SafeMath} from "./Missing.sol";
    library M { function over(uint a, uint b) internal pure returns (uint) { return a / b; }
      function times(uint a, uint b) internal pure returns (uint) { if (a == 0) return 0; return a * b; } }
    contract C { using M for uint; using SafeMath for uint; uint constant FEE = 3; uint x;
    function plain(uint a, uint b, uint c) external { x = a / b * c; } // finding low
    function helpers(uint a, uint b, uint c) external { x = a.over(b).times(c); } // finding low
    function missing(uint a, uint b, uint c) external { x = a.div(b).mul(c); } // finding low
    function constants(uint a) external { x = FEE / 100 * a; } // finding medium
    function periods(uint rate) external { x = (block.timestamp - x) / 1 days * rate; }
    function multiple(uint a, uint b) external { x = a / b * b; }
    function scaled(uint a, uint b, uint c) external { x = a * 1e18 / b * c; }
    function shares(uint a) external { uint fee = a * 3 / 100; x = fee * 40 / 100; } }`,
  'narrow-arithmetic': `pragma solidity ^0.4.24;
    contract C { uint8 constant DECIMALS = 18; uint x;
    function unit() external { x = 10 ** DECIMALS; } // finding medium
    function wide() external { x = 10 ** uint(DECIMALS); }
    function weeksOf(uint8 n) external { x = now + n * 1 weeks; } // finding medium
    function bounded(uint8 n) external { require(n < 20); x = now + n * 1 weeks; } }`,
  'narrow-loop-counter': `pragma solidity ^0.4.24;
    contract C { uint x;
    function inferred() external { for (var i = 0; i < 300; i++) x++; } // finding medium
    function given(uint[] a) external { for (uint8 i = 0; i < a.length; i++) x++; } // finding low
    function small() external { for (uint8 i = 0; i < 255; i++) x++; }
    function sameType(uint8 n) external { for (uint8 i = 0; i < n; i++) x++; }
    function wide(uint n) external { for (uint32 i = 0; i < n; i++) x++; } }`,
  'division-by-zero': `contract C { address owner = msg.sender; uint open; uint owned; uint x;
    function setOpen(uint v) external { open = v; }
    function setOwned(uint v) external { require(msg.sender == owner); owned = v; }
    function skips(uint v) external { if (open != 0) x = v / open; }
    function trusted(uint v) external { x = v / owned; }
    function blocked(uint v) external { x = v % open; } } // finding medium`,
  tautology: `contract C { mapping(address => uint) m; uint x;
    function self(address a) external view { require(m[a] == m[a]); } // finding medium
    function range(uint8 v) external pure { require(v < 256); } // finding low
    function down(uint n) external { for (uint i = n; i >= 0; i--) x++; } // finding low
    function ends(uint v) external pure { require(v >= 0 && v <= 5); }
    function signed(int v) external pure { require(v >= 0); }
    function copy(uint v) external pure { uint w = v; uint floor = 0; require(w == v && v >= floor); }
    function others(address a, address b) external view { require(m[a] == m[b]); } }`,
  'swapped-shift': `contract C { function f(uint v, uint8 n, uint flag) external pure returns (uint r) { assembly {
    r := shr(calldataload(0), 224) // finding
    r := shl(n, 8)
    r := shl(shl(flag, 16), 1)
    r := shr(and(v, 7), 128) } } }`,
  'mistyped-operator': `contract C { int x;
    function f(uint d, int v) external returns (uint r) {
      r = 10 ^ d; // finding
      r = 2^256 - 1; // finding
      x =- v; // finding
      x = -v;
      x=-1;
      r = d ^ 10;
      r = 0x10 ^ d;
      r = 2 ^ d; } }`,
  'enum-out-of-range': `pragma solidity ^0.4.2;
    contract C { enum E { A, B } E e; function f(uint v) { e = E(v); } }`,
};

test.each(Object.entries(SOURCES))('%s', (id, source) =>
  expectFindings(
    ARITHMETIC_RULES.find((rule) => rule.id === id),
    source,
  ),
);
