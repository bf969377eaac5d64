import type { Semantics } from '../../../semantics/model.ts';
import type { Type } from '../../../semantics/types.ts';
import type { StructDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Has } from '../../traits.ts';

/** A mapping at any depth of structs and arrays, with the struct that declares it. */
function mappingIn(semantics: Semantics, outer: Type): [StructDefinition, VariableDeclaration] | undefined {
  const types = [outer];
  const seen = new Set<StructDefinition>();
  for (const type of types) {
    if (type.kind === 'array') types.push(type.element);
    if (type.kind !== 'struct' || seen.has(type.definition)) continue;
    seen.add(type.definition);
    for (const field of type.definition.fields) {
      if (field.typeName?.kind === 'MappingTypeName') return [type.definition, field];
      types.push(semantics.typeOfVariable(field));
    }
  }
  return undefined;
}

export const deleteKeepsMapping: Rule = {
  id: 'delete-keeps-mapping',
  class: 'other',
  severity: 'medium',
  title: 'Deleting a struct leaves its mapping',
  explanation:
    '`delete` and `pop` cannot clear a mapping, so its entries come back when the place is used again. An enumerable set, which is a list with a mapping of positions, is left corrupt: it looks empty, yet still claims to hold its old members and refuses to add them.',
  remedy: 'Remove the entries one by one first, or never reuse the key: keep a counter and move on to a new one.',
  swc: [],
  cwe: [459],
  owasp: ['SC02'],
  replaces: [
    'slither:mapping-deletion',
    'aderyn:delete-nested-mapping',
    'wake:struct-mapping-deletion',
    'forge:mapping-deletion',
  ],
  bad: `pragma solidity ^0.8.20;
contract Polls {
    struct Poll { uint256 votes; mapping(address => bool) voted; }
    Poll current;

    function restart() external {
        delete current; // finding low
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Polls {
    struct Poll { uint256 votes; mapping(address => bool) voted; }
    mapping(uint256 => Poll) polls;
    uint256 current;

    function restart() external {
        current++;
    }
}`,
  scope: 'function',
  needs: Has.Removal,
  check({ instructions, unit }, report, { semantics }) {
    let entriesWritten: Set<string | undefined> | undefined;
    for (const { opcode, name, type, span } of instructions) {
      if (opcode !== 'store' || (name !== 'delete' && name !== 'pop')) continue;
      const [struct, mapping] = mappingIn(semantics, type) ?? [];
      if (!struct || !mapping) continue;
      entriesWritten ??= new Set(
        instructions.map((other) => (other.opcode === 'store' ? other.operands[0]?.operands[0]?.name : undefined)),
      );
      if (entriesWritten.has(mapping.name)) continue;
      const isSet =
        struct.fields.length === 2 && struct.fields.some((field) => field.typeName?.kind === 'ArrayTypeName');
      const at = { unit, span };
      report({
        at,
        message: `${quote(at)} leaves the entries of \`${struct.name}.${mapping.name}\`, ${isSet ? 'which then disagree with the emptied list beside it' : 'which come back if this place is used again'}.`,
        severity: isSet ? 'medium' : 'low',
      });
    }
  },
};
