import { isCaller } from '../../../analysis/guards.ts';
import { recoveriesOf } from '../../../analysis/signature-checks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn } from './shared.ts';

export const zeroSigner: Rule = {
  id: 'zero-signer',
  class: 'signature',
  severity: 'medium',
  title: 'Invalid signature passes as the zero address',
  explanation:
    '`ecrecover` does not revert on an invalid signature: it gives the zero address. If the expected signer can be zero too, as an argument or an unset entry of a mapping can, any bytes pass as its signature. Tokens that were burnt by sending them to that address can then be moved again.',
  remedy: 'Require that the recovered address is not zero, or use a library that reverts on an invalid signature.',
  swc: [122],
  cwe: [252, 347],
  owasp: ['SC01', 'SC05'],
  replaces: ['aderyn:ecrecover', 'forge:ecrecover'],
  bad: `pragma solidity ^0.8.20;
contract Names {
    mapping(uint256 => address) holder;
    function move(uint256 id, address to, uint8 v, bytes32 r, bytes32 s) external {
        address signer = ecrecover(keccak256(abi.encode(id, to)), v, r, s); // finding medium
        require(signer == holder[id]);
        holder[id] = to;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Names {
    mapping(uint256 => address) holder;
    function move(uint256 id, address to, uint8 v, bytes32 r, bytes32 s) external {
        address signer = ecrecover(keccak256(abi.encode(id, to)), v, r, s);
        require(signer != address(0) && signer == holder[id]);
        holder[id] = to;
    }
}`,
  scope: 'contract',
  needs: Does.RecoverSigner | Does.Change,
  check(contract, report) {
    for (const { trace, event, signer } of recoveriesOf(contract)) {
      if (event.kind !== 'operation' || event.overflow === 'assembly' || !changesState(trace)) continue;
      const isSigner = (term: Term) => term.alternatives().includes(signer);
      const zeroTested = new Set(
        trace.conditions
          .flatMap(({ term }) => comparisonsIn(term))
          .flatMap(({ name, left, right }) =>
            right.equals(0n) ? left.alternatives() : name === '<' && left.equals(0n) ? right.alternatives() : [],
          ),
      );
      if (zeroTested.has(signer)) continue;
      for (const condition of trace.conditions) {
        if (!(condition.term.sources & Source.Signer)) continue;
        const match = comparisonsIn(condition.term).find(
          ({ name, operands }) => name[0] !== '<' && operands.some(isSigner),
        );
        const expected = match?.operands.find((side) => !isSigner(side));
        if (!expected || isCaller(expected) || zeroTested.has(expected)) continue;
        const isEntry = expected.kind === 'load' && expected.keys().some((key) => key.sources & Source.Argument);
        if (!isEntry && !(expected.sources & Source.Argument)) continue;
        // Another entry under the same key may be what shows that this one is set.
        const mayExist = trace.reads.some(
          ({ place, value }) =>
            place.cell !== expected.cell && place.keys()[0] === expected.keys()[0] && trace.tests(value),
        );
        report({
          at: locateUse(contract, event),
          message: `An invalid signature recovers to the zero address, which passes when ${isEntry ? `${expected.cell?.name} is unset` : 'the caller names that address as the signer'}.`,
          severity: isEntry && !mayExist && trace.exposure === 'entry' ? 'medium' : 'low',
          steps: [
            ...pathTo(contract, trace, event),
            stepAt(contract, condition, 'the signer is compared with an address that can be zero'),
          ],
        });
      }
    }
  },
};
