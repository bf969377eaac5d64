import type { Rule } from '../../rule.ts';
import { inheritedFixedVariables } from './fixed-variables.ts';

export const constantCandidate: Rule = {
  id: 'constant-candidate',
  class: 'gas',
  severity: 'gas',
  title: 'A state variable that never changes could be constant',
  explanation:
    'Its value is known at compile time and no code assigns it, yet it takes a storage slot: up to 22,100 gas at deployment and 2,100 for the first read in each transaction. A constant is part of the code.',
  remedy:
    'Declare it `constant`. This moves the variables after it, so leave it in a contract whose layout a proxy depends on.',
  swc: [],
  cwe: [],
  owasp: [],
  replaces: ['slither:constable-states', 'aderyn:state-variable-could-be-constant', 'forge:could-be-constant'],
  bad: `pragma solidity ^0.8.20;

contract Fees {
    uint256 public feeBasisPoints = 30; // finding

    function feeOn(uint256 amount) external view returns (uint256) {
        return (amount * feeBasisPoints) / 10_000;
    }
}
`,
  good: `pragma solidity ^0.8.20;

contract Fees {
    uint256 public constant FEE_BASIS_POINTS = 30;

    function feeOn(uint256 amount) external pure returns (uint256) {
        return (amount * FEE_BASIS_POINTS) / 10_000;
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    for (const { variable, keyword } of contract.once(inheritedFixedVariables)) {
      if (keyword !== 'constant') continue;
      const message = `${variable.name} never changes and can be constant, which saves a storage read on each use.`;
      report({ at: { unit: variable.unit, span: variable }, message, weight: 0.5 });
    }
  },
};
