import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import { sameType } from '../../../semantics/semantics.ts';
import type { Expression } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bare, bodyOf } from '../body.ts';
import { compilerOf } from '../compiler.ts';
import { isLiteralValue } from '../constant-values.ts';
import { replace } from '../editing/edits.ts';
import { freshLocal } from '../editing/names.ts';
import { insertAfter } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf, userBodies } from '../mentions.ts';
import { addKeyword, layoutAdvice, setValue } from './advice.ts';
import {
  type FixedVariable,
  IMMUTABLES,
  inheritedFixedVariables,
  READABLE_IMMUTABLES,
  RELAXED_IMMUTABLES,
} from './fixed-variables.ts';
import { finalsOf } from './proxied.ts';

/** The value stands in the code once for each use, as a whole word. */
const BYTES_ADDED = 30;

/** Whether it gives the same all through the constructor: the sender or a parameter that stays, perhaps converted. */
function isRepeatable(body: Body, expression: Expression): boolean {
  const node = bare(expression);
  if (node.kind === 'Call') {
    const [argument] = node.arguments;
    return body.bindings.callOf(node).target.kind === 'conversion' && !!argument && isRepeatable(body, argument);
  }
  const variable = node.kind === 'Identifier' ? body.variableOf(node) : undefined;
  if (variable?.role !== 'parameter') return body.text(node) === 'msg.sender';
  const changes = [
    ...body.all('Assignment').map(({ target }) => target),
    ...body.all('Unary'),
    ...body.all('Assembly'),
  ];
  const isNamed = (text: string) => text.split(/[^\w$]+/).includes(variable.name);
  return (
    !changes.some((change) => isNamed(body.text(change))) &&
    !body.all('VariableDeclaration').some((other) => other !== variable && other.name === variable.name)
  );
}

/** For compilers whose constructors cannot read an immutable. */
function readCopyInstead({ variable, store, reads }: FixedVariable): { edits: Edit[]; introduces: string[] } | string {
  const { late } = reads();
  if (!store?.statement || !variable.typeName || late.some(({ body }) => body !== store.body))
    return `before 0.8.8 deployment cannot read an immutable, and it reads ${variable.name}`;
  const { body, assignment, statement } = store;
  const [given, declared] = [body.bindings.typeOf(assignment.value), body.program.semantics.typeOfVariable(variable)];
  const isSameType = sameType(given, declared) && !(declared.kind === 'address' && declared.payable);
  const uses = (text: string) => late.map(({ node }) => replace(body.unit, node, text));
  if (isSameType && isRepeatable(body, assignment.value))
    return { edits: uses(body.text(assignment.value)), introduces: [] };
  const stem = variable.name.replace(/^_+/, '');
  const copy = freshLocal(body, `${stem}_`, `_${stem}`, stem);
  const edits = [
    replace(body.unit, assignment.target, `${body.text(variable.typeName)} ${copy}`),
    ...insertAfter(body, statement, [`${variable.name} = ${copy};`]),
    ...uses(copy),
  ];
  return { edits, introduces: [copy] };
}

/** `type(C).runtimeCode` is not there for a contract with immutables. */
function takesRuntimeCode(program: Program, { home }: FixedVariable): boolean {
  return userBodies(program).some((body) =>
    body.all('MemberAccess').some(({ name, base }) => {
      const type = name === 'runtimeCode' ? body.bindings.typeOf(base) : undefined;
      const taken = type?.kind === 'metaType' && type.of.kind === 'contract' && type.of.definition;
      return finalsOf(program, home).some(({ definition }) => definition === taken);
    }),
  );
}

function makeImmutable(program: Program, fixed: FixedVariable) {
  const { variable, store, reads } = fixed;
  const { name, value } = variable;
  const { lowest } = compilerOf(program, variable.unit);
  if (lowest < IMMUTABLES) return 'the pragma allows compilers before 0.6.5, which have no immutables';
  if (takesRuntimeCode(program, fixed)) return 'the runtime code of a contract with immutables cannot be taken';
  const change = {
    summary: `Make ${name} immutable`,
    edits: [addKeyword(variable, 'immutable')],
    affects: [...mentionsOf(program, variable)],
  };
  if (lowest >= RELAXED_IMMUTABLES) return change;
  const { early, late, isInHeader } = reads();
  if (early.length > 0 || isInHeader) return `before 0.8.21 an immutable cannot be read as early as ${name} is`;
  const isSetOnce =
    !store || (store.statement && store.body.all('Return').every(({ start }) => start > store.assignment.start));
  if (!isSetOnce || (store && value && !isLiteralValue(bodyOf(program, variable), value)))
    return 'before 0.8.21 an immutable must be assigned exactly once, outside branches';
  if (store && value) change.edits.push(setValue(variable, undefined));
  if (late.length === 0 || lowest >= READABLE_IMMUTABLES) return change;
  const copy = readCopyInstead(fixed);
  return typeof copy === 'string' ? copy : { ...change, ...copy, edits: [...change.edits, ...copy.edits] };
}

export const immutableCandidate = gasRule({
  id: 'immutable-candidate',
  level: 'layout',
  title: 'A state variable that is set only at deployment could be immutable',
  explanation:
    'It is assigned once, during deployment, yet takes a storage slot: up to 22,100 gas then and 2,100 for the first read in each transaction. An immutable is copied into the code. Strings, arrays and structs cannot be immutable and are not reported.',
  remedy:
    'Declare it `immutable`. This moves the variables after it, so leave it in a contract whose layout a proxy depends on.',
  replaces: ['slither:immutable-states', 'aderyn:state-variable-could-be-immutable', 'forge:could-be-immutable'],
  bad: `contract Sale {
    uint256 public closesAt; // finding

    constructor(uint256 duration) {
        closesAt = block.timestamp + duration;
    }
}
`,
  good: `contract Sale {
    uint256 public immutable closesAt;

    constructor(uint256 duration) {
        closesAt = block.timestamp + duration;
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    const { program } = contract;
    for (const fixed of contract.once(inheritedFixedVariables)) {
      const { variable, home, constant, store } = fixed;
      if (constant !== undefined) continue;
      report(
        layoutAdvice(program, home, {
          at: { unit: variable.unit, span: variable },
          message: `${variable.name} is set only at deployment and can be immutable, which saves a storage read on each use.`,
          steps: store ? [{ at: store.body.at(store.assignment), message: 'its only assignment' }] : [],
          weight: 0.5,
          saving: { call: GAS.coldRead, deploy: GAS.newSlot - BYTES_ADDED * GAS.codeByte },
          rewrite: () => makeImmutable(program, fixed),
        }),
      );
    }
  },
});
