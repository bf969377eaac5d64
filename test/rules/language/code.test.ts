import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { selectorOf } from '../../../src/analysis/interface.ts';
import { findingsOf } from '../../support/program.ts';
import { check, ruleOf } from './support.ts';

const TOKEN =
  'mapping(address => uint) public balanceOf; function transferFrom(address, address, uint) public returns (bool) { return true; }';

test('closed isolates are ordinary right-to-left text', () => {
  check(
    'text-direction',
    `// \u2067שלום\u2069 and \u202bשלום\u202c
    /* \u2067 open */ // finding low
    /* \u202e closed \u202c */ // finding medium`,
  );
});

test('conflicting constructors', () => {
  check(
    'constructor-conflict',
    `contract Twice { constructor() public {}
      function Twice() public {} } // finding
    contract Base { constructor(uint a) public {} }
    contract Same is Base(1) { constructor() Base( 1 ) public {} }`,
    '0.4.22',
  );
});

test('copies of one contract, and bases, do not clash', () => {
  check(
    'contract-name-clash',
    `
// File: a/A.sol
contract A { uint x; }
abstract contract B { uint x; }
// File: b/A.sol
contract A { /* again */ uint x; }
abstract contract B { uint y; }`,
  );
});

test('assembly returns that skip something', () => {
  check(
    'assembly-return',
    `contract A {
      bool locked;
      modifier lock() { locked = true; _; locked = false; }
      modifier before() { require(!locked); _; }
      function forward() internal { assembly { return(0, 0) } }
      function a() external lock { assembly { return(0, 0) } } // finding medium
      function b() external { forward(); locked = true; } // finding medium
      function c() external before { locked = true; forward(); }
      function d() external before { assembly { return(0, 0) } }
      function e(uint v) external { assembly { function half(x) -> y { if iszero(x) { return(0, 0) } y := shr(1, x) } sstore(0, half(v)) } } // finding low
    }`,
  );
});

test('msg.value counts only where no payable function leads', () => {
  check(
    'value-in-nonpayable',
    `contract A {
      uint total;
      function only() internal { total += msg.value; } // finding low
      function shared() internal { total += msg.value; }
      function refuse() internal { if (msg.value > 0) revert(); }
      function a() external { only(); }
      function b() external { shared(); }
      function c() external payable { shared(); }
      function d() external { refuse(); }
    }`,
  );
});

test('token interfaces', () => {
  check(
    'token-interface',
    `interface Loose { function transfer(address, uint) external; function transferFrom(address, address, uint) external; function balanceOf(address) external returns (uint); }
    contract Narrow { ${TOKEN} function transfer(address, uint) public returns (bool) { return true; } function totalSupply() public returns (uint96) { return 1; } }
    contract Nft { ${TOKEN} function approve(address, uint) public {} function transfer(address, uint) public {}
      function ownerOf(uint) public returns (bool) { return true; } } // finding low
    `,
  );
  check(
    'token-interface',
    `contract Old { ${TOKEN} function transfer(address, uint) public {} } // finding info`,
    '^0.4.11',
  );
});

test("selectors agree with the compiler's", () => {
  const content =
    'contract A { function DOMAIN_SEPARATOR() external {} function f(uint[2] calldata, bytes calldata) external {} }';
  const settings = { outputSelection: { '*': { '*': ['evm.methodIdentifiers'] } } };
  const solc = createRequire(import.meta.url)('solc');
  const output = JSON.parse(
    solc.compile(JSON.stringify({ language: 'Solidity', sources: { a: { content } }, settings })),
  );
  const known = Object.entries(output.contracts.a.A.evm.methodIdentifiers);
  expect(known.map(([, hex]) => hex)).toContain('3644e515');
  for (const [signature, hex] of known) expect(selectorOf(signature)).toBe(Number(`0x${hex}`));
});

test('a function that a proxy repeats on purpose is no collision', () => {
  check(
    'selector-collision',
    `contract Logic { address public owner; }
    contract Proxy { address public owner; Logic logic; fallback() external { address(logic).delegatecall(msg.data); } }`,
  );
});

test('a token function with the selector of DOMAIN_SEPARATOR', () => {
  check(
    'selector-collision',
    `contract A { ${TOKEN} function transfer(address, uint) public {}
      function fopwCDKKK() external {} } // finding`,
  );
});

