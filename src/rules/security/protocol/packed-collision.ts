import { recoveriesOf } from '../../../analysis/signature-checks.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import { locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does, HASHES } from '../../traits.ts';

import { changesState } from './shared.ts';

/** A value whose length the caller decides. */
function isStretchable({ type, kind, sources }: Term): boolean {
  const isDynamic =
    type.kind === 'bytes' || type.kind === 'string' || (type.kind === 'array' && type.length === undefined);
  return isDynamic && kind !== 'operation' && (sources & Source.Argument) !== 0;
}

export const packedCollision: Rule = {
  id: 'packed-collision',
  class: 'other',
  severity: 'medium',
  title: 'Hash of packed values of variable length',
  explanation:
    'Packed encoding writes no lengths, so ("ab", "c") and ("a", "bc") give the same bytes and the same hash. A caller can move data from one value into its neighbour and still match a signature or a stored key.',
  remedy: 'Use `abi.encode`, or hash each value of variable length on its own first.',
  swc: [133],
  cwe: [294],
  owasp: ['SC05'],
  replaces: [
    'slither:encode-packed-collision',
    'aderyn:abi-encode-packed-hash-collision',
    'forge:encode-packed-collision',
  ],
  bad: `pragma solidity ^0.8.20;
contract Registry {
    mapping(bytes32 => address) holder;
    function register(string calldata space, string calldata name) external {
        holder[keccak256(abi.encodePacked(space, name))] = msg.sender; // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Registry {
    mapping(bytes32 => address) holder;
    function register(string calldata space, string calldata name) external {
        holder[keccak256(abi.encode(space, name))] = msg.sender;
    }
}`,
  scope: 'trace',
  needs: Does.Hash,
  check(trace, report, contract) {
    for (const event of trace.operations) {
      if (!HASHES.has(event.name)) continue;
      const { term } = event;
      // Before 0.5 a hash packs its own arguments.
      const values = term.left.is('abi.encodePacked') ? term.left.operands : term.operands;
      const pair = values
        .slice(1)
        .map((value, at) => [values[at] ?? value, value])
        .find((neighbours) => neighbours.every(isStretchable));
      if (!pair) continue;
      const isSigned = recoveriesOf(contract).some(({ digest }) => digest.contains(term));
      report({
        at: locate(contract, event),
        message: `Two neighbouring values of variable length are packed and hashed, so a caller can shift data between them and keep the same ${isSigned ? 'signature' : 'hash'}.`,
        severity: isSigned && changesState(trace) && pair.every(({ kind }) => kind === 'parameter') ? 'medium' : 'low',
        steps: pathTo(contract, trace, event),
      });
    }
  },
};
