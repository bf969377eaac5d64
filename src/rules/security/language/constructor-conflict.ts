import type { Location } from '../../../analysis/events.ts';
import { release } from '../../../semantics/release.ts';
import type { ContractDefinition, FunctionDefinition } from '../../../syntax/tree.ts';
import { codeAt, nameLocation, quote } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

function constructorsOf({ members }: ContractDefinition): FunctionDefinition[] {
  return members.filter(
    (member): member is FunctionDefinition => member.kind === 'FunctionDefinition' && member.form === 'constructor',
  );
}

export const constructorConflict: Rule = {
  id: 'constructor-conflict',
  class: 'other',
  severity: 'medium',
  title: 'Constructor defined or given arguments twice',
  explanation:
    'Solidity 0.4 accepts arguments for one base constructor in several places, and 0.4.22 accepts both a `constructor` and a function named after the contract. Only one of each takes effect, so the contract starts with other settings than its source suggests.',
  remedy: 'Keep one constructor, and give each base its arguments in one place.',
  swc: [118],
  cwe: [665],
  owasp: ['SC02'],
  replaces: ['slither:multiple-constructors', 'slither:reused-constructor', 'aderyn:multiple-constructors'],
  bad: `pragma solidity ^0.4.24;
contract Capped {
    uint256 public cap;
    constructor(uint256 limit) public { cap = limit; }
}
contract Sale is Capped(100 ether) {} // finding
contract SmallSale is Sale {
    constructor() Capped(1 ether) public {}
}`,
  good: `pragma solidity ^0.4.24;
contract Capped {
    uint256 public cap;
    constructor(uint256 limit) public { cap = limit; }
}
contract Sale is Capped {}
contract SmallSale is Sale {
    constructor() Capped(1 ether) public {}
}`,
  scope: 'contract',
  check({ definition, model, program: { semantics } }, report) {
    if (semantics.releasesOf(definition.unit).lowest >= release(5)) return;
    const given = new Map<ContractDefinition, Location>();
    for (const contract of model.linearization) {
      const [first, second] = constructorsOf(contract);
      if (first && second) {
        report({
          at: nameLocation(second),
          message: `${contract.name} has two constructors, and only one of them runs.`,
          steps: [{ at: nameLocation(first), message: 'the other constructor' }],
        });
      }
      for (const owner of first ? [first, contract] : [contract]) {
        for (const invocation of owner.kind === 'ContractDefinition' ? owner.bases : owner.modifiers) {
          if (!invocation.arguments?.length) continue;
          const base = semantics.bind(owner).referenceOf(invocation.path);
          if (base?.kind !== 'ContractDefinition') continue;
          const at = { unit: owner.unit, span: invocation };
          const other = given.get(base);
          if (!other) given.set(base, at);
          else if (codeAt(other) !== codeAt(at)) {
            report({
              at,
              message: `In ${definition.name}, ${base.name} gets its arguments from both ${quote(at)} and ${quote(other)}, and only one of them counts.`,
              severity: invocation.arguments.every((argument) => argument.kind === 'Identifier') ? 'low' : 'medium',
              steps: [{ at: other, message: 'the other arguments' }],
            });
          }
        }
      }
    }
  },
};
