import { describe, test } from 'vitest';
import { packedCollision } from '../../../src/rules/security/protocol/packed-collision.ts';
import { signatureMalleability } from '../../../src/rules/security/protocol/signature-malleability.ts';
import { signatureReplay } from '../../../src/rules/security/protocol/signature-replay.ts';
import { zeroSigner } from '../../../src/rules/security/protocol/zero-signer.ts';
import { expectFindings } from '../../support/program.ts';

describe('signature-replay', () => {
  test('knows the ways to use a signature up', () => {
    expectFindings(
      signatureReplay,
      `
contract C {
  address issuer; bytes32 domain = keccak256(abi.encode(block.chainid, this));
  mapping(uint => bool) used; mapping(address => uint) claimed; mapping(address => uint) balance;
  function signer(bytes32 data, bytes32[2] memory s) private view returns (address) {
    return ecrecover(keccak256(abi.encode(domain, data)), 27, s[0], s[1]);
  }
  function byFlag(uint id, bytes32[2] memory s) external {
    require(signer(keccak256(abi.encode(id)), s) == issuer && !used[id]);
    used[id] = true;
  }
  function byTotal(uint total, bytes32[2] memory s) external {
    require(signer(keccak256(abi.encode(msg.sender, total)), s) == issuer && claimed[msg.sender] < total);
    claimed[msg.sender] += 1;
  }
  function byLimit(uint most, bytes32[2] memory s) external {
    if (signer(keccak256(abi.encode(msg.sender, most)), s) != issuer || claimed[msg.sender] + 1 > most) revert();
    claimed[msg.sender] += 1;
  }
  function byRest(uint total, bytes32[2] memory s) external {
    require(signer(keccak256(abi.encode(msg.sender, total)), s) == issuer);
    uint rest = total - claimed[msg.sender];
    claimed[msg.sender] = total;
    payable(msg.sender).transfer(rest);
  }
  function byBalance(address from, uint amount, bytes32 r, bytes32 s) external {
    require(ecrecover(keccak256(abi.encode(domain, amount)), 27, r, s) == from); // finding medium
    require(balance[from] >= amount);
    balance[from] -= amount; balance[msg.sender] += amount;
  }
}`,
    );
  });

  test('reports a hash that the caller supplies, unless something ties it to the call', () => {
    expectFindings(
      signatureReplay,
      `
contract C {
  address issuer = msg.sender; mapping(bytes32 => bool) used; mapping(bytes32 => uint) owed;
  function loose(bytes32 hash, uint amount, bytes32 r, bytes32 s) external {
    require(ecrecover(hash, 27, r, s) == issuer && !used[hash]); // finding high
    used[hash] = true;
    payable(msg.sender).transfer(amount);
  }
  function compared(bytes32 hash, uint amount, bytes32 r, bytes32 s) external {
    require(ecrecover(hash, 27, r, s) == issuer && !used[hash] && hash == keccak256(abi.encode(msg.sender, amount)));
    used[hash] = true;
    payable(msg.sender).transfer(amount);
  }
  function recorded(bytes32 hash, bytes32 r, bytes32 s) external {
    require(ecrecover(hash, 27, r, s) == issuer);
    uint amount = owed[hash];
    owed[hash] = 0;
    payable(msg.sender).transfer(amount);
  }
}`,
    );
  });

  test('reports a missing domain, also where ECDSA is not there', () => {
    expectFindings(
      signatureReplay,
      `
pragma solidity ^0.8.20;
import "./missing.sol";
contract C {
  address issuer; mapping(uint => bool) used;
  function redeem(uint id, bytes calldata signature) external {
    require(ECDSA.recover(keccak256(abi.encode(id)), signature) == issuer); // finding low
    require(!used[id]);
    used[id] = true;
  }
}`,
    );
  });
});

describe('signature-malleability', () => {
  test('follows bytes through assembly, and passes a bound on s', () => {
    expectFindings(
      signatureMalleability,
      `
contract C {
  address issuer; mapping(bytes => bool) used;
  function split(bytes memory signature) private pure returns (bytes32 r, bytes32 s) {
    assembly { r := mload(add(signature, 32)) s := mload(add(signature, 64)) }
  }
  function loose(bytes32 digest, bytes memory signature) external {
    (bytes32 r, bytes32 s) = split(signature);
    require(ecrecover(digest, 27, r, s) == issuer && !used[signature]);
    used[signature] = true; // finding medium
  }
  function strict(bytes32 digest, bytes memory signature) external {
    (bytes32 r, bytes32 s) = split(signature);
    require(uint(s) <= 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF5D576E7357A4501DDFE92F46681B20A0);
    require(ecrecover(digest, 27, r, s) == issuer && !used[signature]);
    used[signature] = true;
  }
}`,
    );
  });
});

describe('zero-signer', () => {
  test('passes an expected signer that cannot be zero', () => {
    expectFindings(
      zeroSigner,
      `
contract C {
  address issuer; uint count;
  function named(address owner, bytes32 r) external {
    require(ecrecover(r, 27, r, r) == owner); // finding low
    count++;
  }
  function checked(address owner, bytes32 r) external { require(owner != address(0) && ecrecover(r, 27, r, r) == owner); count++; }
  function fixedSigner(bytes32 r) external { require(ecrecover(r, 27, r, r) == issuer); count++; }
}`,
    );
  });
});

describe('packed-collision', () => {
  test('needs two neighbours that the caller can stretch', () => {
    expectFindings(
      packedCollision,
      `
contract C {
  address issuer; uint count; string prefix;
  function signed(address[] calldata a, address[] calldata b, bytes32 r) external {
    require(ecrecover(keccak256(abi.encodePacked(a, b)), 27, r, r) == issuer); // finding medium
    count++;
  }
  function one(string calldata a) external view returns (bytes32) { return keccak256(abi.encodePacked(prefix, a)); }
  function joined(string calldata a, string calldata b) external pure returns (bytes memory) { return abi.encodePacked(a, b); }
}`,
    );
  });
});
