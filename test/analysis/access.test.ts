import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Program } from '../../src/analysis/program.ts';
import { loadRecordSources } from '../../src/project/record.ts';
import { createSemantics } from '../../src/semantics/semantics.ts';
import { programOf } from '../support/program.ts';

const OZ = '@openzeppelin/contracts';

function withImports(path, text, sources = {}) {
  sources[path] = text;
  for (const [, target] of text.matchAll(/^\s*import [^"]*"(.+?)";/gm)) {
    const name = target.startsWith('.') ? posix.join(posix.dirname(path), target) : target;
    if (!sources[name]) withImports(name, readFileSync(`node_modules/${name}`, 'utf8'), sources);
  }
  return sources;
}

/** Who can reach the write to `x` in each entry point of `C`. Each function's name starts with the expected answer. */
function expectReach(source) {
  const sources = loadRecordSources({ sources: withImports('Test.sol', source) });
  expect(sources.problems).toEqual([]);
  const { entries, access } = new Program(createSemantics(sources)).contracts.find(
    ({ definition }) => definition.name === 'C',
  );
  const found = entries.flatMap((trace) => {
    const write = trace.writes.find(({ cell }) => cell.name === 'x');
    if (!write) return [];
    return [
      [trace.name, access.isOpen(trace, write) && access.isOneTime(trace, write) ? 'once' : access.reach(trace, write)],
    ];
  });
  const names = [...source.matchAll(/function (((?:anyone|holder|privileged|once|unknown))\w*)/g)];
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(names.map(([, name, reach]) => [name, reach])));
}

describe('published libraries', () => {
  test.each([
    [`${OZ}/access/Ownable2Step.sol`, 'Ownable2Step', 'onlyOwner', 'privileged'],
    [`${OZ}/access/AccessControl.sol`, 'AccessControl', 'onlyRole(keccak256("A"))', 'privileged'],
    [`${OZ}/access/extensions/AccessControlEnumerable.sol`, 'AccessControlEnumerable', 'onlyRole(0)', 'privileged'],
    [
      `${OZ}/access/extensions/AccessControlDefaultAdminRules.sol`,
      'AccessControlDefaultAdminRules',
      'onlyRole(0)',
      'privileged',
    ],
    [`${OZ}/access/manager/AccessManaged.sol`, 'AccessManaged', 'restricted', 'privileged'],
    [`${OZ}/governance/TimelockController.sol`, 'TimelockController', 'onlyRole(PROPOSER_ROLE)', 'privileged'],
    [`${OZ}/proxy/utils/Initializable.sol`, 'Initializable', 'initializer', 'once'],
    [`${OZ}/proxy/utils/Initializable.sol`, 'Initializable', 'reinitializer(2)', 'once'],
    [`${OZ}/utils/Pausable.sol`, 'Pausable', 'whenNotPaused', 'anyone'],
    [`${OZ}/utils/ReentrancyGuard.sol`, 'ReentrancyGuard', 'nonReentrant', 'anyone'],
    [`${OZ}/utils/ReentrancyGuardTransient.sol`, 'ReentrancyGuardTransient', 'nonReentrant', 'anyone'],
    ['solady/src/auth/Ownable.sol', 'Ownable', 'onlyOwner', 'privileged'],
    ['solady/src/auth/OwnableRoles.sol', 'OwnableRoles', 'onlyRoles(_ROLE_1)', 'privileged'],
    ['solady/src/auth/OwnableRoles.sol', 'OwnableRoles', 'onlyOwnerOrRoles(_ROLE_1)', 'privileged'],
    ['solady/src/utils/Initializable.sol', 'Initializable', 'initializer', 'once'],
    ['solady/src/utils/ReentrancyGuard.sol', 'ReentrancyGuard', 'nonReentrant', 'anyone'],
  ])('%s: %s with %s is %s', (path, base, modifier, reach) => {
    expectReach(`import "${path}";
      contract C is ${base} { uint x; function ${reach}() external ${modifier} { x = 1; } function anyoneElse() external { x = 2; } }`);
  });

  test('a trusted forwarder names the sender', () => {
    expectReach(`import "${OZ}/metatx/ERC2771Context.sol";
      contract C is ERC2771Context { uint x; address owner; function privileged() external { require(_msgSender() == owner); x = 1; } }`);
  });

  test('signatures, proofs and sets', () => {
    expectReach(`import "${OZ}/utils/cryptography/ECDSA.sol";
      import "${OZ}/utils/cryptography/MerkleProof.sol";
      import "${OZ}/utils/cryptography/SignatureChecker.sol";
      import "${OZ}/utils/structs/EnumerableSet.sol";
      contract C {
        using EnumerableSet for EnumerableSet.AddressSet;
        uint x; address signer; bytes32 root; EnumerableSet.AddressSet admins; EnumerableSet.AddressSet users;
        function resign() external { admins.remove(msg.sender); }
        function join() external { users.add(msg.sender); }
        function privilegedSet() external { require(admins.contains(msg.sender)); x = 1; }
        function holderSet() external { require(users.contains(msg.sender)); x = 1; }
        function privilegedSigned(bytes32 h, bytes memory s) external { require(ECDSA.recover(h, s) == signer); x = 1; }
        function privilegedChecked(bytes32 h, bytes memory s) external { require(SignatureChecker.isValidSignatureNow(signer, h, s)); x = 1; }
        function holderSigned(address a, bytes32 h, bytes memory s) external { require(ECDSA.recover(h, s) == a); x = 1; }
        function holderChecked(address a, bytes32 h, bytes memory s) external { require(SignatureChecker.isValidSignatureNow(a, h, s)); x = 1; }
        function holderProof(bytes32[] memory p) external { require(MerkleProof.verify(p, root, keccak256(abi.encode(msg.sender)))); x = 1; }
      }`);
  });

  test("Solady's signatures and proofs", () => {
    expectReach(`import "solady/src/utils/ECDSA.sol";
      import "solady/src/utils/MerkleProofLib.sol";
      contract C {
        uint x; address signer; bytes32 root;
        function privileged(bytes32 h, bytes memory s) external { require(ECDSA.recover(h, s) == signer); x = 1; }
        function holder(bytes32[] calldata p) external { require(MerkleProofLib.verifyCalldata(p, root, keccak256(abi.encode(msg.sender)))); x = 1; }
      }`);
  });

  test('the owner of a token is a holder', () => {
    expectReach(`import "${OZ}/token/ERC721/ERC721.sol";
      contract C is ERC721 {
        uint x; IERC721 other;
        function holderHere(uint id) external { require(ownerOf(id) == msg.sender); x = 1; }
        function holderThere(uint id) external { require(other.ownerOf(id) == msg.sender); x = 1; }
      }`);
  });
});

describe('hand-written guards', () => {
  test('an authority contract, as in DSAuth', () => {
    expectReach(`interface A { function canCall(address, address, bytes4) external view returns (bool); }
      contract C {
        uint x; address owner; A authority;
        function allows(address who) internal view returns (bool) {
          if (who == address(this)) return true;
          else if (who == owner) return true;
          else if (address(authority) == address(0)) return false;
          else return authority.canCall(who, address(this), msg.sig);
        }
        function privileged() external { require(allows(msg.sender)); x = 1; }
        function holder(A chosen) external { require(chosen.canCall(msg.sender, address(this), msg.sig)); x = 1; }
      }`);
  });

  test('a registry is asked, whatever its functions are called', () => {
    expectReach(`interface R { function isMinter(address) external view returns (bool); function getBool(bytes32) external view returns (bool); function transferFrom(address, address, uint) external returns (bool); }
      contract C {
        uint x; R registry;
        function privilegedMinter() external { require(registry.isMinter(msg.sender)); x = 1; }
        function privilegedHashed() external { require(registry.getBool(keccak256(abi.encode("admin", msg.sender)))); x = 1; }
        function anyonePays() external { require(registry.transferFrom(msg.sender, address(this), 1)); x = 1; }
      }`);
  });

  test('a role that could be given to all is a privilege, and a switch is not', () => {
    expectReach(`contract C {
        uint x; bool live; mapping(address => mapping(bytes4 => bool)) may;
        function privileged() external { require(may[address(0)][msg.sig] || may[msg.sender][msg.sig]); x = 1; }
        function anyone() external { require(live || may[msg.sender][msg.sig]); x = 1; }
      }`);
  });

  test('roles that expire, and calls that only the chain can make', () => {
    expectReach(`contract C {
        uint x; mapping(address => uint) granted; mapping(address => uint) bought;
        function buy() external payable { bought[msg.sender] = block.timestamp + msg.value; }
        function privilegedUntil() external { require(granted[msg.sender] > block.timestamp); x = 1; }
        function holderUntil() external { require(bought[msg.sender] > block.timestamp); x = 1; }
        function anyoneAfter() external { require(granted[msg.sender] < block.timestamp); x = 1; }
        function privilegedChain() external { require(msg.sender == address(0)); x = 1; }
      }`);
  });

  test('diamond storage and hashed keys', () => {
    expectReach(`contract C {
        uint x; mapping(bytes32 => bool) flags;
        struct S { address owner; address last; }
        function s() internal pure returns (S storage r) { bytes32 p = keccak256("s"); assembly { r.slot := p } }
        function visit() external { s().last = msg.sender; }
        function privileged() external { require(msg.sender == s().owner); x = 1; }
        function holder() external { require(msg.sender == s().last); x = 1; }
        function privilegedHashed() external { require(flags[keccak256(abi.encode("admin", msg.sender))]); x = 1; }
      }`);
  });

  test('lists of owners and of signatures', () => {
    expectReach(`contract C {
        uint x; address[] owners; mapping(address => bool) signers; uint threshold;
        function listed() internal view returns (bool) { for (uint i; i < owners.length; i++) if (owners[i] == msg.sender) return true; return false; }
        function privilegedSearch() external { require(listed()); x = 1; }
        function privilegedFlag() external { bool ok; for (uint i; i < owners.length; i++) if (owners[i] == msg.sender) ok = true; require(ok); x = 1; }
        function privilegedBreak() external { bool ok; for (uint i; i < owners.length; i++) if (owners[i] == msg.sender) { ok = true; break; } require(ok); x = 1; }
        function anyoneAfterSearch() external { for (uint i; i < owners.length; i++) if (owners[i] == msg.sender) threshold++; x = 1; }
        function privilegedEach(bytes32 h, bytes32[] memory r) external { for (uint i; i < threshold; i++) require(signers[ecrecover(h, 27, r[i], r[i])]); x = 1; }
        function privilegedNamed(bytes32 h, bytes32[] memory r, address[] memory by) external { for (uint i; i < threshold; i++) { require(signers[by[i]]); require(ecrecover(h, 27, r[i], r[i]) == by[i]); } x = 1; }
        function privilegedCount(bytes32 h, bytes32[] memory r) external { uint n; for (uint i; i < r.length; i++) if (signers[ecrecover(h, 27, r[i], r[i])]) n++; require(n >= threshold); x = 1; }
      }`);
  });

  test('a successor is as trusted as whoever names it', () => {
    expectReach(`contract C {
        uint x; address owner; address next; address king; address claimant;
        function name(address a) external { require(msg.sender == owner); next = a; }
        function claim() external { claimant = msg.sender; }
        function install() external { owner = next; king = claimant; }
        function privileged() external { require(msg.sender == owner); x = 1; }
        function holder() external { require(msg.sender == king); x = 1; }
      }`);
  });

  test('initializers of OpenZeppelin 3 and 4, and by hand', () => {
    expectReach(`contract C {
        uint x; bool done; bool busy; uint8 version; bool running; address owner; bool open;
        function size() internal view returns (uint n) { address self = address(this); assembly { n := extcodesize(self) } }
        modifier v3() { require(busy || size() == 0 || !done); bool top = !busy; if (top) { busy = true; done = true; } _; if (top) busy = false; }
        modifier v4() { bool top = !running; require((top && version < 1) || (!(address(this).code.length > 0) && version == 1)); version = 1; if (top) running = true; _; if (top) running = false; }
        modifier v43() { require(busy ? size() == 0 : !done); bool top = !busy; if (top) { busy = true; done = true; } _; if (top) busy = false; }
        function once3() external v3 { x = 1; }
        function once4() external v4 { x = 1; }
        function once43() external v43 { x = 1; }
        function onceUnset(address a) external { require(owner == address(0)); owner = a; x = 1; }
        function anyoneOpens() external { require(!open); open = true; x = 1; }
        function onceThenOwner() external { if (owner == address(0)) owner = msg.sender; else require(msg.sender == owner); x = 1; }
        function privilegedDuring() external { require(running); x = 1; }
        function close() external { open = false; }
      }`);
  });
});

test('an authority that is found by walking from contract to contract rests on where the walk starts', () => {
  const [contract] = programOf(`interface Node { function parent() external view returns (Node); }
    contract C { Node first; uint x;
      function f() external {
        Node node = first;
        for (uint i; i < 3; i++) node = node.parent();
        require(msg.sender == address(node));
        x = 1;
      } }`).contracts;
  const [guard] = contract.access.guardsOf(contract.entries[0]);
  expect(new Set(guard.cells.map(({ name }) => name))).toEqual(new Set(['first']));
  expect(contract.taint.isChosen(guard.authority)).toBe(false);
});

test('the caller is known through a difference, a shift or a fixed offset', () =>
  expectReach(`pragma solidity ^0.8.20;
    contract C {
      address owner = msg.sender; uint x;
      function privilegedXor() external { assembly { if xor(caller(), sload(owner.slot)) { revert(0, 0) } } x = 1; }
      function privilegedSub() external { assembly { if shl(96, sub(sload(owner.slot), caller())) { revert(0, 0) } } x = 1; }
      function privilegedShift() external { assembly { if iszero(eq(shl(96, caller()), shl(96, sload(owner.slot)))) { revert(0, 0) } } x = 1; }
      function privilegedAlias() external { unchecked { require(address(uint160(msg.sender) - 0x1111) == owner); } x = 1; }
      function anyoneElse() external { assembly { if iszero(xor(caller(), sload(owner.slot))) { revert(0, 0) } } x = 1; }
      function anyoneEven() external { require(uint160(msg.sender) % 2 == 0); x = 1; }
    }`));

test("a passkey's signature is a privilege if the key is a stored one", () =>
  expectReach(`pragma solidity ^0.8.20;
    import {P256} from "solady/src/utils/P256.sol";
    contract C {
      bytes32[2] key; uint x;
      constructor(bytes32[2] memory given) { key = given; }
      function verify(bytes memory input) private view {
        (bool done, bytes memory answer) = address(0x100).staticcall(input);
        require(done && abi.decode(answer, (uint)) == 1);
      }
      function privileged(uint to, bytes32 r, bytes32 s) external { verify(abi.encode(keccak256(abi.encode(to)), r, s, key[0], key[1])); x = to; }
      function privilegedLibrary(uint to, bytes32 r, bytes32 s) external { require(P256.verifySignature(keccak256(abi.encode(to)), r, s, key[0], key[1])); x = to; }
      function holder(uint to, bytes32 r, bytes32 s, bytes32 a, bytes32 b) external { verify(abi.encode(keccak256(abi.encode(to)), r, s, a, b)); x = to; }
    }`));

test('a role may be a name, a number or a field, here or in another contract', () =>
  expectReach(`pragma solidity ^0.8.20;
    interface Registry {
      struct User { bool admin; uint points; }
      function roleOf(address) external view returns (uint8);
      function user(address) external view returns (User memory);
    }
    contract C {
      Registry immutable registry = Registry(msg.sender); mapping(address => string) roles; uint x;
      constructor() { roles[msg.sender] = "admin"; }
      function privilegedName() external { require(keccak256("admin") == keccak256(bytes(roles[msg.sender]))); x = 1; }
      function privilegedNumber() external { require(registry.roleOf(msg.sender) == 2); x = 1; }
      function privilegedField() external { require(registry.user(msg.sender).admin); x = 1; }
      function holder() external { require(registry.user(msg.sender).points > 2); x = 1; }
    }`));
