import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';
import { bodyOf } from '../body.ts';
import { removeVariable } from '../editing/members.ts';
import { removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf } from '../mentions.ts';
import { footprintOf } from '../order.ts';
import { isHarmless } from '../storage/loads.ts';
import { layoutAdvice } from './advice.ts';
import { isValueType, storedVariables } from './fixed-variables.ts';
import { usesOfVariable } from './variable-uses.ts';

function unreadVariables(contract: ContractAnalysis): { variable: VariableDeclaration; isWrittenByCalls: boolean }[] {
  const { semantics } = contract.program;
  return contract.once(storedVariables).flatMap((variable) => {
    const type = semantics.typeOfVariable(variable);
    if (variable.visibility === 'public' || (!isValueType(type) && type.kind !== 'string')) return [];
    const { isRead, changes } = usesOfVariable(contract, variable);
    if (isRead || (!variable.value && changes.length === 0) || !changes.every(({ store }) => store)) return [];
    const isWrittenByCalls = changes.some(
      ({ code: { owner } }) => owner.kind === 'FunctionDefinition' && owner.form !== 'constructor',
    );
    return { variable, isWrittenByCalls };
  });
}

function remove(program: Program, variable: VariableDeclaration) {
  const { name, value } = variable;
  if (value && !isHarmless(footprintOf(bodyOf(program, variable), value)))
    return `working out ${name} may have effects or revert`;
  const edits = [removeVariable(variable)];
  for (const { body, node } of mentionsOf(program, variable)) {
    const statement = body.statementOf(node);
    const store = statement?.kind === 'ExpressionStatement' ? statement.expression : undefined;
    const isAssigned = store?.kind === 'Assignment' && store.target === node && !store.operator;
    const isDeleted = store?.kind === 'Unary' && store.operator === 'delete' && store.operand === node;
    if (!statement || !(isAssigned || isDeleted)) return `${name} is part of a larger expression`;
    if (isAssigned && !isHarmless(footprintOf(body, store.value)))
      return `working out ${name} may have effects or revert`;
    edits.push(removeStatement(body, statement));
  }
  return { summary: `Remove ${name}, which nothing reads`, edits };
}

export const unreadVariable = gasRule({
  id: 'unread-state-variable',
  level: 'layout',
  title: 'A state variable is written and never read',
  explanation:
    'It has no getter and no code reads it, yet each write costs up to 22,100 gas. Often a check that was meant to use it is missing.',
  remedy:
    'Use it, or remove it with its assignments; an event is the cheaper record for readers off chain. This moves the variables after it, so leave it in a contract whose layout a proxy depends on.',
  bad: `contract Till {
    uint256 private lastPaidAt; // finding

    function pay() external payable {
        lastPaidAt = block.timestamp;
    }
}
`,
  good: `contract Till {
    event Paid();

    function pay() external payable {
        emit Paid();
    }
}
`,
  scope: 'contract',
  check({ program, model }, report) {
    for (const home of model.linearization) {
      for (const { variable, isWrittenByCalls } of program.analysisOf(home)?.once(unreadVariables) ?? []) {
        const isZero = variable.value?.kind === 'Literal' && /^(?:0|false|)$/.test(variable.value.text);
        const write = GAS.coldRead + (isZero && !isWrittenByCalls ? GAS.warmWrite : GAS.changedSlot);
        report(
          layoutAdvice(program, home, {
            at: { unit: variable.unit, span: variable },
            message: `${variable.name} is written, and nothing reads it.`,
            ...(isZero && !isWrittenByCalls ? { severity: 'info' } : { weight: isWrittenByCalls ? 0.5 : 0.25 }),
            saving: isWrittenByCalls ? { call: write } : { deploy: isZero ? write : GAS.newSlot },
            rewrite: () => remove(program, variable),
          }),
        );
      }
    }
  },
});
