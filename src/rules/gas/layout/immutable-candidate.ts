import type { Rule } from '../../rule.ts';
import { inheritedFixedVariables } from './fixed-variables.ts';

export const immutableCandidate: Rule = {
  id: 'immutable-candidate',
  class: 'gas',
  severity: 'gas',
  title: 'A state variable that is set only at deployment could be immutable',
  explanation:
    'It is assigned once, during deployment, yet takes a storage slot: up to 22,100 gas then and 2,100 for the first read in each transaction. An immutable is copied into the code. Strings, arrays and structs cannot be immutable and are not reported.',
  remedy:
    'Declare it `immutable`. This moves the variables after it, so leave it in a contract whose layout a proxy depends on.',
  swc: [],
  cwe: [],
  owasp: [],
  replaces: ['slither:immutable-states', 'aderyn:state-variable-could-be-immutable', 'forge:could-be-immutable'],
  bad: `pragma solidity ^0.8.20;

contract Sale {
    uint256 public closesAt; // finding

    constructor(uint256 duration) {
        closesAt = block.timestamp + duration;
    }
}
`,
  good: `pragma solidity ^0.8.20;

contract Sale {
    uint256 public immutable closesAt;

    constructor(uint256 duration) {
        closesAt = block.timestamp + duration;
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    for (const { variable, keyword, store } of contract.once(inheritedFixedVariables)) {
      if (keyword !== 'immutable') continue;
      const { unit } = variable;
      report({
        at: { unit, span: variable },
        message: `${variable.name} is set only at deployment and can be immutable, which saves a storage read on each use.`,
        steps: store ? [{ at: { unit, span: store.span }, message: 'its only assignment' }] : [],
        weight: 0.5,
      });
    }
  },
};
