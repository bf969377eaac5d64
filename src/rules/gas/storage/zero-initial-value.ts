import { footprintsOf } from '../../../analysis/footprints.ts';
import { GAS } from '../../../core/gas.ts';
import { constructorOf } from '../../../semantics/semantics.ts';
import type { ContractDefinition, Expression, VariableDeclaration } from '../../../syntax/tree.ts';
import { type Body, bare, bodiesOf } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { relativesOf } from '../editing/names.ts';
import { gasRule } from '../gas-rule.ts';

function isZero(body: Body, expression: Expression): boolean {
  const value = bare(expression);
  if (value.kind === 'Call') {
    const [argument] = value.arguments;
    return body.bindings.callOf(value).target.kind === 'conversion' && argument !== undefined && isZero(body, argument);
  }
  const type = body.bindings.typeOf(value);
  if (type.kind === 'stringLiteral') return type.byteLength === 0;
  if (type.kind === 'rational') return type.numerator === 0n;
  if (value.kind === 'Literal') return /^(?:false|0x0+)$/.test(value.text);
  const member = value.kind === 'MemberAccess' ? body.bindings.referenceOf(value) : undefined;
  return member?.kind === 'EnumValue' && member.index === 0;
}

/** Whether deployment can write it before its initial value is stored, in either pipeline's order. */
function mayBeSetEarlier({ program }: Body, variable: VariableDeclaration, contract: ContractDefinition): boolean {
  const footprints = footprintsOf(program);
  const region = footprints.regionOfVariable(variable);
  const later = new Set([contract, ...program.heirsOf(contract)]);
  return [...relativesOf(program, contract)].some((relative) => {
    const own = constructorOf(relative);
    const early = [
      footprints.within(relative, relative),
      ...relative.members.flatMap((member) =>
        member.kind === 'VariableDeclaration' && member.value ? footprints.within(member, member.value) : [],
      ),
      ...(own?.modifiers ?? []).flatMap((invocation) =>
        own ? (invocation.arguments ?? []).map((argument) => footprints.within(own, argument)) : [],
      ),
      ...(own && !later.has(relative) ? [footprints.ofFunction(own)] : []),
    ];
    return program.semantics.contract(relative).hasMissingBase || early.some((footprint) => footprint.mayWrite(region));
  });
}

export const zeroInitialValue = gasRule({
  id: 'zero-initial-value',
  severity: 'info',
  level: 'safe',
  title: 'A state variable is given the zero that it already has',
  explanation:
    'Storage starts empty, but the compiler still emits the store: 2,200 gas at deployment for a slot that nothing else touches. Locals are not reported, since their zero costs nothing.',
  remedy: 'Leave out the initial value.',
  bad: `contract Counter {
    uint256 public count = 0; // finding

    function step() external {
        count += 1;
    }
}
`,
  good: `contract Counter {
    uint256 public count;

    function step() external {
        count += 1;
    }
}
`,
  scope: 'unit',
  check(unit, report, program) {
    for (const body of bodiesOf(program, unit)) {
      const { owner: variable } = body;
      if (variable.kind !== 'VariableDeclaration' || variable.mutability !== 'mutable') continue;
      const { value, container, name, nameStart } = variable;
      if (!value || !container || !isZero(body, value) || mayBeSetEarlier(body, variable, container)) continue;
      const initializer = { start: nameStart + name.length, end: value.end };
      report({
        at: body.at(variable),
        message: `${name} is zero already, yet deployment stores that zero.`,
        saving: { deploy: GAS.coldRead + GAS.warmWrite },
        rewrite: () =>
          hasComment(unit, initializer)
            ? 'a comment would be lost'
            : { level: 'safe', summary: `Leave ${name} at its default value`, edits: [replace(unit, initializer, '')] },
      });
    }
  },
});
