import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import { bodyOf } from '../body.ts';
import { isLiteralValue } from '../constant-values.ts';
import { removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf } from '../mentions.ts';
import { addKeyword, layoutAdvice, setValue } from './advice.ts';
import { type FixedVariable, inheritedFixedVariables } from './fixed-variables.ts';

function makeConstant(program: Program, { variable, store, reads }: FixedVariable, value: string) {
  const { name, unit } = variable;
  if (reads().early.length > 0) return `deployment may read ${name} before it has its value`;
  if (store && variable.value && !isLiteralValue(bodyOf(program, variable), variable.value))
    return `working out the first value of ${name} may have effects`;
  const isSame = variable.value && unit.file.slice(variable.value) === value;
  return {
    summary: `Make ${name} constant`,
    edits: [
      addKeyword(variable, 'constant'),
      ...(isSame ? [] : [setValue(variable, value)]),
      ...(store?.statement ? [removeStatement(store.body, store.statement)] : []),
    ],
    affects: [...mentionsOf(program, variable)],
  };
}

export const constantCandidate = gasRule({
  id: 'constant-candidate',
  level: 'layout',
  title: 'A state variable that never changes could be constant',
  explanation:
    'Its value is known at compile time and no code assigns it, yet it takes a storage slot: up to 22,100 gas at deployment and 2,100 for the first read in each transaction. A constant is part of the code.',
  remedy:
    'Declare it `constant`. This moves the variables after it, so leave it in a contract whose layout a proxy depends on.',
  replaces: ['slither:constable-states', 'aderyn:state-variable-could-be-constant', 'forge:could-be-constant'],
  bad: `contract Fees {
    uint256 public feeBasisPoints = 30; // finding

    function feeOn(uint256 amount) external view returns (uint256) {
        return (amount * feeBasisPoints) / 10_000;
    }
}
`,
  good: `contract Fees {
    uint256 public constant FEE_BASIS_POINTS = 30;

    function feeOn(uint256 amount) external pure returns (uint256) {
        return (amount * FEE_BASIS_POINTS) / 10_000;
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    const { program } = contract;
    for (const fixed of contract.once(inheritedFixedVariables)) {
      const { variable, home, constant } = fixed;
      if (constant === undefined) continue;
      const isZero = /^(?:0|false|""|''|address\(0\))$/.test(constant);
      report(
        layoutAdvice(program, home, {
          at: { unit: variable.unit, span: variable },
          message: `${variable.name} never changes and can be constant, which saves a storage read on each use.`,
          weight: 0.5,
          saving: { call: GAS.coldRead, deploy: isZero ? GAS.coldRead + GAS.warmWrite : GAS.newSlot },
          rewrite: () => makeConstant(program, fixed, constant),
        }),
      );
    }
  },
});
