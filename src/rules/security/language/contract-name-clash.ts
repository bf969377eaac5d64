import type { Program } from '../../../analysis/program.ts';
import { once } from '../../../core/once.ts';
import type { ContractDefinition } from '../../../syntax/tree.ts';
import { codeAt, nameLocation } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';

const codeOf = (contract: ContractDefinition) => codeAt({ unit: contract.unit, span: contract });

/** Bases, interfaces and libraries are found through imports. Only what is deployed is looked up by name. */
function firstsOf(program: Program): Map<string, ContractDefinition> {
  const deployed = program.contracts.filter(({ isLeaf, model }) => isLeaf && model.deployable);
  return new Map(deployed.toReversed().map(({ definition }) => [definition.name, definition]));
}

export const contractNameClash: Rule = {
  id: 'contract-name-clash',
  class: 'other',
  severity: 'low',
  title: 'Two deployable contracts with one name',
  explanation:
    'Build artifacts, deployment scripts and verification often find a contract by its name alone. When two different deployable contracts share one, a tool may keep only one of them or deploy the wrong one. The example shows two files one after the other.',
  remedy: 'Rename one of them.',
  swc: [],
  cwe: [694],
  owasp: ['SC02'],
  replaces: ['slither:name-reused', 'aderyn:reused-contract-name'],
  bad: `pragma solidity ^0.8.20;
// File: src/Fees.sol
contract Fees { uint256 public rate = 30; }
// File: src/draft/Fees.sol
contract Fees { uint256 public rate = 0; } // finding`,
  good: `pragma solidity ^0.8.20;
// File: src/Fees.sol
contract Fees { uint256 public rate = 30; }
// File: src/draft/NoFees.sol
contract NoFees { uint256 public rate = 0; }`,
  scope: 'contract',
  check({ definition, model, program, isLeaf }, report) {
    if (!isLeaf || !model.deployable) return;
    const first = once(program, firstsOf).get(definition.name);
    if (!first || first === definition || codeOf(first) === codeOf(definition)) return;
    report({
      at: nameLocation(definition),
      message: `Another deployable contract with different code is also named ${definition.name}, so tools that go by name may pick the wrong one.`,
      steps: [{ at: nameLocation(first), message: `the other ${first.name}` }],
    });
  },
};
