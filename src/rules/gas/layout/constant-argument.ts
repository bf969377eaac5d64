import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Program } from '../../../analysis/program.ts';
import { GAS } from '../../../core/gas.ts';
import type { Span } from '../../../core/source-file.ts';
import { constructorOf } from '../../../semantics/semantics.ts';
import type {
  FunctionDefinition,
  Invocation,
  Literal,
  SourceUnit,
  Statement,
  VariableDeclaration,
} from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bodyOf } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { removeVariable } from '../editing/members.ts';
import { removeStatement } from '../editing/statements.ts';
import { gasRule } from '../gas-rule.ts';
import { mentionsOf } from '../mentions.ts';
import { addKeyword, layoutAdvice, setValue } from './advice.ts';
import { constructionReads } from './construction.ts';
import { storedVariables, storeIn } from './fixed-variables.ts';
import { usesOfVariable } from './variable-uses.ts';

/** A text that a base's constructor only stores, and nothing changes. */
interface Passed {
  variable: VariableDeclaration;
  statement: Statement;
  index: number;
  literal: Literal;
}

/** The one place that gives a constructor its arguments. */
interface Construction {
  creator: FunctionDefinition;
  caller: Body;
  invocation: Invocation;
  passed: Passed[];
}

function constructionOf(base: ContractAnalysis): Construction | undefined {
  const { program, definition } = base;
  const creator = constructorOf(definition);
  if (!creator?.parameters.length || !program.isUsers(definition.unit)) return undefined;
  const [use, another] = mentionsOf(program, definition).flatMap(({ body, node }) => {
    const parent = body.parentOf(node);
    return parent?.kind === 'New' || (parent?.kind === 'Invocation' && parent.arguments) ? { body, parent } : [];
  });
  if (!use || another || use.parent.kind !== 'Invocation') return undefined;
  const { body: caller, parent: invocation } = use;
  // One that can be deployed and has a file to itself may be deployed by itself.
  if (base.model.deployable && caller.unit !== definition.unit) return undefined;
  const body = bodyOf(program, creator);
  const passed = base.once(storedVariables).flatMap((variable) => {
    const { kind } = program.semantics.typeOfVariable(variable);
    if (kind !== 'string' || variable.value || usesOfVariable(base, variable).changes.length !== 1) return [];
    const { assignment, statement } = storeIn(body, variable) ?? {};
    const parameter = assignment && body.variableOf(assignment.value);
    const index = parameter ? creator.parameters.indexOf(parameter) : -1;
    const literal = invocation.arguments?.[index];
    if (!statement || !parameter || literal?.kind !== 'Literal' || mentionsOf(program, parameter).length > 1) return [];
    const { early } = constructionReads(program, variable, definition, { statement, target: assignment.target });
    return early.length === 0 && body.all('Return').length === 0 ? { variable, statement, index, literal } : [];
  });
  return passed.length > 0 ? { creator, caller, invocation, passed } : undefined;
}

/** Removes items of a list with their commas. At least one stays. */
function removeItems(unit: SourceUnit, items: readonly Span[], removed: readonly number[]): Edit[] {
  const firstKept = items.findIndex((_, index) => !removed.includes(index));
  return removed.map((index) => {
    const [previous, item, next] = [items[index - 1], items[index], items[index + 1]] as [Span, Span, Span];
    const span = index < firstKept ? { start: item.start, end: next.start } : { start: previous.end, end: item.end };
    return replace(unit, span, '');
  });
}

function dropArguments({ caller, invocation, passed }: Construction): Edit[] {
  const { unit, owner } = caller;
  const given = invocation.arguments ?? [];
  const indices = passed.map(({ index }) => index);
  if (passed.length < given.length) return removeItems(unit, given, indices);
  if (owner.kind === 'ContractDefinition')
    return [replace(unit, { start: invocation.path.end, end: invocation.end }, '')];
  const before = unit.file.slice({ start: owner.start, end: invocation.start });
  const start = hasComment(unit, { start: owner.start, end: invocation.start })
    ? invocation.start
    : owner.start + before.trimEnd().length;
  return [replace(unit, { start, end: invocation.end }, '')];
}

function dropParameters(body: Body, { creator, passed }: Construction): Edit[] {
  const { unit, parameters, modifiers, mutability } = creator;
  const [first, last] = [parameters[0], parameters.at(-1)] as [Span, Span];
  const isEmptied = passed.length === parameters.length;
  const isIdle = creator.body?.statements.length === passed.length && modifiers.length === 0;
  if (isEmptied && isIdle && mutability !== 'payable' && creator.visibility === 'public')
    return [removeVariable(creator)];
  const statements = passed.map(({ statement }) => removeStatement(body, statement));
  const indices = passed.map(({ index }) => index);
  if (!isEmptied) return [...removeItems(unit, parameters, indices), ...statements];
  const { text } = unit.file;
  const list = { start: text.lastIndexOf('(', first.start) + 1, end: text.indexOf(')', last.end) };
  return [replace(unit, list, ''), ...statements];
}

function makeConstants(program: Program, construction: Construction, names: string) {
  const { creator, caller, invocation, passed } = construction;
  const header = { start: creator.start, end: creator.body?.start ?? creator.end };
  if (hasComment(creator.unit, header) || hasComment(caller.unit, invocation))
    return 'a comment stands among the parameters or arguments';
  const declarations = passed.flatMap(({ variable, literal }) => [
    addKeyword(variable, 'constant'),
    setValue(variable, caller.text(literal)),
  ]);
  return {
    summary: `Make ${names} constant`,
    edits: [...declarations, ...dropParameters(bodyOf(program, creator), construction), ...dropArguments(construction)],
    affects: passed.flatMap(({ variable }) => mentionsOf(program, variable)),
  };
}

export const constantArgument = gasRule({
  id: 'constant-argument',
  level: 'layout',
  severity: 'info',
  title: 'A base stores a text that its only heir passes as a literal',
  explanation:
    'A string cannot be immutable, so a name or symbol that is given to a constructor takes a storage slot, 22,100 gas, and the code that copies strings to and from storage. Where one heir gives the only value that it ever has, it can be a constant.',
  remedy:
    'Declare it `constant` in the base, and drop the parameter. The base then serves this heir alone, and the variables after it move.',
  bad: `abstract contract Named {
    string public name; // finding

    constructor(string memory name_) {
        name = name_;
    }
}

contract Ticket is Named("Ticket") {}
`,
  good: `abstract contract Named {
    string public constant name = "Ticket";
}

contract Ticket is Named {}
`,
  scope: 'contract',
  check({ program, model }, report) {
    for (const home of model.linearization.slice(1)) {
      const construction = program.analysisOf(home)?.once(constructionOf);
      const first = construction?.passed[0];
      if (!construction || !first) continue;
      const { passed, caller, invocation } = construction;
      const names = listOf(passed.map(({ variable }) => variable.name));
      report(
        layoutAdvice(program, home, {
          at: { unit: home.unit, span: first.variable },
          message: `${names} can be constant: the one heir that constructs ${home.name} passes a literal.`,
          steps: [{ at: caller.at(invocation), message: 'passes it' }],
          saving: { deploy: passed.length * GAS.newSlot },
          rewrite: () => makeConstants(program, construction, names),
        }),
      );
    }
  },
});
