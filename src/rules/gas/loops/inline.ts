import { Effect } from '../../../analysis/footprint.ts';
import { contains, type Span } from '../../../core/source-file.ts';
import { release, sameType } from '../../../semantics/semantics.ts';
import type {
  Block,
  Call,
  ExpressionStatement,
  FunctionDefinition,
  VariableDeclaration,
} from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bodyOf } from '../body.ts';
import { edited, hasComment, replace } from '../editing/edits.ts';
import { indentationAt, startsLine } from '../editing/indentation.ts';
import { actionsOf, footprintOf } from '../order.ts';
import { soleTarget } from '../storage/loads.ts';
import { type Locals, usesOf } from '../storage/locals.ts';
import { isHelperOf } from './helpers.ts';

/** A loop, or the body of a function that could be written out in it. */
export interface Stretch {
  body: Body;
  span: Span;
  callees: Callee[];
}

export interface Callee extends Stretch {
  span: Block;
  definition: FunctionDefinition;
  /** In the stretch that calls it. */
  statement: ExpressionStatement;
  call: Call;
}

const DEEPEST_CALL = 3;
/** Longer functions would make the loop unreadable, and their code would be deployed twice. */
const MOST_STATEMENTS = 6;

/** Whether its statements would do in `root` what they do in their own function. */
function fitsIn(root: Body, inner: Body, definition: FunctionDefinition): boolean {
  const { modifiers, returns, parameters, body: block } = definition;
  if (!block || modifiers.length + returns.length > 0 || !isHelperOf(root, definition)) return false;
  const statements = inner.nodes.filter((node) => node.kind.endsWith('Statement') || node.kind === 'Emit');
  if (statements.length > MOST_STATEMENTS || inner.all('Return').length + inner.all('Assembly').length > 0)
    return false;
  if (parameters.some(({ name }) => name === '')) return false;
  const taken = new Set(root.all('VariableDeclaration').map(({ name }) => name));
  const own = inner.all('VariableDeclaration');
  return inner
    .all('Identifier')
    .every((name) => !taken.has(name.name) || own.some((local) => local === inner.variableOf(name)));
}

/** `span` with the calls in it that are whole statements, write storage and could be written out, to any depth. */
export function stretchOf(root: Body, span: Span, body = root, depth = 0): Stretch {
  // Before 0.5 a local in a loop keeps its value from the iteration before.
  const canInline = depth < DEEPEST_CALL && root.compiler.lowest >= release(5);
  const callees = (canInline ? body.all('ExpressionStatement', span) : []).flatMap((statement): Callee | [] => {
    const call = statement.expression;
    if (call.kind !== 'Call' || call.names || call.callee.kind !== 'Identifier') return [];
    const definition = soleTarget(body, call);
    const isPlain = body.statementOf(call) === statement && !body.isUnchecked(call) && !hasComment(body.unit, call);
    if (!definition?.body || !isPlain || footprintOf(body, call).writes.size === 0) return [];
    const inner = bodyOf(body.program, definition);
    const sharesLine = body.parentOf(statement)?.kind === 'Block' && !startsLine(body.unit, statement.start);
    const losesComment = sharesLine && hasComment(inner.unit, definition.body);
    if (losesComment || !fitsIn(root, inner, definition) || footprintOf(body, call).has(Effect.Unknown)) return [];
    return {
      ...stretchOf(root, definition.body, inner, depth + 1),
      span: definition.body,
      definition,
      statement,
      call,
    };
  });
  return { body, span, callees };
}

/** What the variables of the stretch that is being written out are called in the loop. */
export type Renaming = Map<VariableDeclaration, string>;

/**
 * The declarations that stand for a callee's parameters, and the new names of all its variables.
 * `textOf` gives an argument as it reads in the loop.
 */
export function bindParameters(caller: Body, callee: Callee, locals: Locals, textOf: (span: Span) => string) {
  const { body, definition, call } = callee;
  const names: Renaming = new Map();
  const assignsLocals = footprintOf(caller, call).assigns.size > 0;
  const lines = definition.parameters.flatMap((parameter, index) => {
    const value = call.arguments[index] as Call['arguments'][number];
    const isLocal = value.kind === 'Identifier' && footprintOf(caller, value).uses.size === 1 && !assignsLocals;
    const type = body.program.semantics.typeOfVariable(parameter);
    const isAlias = isLocal && !parameter.location && sameType(type, caller.bindings.typeOf(value));
    const isKept = isAlias && !actionsOf(body).isReassigned(parameter);
    names.set(parameter, isKept ? textOf(value) : locals.named(parameter.name));
    const declared = body.text({ start: parameter.start, end: parameter.nameStart });
    return isKept ? [] : `${declared}${names.get(parameter)} = ${textOf(value)};`;
  });
  for (const local of body.all('VariableDeclaration', callee.span)) names.set(local, locals.named(local.name));
  return { lines, names };
}

export function renamings(body: Body, names: Renaming): Edit[] {
  return [...names].flatMap(([variable, name]) => [
    replace(body.unit, { start: variable.nameStart, end: variable.nameStart + variable.name.length }, name),
    ...usesOf(body, variable).map((use) => replace(body.unit, use, name)),
  ]);
}

/** The callee's statements and comments with `edits` made, without their indentation. */
export function linesOf({ body, span }: Callee, edits: Edit[]): string[] {
  const inside = { start: span.start + 1, end: span.end - 1 };
  const indentation = indentationAt(body.unit, span.statements[0]?.start ?? span.start);
  return edited(
    body.unit,
    inside,
    edits.filter((edit) => contains(inside, edit)),
  )
    .trim()
    .split('\n')
    .map((line) => (line.startsWith(indentation) ? line.slice(indentation.length) : line));
}