test('constant conditions', () => {
  check(
    'constant-condition',
    `contract A {
      bool constant DEBUG = false;
      function f(bool c) external {
        require(c || true); // finding low
        if (c = false) return; // finding medium
        if (false) c; // finding info
        bool ok = true;
        if (ok && c == true && true) return;
        if (DEBUG) require(false);
        while (true) break;
      }
    }`,
  );
});

test('old view functions that change state', () => {
  check(
    'view-changes-state',
    `contract A {
      uint x;
      function a() public constant { assembly { sstore(0, 1) } } // finding
      function b() public constant returns (uint r) { assembly { r := sload(0) } }
      function c(uint[] memory xs) public pure { xs[0] = 1; }
    }`,
    '^0.4.24',
  );
});

test('missing returns', () => {
  check(
    'missing-return',
    `contract Base { ${TOKEN} function transfer(address to, uint v) public virtual returns (bool) { balanceOf[to] = v; return true; } }
    contract A is Base {
      uint x;
      function transfer(address to, uint v) public override returns (bool) { super.transfer(to, v); } // finding medium
      function rate() internal view returns (uint) { x * 2; } // finding low
      function price() external view returns (uint) { return rate() + 1; }
      function partly(bool c) external pure returns (bool) { if (c) return true; }
      function hook() public virtual returns (bool) {}
      function forward() internal view { assembly { return(0, 32) } }
      function answered() external view returns (uint) { forward(); }
      function filled() external pure returns (uint[1] memory r) { r[0] = 1; }
    }`,
  );
});

test('modifiers that skip the body', () => {
  check(
    'silent-modifier',
    `contract A {
      bool open;
      modifier early() { if (!open) return; _; } // finding low
      modifier quiet() { if (open) _; } // finding info
      modifier refunds() { if (open) _; else payable(msg.sender).transfer(msg.value); }
      modifier fails() { if (open) _; else fail(); }
      function fail() internal pure { revert(); }
      function a() external payable early refunds fails {}
      function b() external quiet {}
    }`,
  );
});

test('malformed signatures', () => {
  check(
    'malformed-signature',
    `library console { address constant AT = 0x000000000000000000636F6e736F6c652e6c6f67; function log() internal { abi.encodeWithSignature("log(uint)", 1); } }
    contract A {
      string constant NAMED = "pay(address to)";
      function f() external {
        abi.encodeWithSignature(NAMED, 1); // finding medium
        abi.encodeWithSignature("pay(Order)", 1); // finding medium
        abi.encodeWithSignature("pay(uint8,)", 1); // finding medium
        abi.encodeWithSelector(bytes4(keccak256("pay(uint)")), 1); // finding medium
        abi.encodeWithSignature("pay(uint8,bool)", 1); // finding low
        abi.encodeWithSignature("");
        bytes4(keccak256("some role"));
      }
    }`,
  );
});

