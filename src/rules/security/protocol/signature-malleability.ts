import { recoveriesOf } from '../../../analysis/signature-checks.ts';
import type { Term } from '../../../analysis/term.ts';
import { payoutsIn } from '../../../analysis/transfers.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Half the order of secp256k1. Each signature has a twin whose `s` lies on the other side of it. */
const HALF_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n;

const isHalfOrder = (term: Term) => term.equals(HALF_ORDER) || term.equals(HALF_ORDER + 1n);

/** The inputs of a term, without those that only reach it through a recovered signer. */
function inputsOf(term: Term): Set<Term> {
  const found = new Set([term]);
  for (const part of found) if (!part.is('ecrecover')) for (const operand of part.operands) found.add(operand);
  return found;
}

export const signatureMalleability: Rule = {
  id: 'signature-malleability',
  class: 'signature',
  severity: 'high',
  title: 'Signature used as its own identity',
  explanation:
    'From any ECDSA signature anyone can compute a second one for the same message and signer, and `ecrecover` accepts both. A contract that remembers used signatures, and not used messages, lets each be used twice.',
  remedy: 'Record the digest or a nonce instead of the signature, and reject an `s` in the upper half of its range.',
  swc: [117],
  cwe: [347],
  owasp: ['SC01'],
  replaces: ['aderyn:ecrecover', 'forge:ecrecover'],
  bad: `pragma solidity ^0.8.20;
contract Vouchers {
    address immutable issuer = msg.sender;
    mapping(bytes32 => bool) used;
    function redeem(uint256 id, uint8 v, bytes32 r, bytes32 s) external {
        require(ecrecover(keccak256(abi.encode(msg.sender, id)), v, r, s) == issuer);
        bytes32 key = keccak256(abi.encode(v, r, s));
        require(!used[key]);
        used[key] = true; // finding high
        payable(msg.sender).transfer(1 ether);
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Vouchers {
    address immutable issuer = msg.sender;
    mapping(bytes32 => bool) used;
    function redeem(uint256 id, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = keccak256(abi.encode(msg.sender, id));
        require(ecrecover(digest, v, r, s) == issuer);
        require(!used[digest]);
        used[digest] = true;
        payable(msg.sender).transfer(1 ether);
    }
}`,
  scope: 'contract',
  needs: Does.RecoverSigner | Does.Write,
  check(contract, report) {
    for (const { trace, event, digest, signature } of recoveriesOf(contract)) {
      const s = signature.at(-1);
      if (event.kind !== 'operation' || !s) continue;
      if (trace.conditions.some(({ term }) => term.parts('data').some(isHalfOrder))) continue;
      const signed = new Set(digest.parts());
      const carriers = s.parts().filter((part) => part.kind === 'parameter' && !signed.has(part));
      const tested = new Set(trace.reads.filter(({ value }) => trace.tests(value)).map(({ place }) => place));
      const marks = trace.writes.filter(({ place }) => tested.has(place) && place.keys().length > 0);
      const bySignature = marks.find(({ place }) => {
        const inputs = inputsOf(place);
        return carriers.some((carrier) => inputs.has(carrier) && (carrier.type.kind !== 'struct' || inputs.has(s)));
      });
      const hasNonce = trace.writes.some(({ cell }) =>
        [...signed].some((part) => part.kind === 'load' && part.cell === cell),
      );
      if (
        !bySignature ||
        hasNonce ||
        marks.some((mark) => mark.cell !== bySignature.cell && mark.value.kind === 'constant')
      )
        continue;
      report({
        at: locateUse(contract, bySignature),
        message: `${bySignature.cell.name} marks the signature as used, but anyone can turn it into a second valid one for the same message.`,
        severity: payoutsIn(trace).length > 0 && trace.exposure === 'entry' ? 'high' : 'medium',
        steps: [
          ...pathTo(contract, trace, bySignature),
          stepAt(contract, event, 'both forms of the signature are accepted'),
        ],
      });
    }
  },
};