test('any canonical signature passes, and none with a space in it', () => {
  const { type } = fc.letrec((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('address', 'bool', 'bytes', 'bytes4', 'int24', 'uint256', 'string'),
      fc.tuple(tie('type'), fc.constantFrom('[]', '[2]')).map((parts) => parts.join('')),
      fc.array(tie('type'), { minLength: 1, maxLength: 3 }).map((parts) => `(${parts})`),
    ),
  }));
  const count = (text) =>
    findingsOf(ruleOf('malformed-signature'), `function f() { abi.encodeWithSignature("${text}"); }`).length;
  fc.assert(
    fc.property(fc.array(type, { maxLength: 4 }), fc.nat(), (types, at) => {
      const text = `f(${types})`;
      const cut = at % text.length;
      expect([count(text), count(`${text.slice(0, cut)} ${text.slice(cut)}`)]).toEqual([0, 1]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('memory-safe marks', () => {
  check(
    'unsafe-memory-claim',
    `contract A { function f(bool c) external {
      /// @solidity memory-safe-assembly
      assembly { mstore(0x80, 1) } // finding low
      // @solidity memory-safe-assembly
      assembly { mstore(0, 1) } // finding info
      assembly { mstore(0x80, 1) }
      assembly ("memory-safe") { mstore(0x20, 1) if c { returndatacopy(0, 0, returndatasize()) revert(0, returndatasize()) } }
    } }`,
  );
});

test('minting is noted only for a receiver that the caller names', () => {
  check(
    'unsafe-nft-mint',
    `contract A { ${TOKEN}
      mapping(uint => address) public ownerOf; event Transfer(address from, address to, uint id);
      function create(address to) internal { ownerOf[1] = to; emit Transfer(address(0), to, 1); }
      function gift(address to) external { create(to); } // finding info
      function buy() external { create(msg.sender); }
    }`,
  );
});

const V2 = 'pragma experimental ABIEncoderV2;';

test.each(
  [
    [
      'TransientStorageClearingHelperCollision',
      '0.8.33',
      '0.8.34',
      'uint transient t; uint s; function f() public { delete t; delete s; }',
    ],
    [
      'AbiReencodingHeadOverflow',
      '0.8.15',
      '0.8.16',
      'function f(bytes calldata a, uint[2] calldata b) external { abi.encode(a, b); abi.encode(b, a); }',
    ],
    [
      'EmptyByteArrayCopy',
      '0.7.3',
      '0.7.4',
      'bytes b; function f(bytes memory v) public { b = v; b.push(); b.push(0x00); }',
    ],
    [
      'DynamicArrayCleanup',
      '0.7.2',
      '0.7.3',
      'uint8[] a; uint[] w; function f(uint8[] memory v) public { a = v; a.push(); w = v; w.push(); }',
    ],
    [
      'SignedArrayStorageCopy',
      '0.5.9',
      '0.5.10',
      'int16[2] a; function f(int16[2] memory v) public { a = [-1, -2]; a = v; }',
    ],
    [
      'StorageArrayWithMultiSlotElement',
      '0.5.9',
      '0.5.10',
      'uint[2][] a; function f() public { abi.encode(a); uint[2][] memory m = a; abi.encode(m); }',
      V2,
    ],
    [
      'ABIEncoderV2PackedStorage',
      '0.4.25',
      '0.4.26',
      'uint8[] a; uint[] b; function f() public { abi.encode(a); abi.encode(b); }',
      V2,
    ],
    ['UninitializedFunctionPointer', '0.5.7', '0.5.8', 'constructor() public { function() internal g; g(); }'],
    [
      'ExpExponentCleanup',
      '0.4.24',
      '0.4.25',
      'function f(uint8 a, uint b) public { a ** (a + 1); b ** (a + 1); a ** 2; }',
    ],
    [
      'EventStructWrongData',
      '0.4.24',
      '0.4.25',
      'struct S { uint a; } event E(S s); function f() public { emit E(S(1)); }',
    ],
    [
      'NestedArrayFunctionCallDecoder',
      '0.4.21',
      '0.4.22',
      'function g() public returns (uint[2][2]) {} function f() public { this.g(); g(); }',
    ],
    [
      'DelegateCallReturnValue',
      '0.4.14',
      '0.4.15',
      'function f(address a) { if (!a.delegatecall()) throw; a.delegatecall(); }',
    ],
    ['ECRecoverMalformedInput', '0.4.13', '0.4.14', 'function f(bytes32 h) { ecrecover(h, 1, h, h); }'],
    [
      'SkipEmptyStringLiteral',
      '0.4.11',
      '0.4.12',
      'function g(string a, string b) {} function f() { this.g("", "x"); this.g("x", ""); }',
    ],
    [
      'nested struct',
      '0.4.26',
      '0.5.0',
      'struct I { uint a; } struct O { I i; } mapping(uint => O) public m; I public i; O o;',
    ],
  ].map(([name, buggy, fixed, body, pragma = '']) => ({ name, buggy, fixed, body, pragma })),
)('compiler bug $name', ({ name, buggy, fixed, body, pragma }) => {
  const messages = (version) =>
    findingsOf(ruleOf('compiler-bug'), `pragma solidity ${version}; ${pragma} contract A { ${body} }`).map(
      ({ message }) => message,
    );
  expect(messages(buggy)).toEqual([expect.stringContaining(name)]);
  expect(messages(fixed)).toEqual([]);
  expect(messages(`>=${buggy} <=${fixed}`)).toEqual([]);
});
