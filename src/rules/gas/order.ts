import type { Action, Actions } from '../../analysis/actions.ts';
import { Effect, type Footprint } from '../../analysis/footprint.ts';
import { footprintsOf } from '../../analysis/footprints.ts';
import { contains, type Span } from '../../core/source-file.ts';
import { locationOf } from '../../semantics/semantics.ts';
import type { Expression, Loop, Statement } from '../../syntax/tree.ts';
import type { Node } from '../../syntax/walk.ts';
import { type Body, isStatement } from './body.ts';

export const actionsOf = ({ program, owner }: Body): Actions => footprintsOf(program).actionsOf(owner);

/** All that the code in a span may do, with what it calls, in every heir. */
export const footprintOf = ({ program, owner }: Body, span: Span): Footprint =>
  footprintsOf(program).within(owner, span);

/** Whether code with the footprint `value` may give another result after code with the footprint `change`. */
export function disturbs({ program, owner }: Body, change: Footprint, value: Footprint): boolean {
  return change.disturbs(value, (region) => footprintsOf(program).survivesCalls(owner.container, region));
}

/** The part of a statement that runs before any statement in it. */
function headOf(statement: Statement): Span {
  if (statement.kind === 'If') return statement.condition;
  if (statement.kind === 'Loop') return statement.header;
  return statement.kind === 'Try' ? statement.call : statement;
}

/** Whether it lies in the part of the loop that runs again and again. */
export const isRepeatedBy = (loop: Loop, node: Span) =>
  contains(loop, node) && !(loop.initial && contains(loop.initial, node));

/** Whether no run goes on from its end: it reverts or returns. */
export function neverEnds(body: Body, statement: Statement): boolean {
  const last = statement.kind === 'Block' ? statement.statements.at(-1) : statement;
  if (last?.kind !== 'ExpressionStatement') return ['Return', 'Revert', 'Throw'].includes(last?.kind ?? '');
  const target = last.expression.kind === 'Call' ? body.bindings.callOf(last.expression).target : undefined;
  return target?.kind === 'builtin' && target.name === 'revert';
}

/**
 * What may run after the offset `from` and before `use` has been evaluated. `from` is the edge of a statement that
 * every run to `use` passes. Operands may be evaluated in any order, so all of the use's own statement counts,
 * apart from the operations that wait for its value. `matters` spares working out the order of the others.
 */
export function actionsBetween(
  body: Body,
  from: number,
  use: Expression | Statement,
  matters: (footprint: Footprint) => boolean = () => true,
): Action[] {
  const loop = [...body.ancestorsOf(use)].findLast(
    (outer): outer is Loop => outer.kind === 'Loop' && outer.start >= from && isRepeatedBy(outer, use),
  );
  const statement = body.statementOf(use) ?? use;
  const end = loop?.end ?? (isStatement(use) ? use.start : headOf(statement as Statement).end);
  return actionsOf(body)
    .startingIn({ start: from, end })
    .filter(
      ({ node, footprint }) =>
        matters(footprint) && ((loop && node.start >= loop.start) || canPrecede(body, node, use)),
    );
}

function canPrecede(body: Body, node: Action['node'], use: Span): boolean {
  if (contains(node, use) || contains(use, node)) return false;
  // A declaration takes its value when all of its statement has run.
  const declaring = node.kind === 'VariableDeclaration' ? body.parentOf(node) : undefined;
  if (declaring?.kind === 'VariableStatement' && contains(declaring, use)) return false;
  let inner: Node = node;
  for (const outer of body.ancestorsOf(node)) {
    if (contains(outer as Span, use)) {
      if (outer.kind === 'If' || outer.kind === 'Conditional') return inner === outer.condition;
      return !(isShortCircuit(outer) && inner === outer.right);
    }
    const isBranch = outer.kind === 'If' && inner !== outer.condition;
    if (isBranch && neverEnds(body, inner as Statement) && !hasLoopJump(body, inner as Statement)) return false;
    inner = outer;
  }
  return true;
}

const hasLoopJump = (body: Body, span: Span) =>
  actionsOf(body)
    .within(span)
    .some(({ node }) => node.kind === 'Break' || node.kind === 'Continue');

const isShortCircuit = (node: Node): node is Expression & { kind: 'Binary' } =>
  node.kind === 'Binary' && (node.operator === '&&' || node.operator === '||');

/** Whether code with the footprint `value` gives the same result at `use` as at the offset `from`. */
export function isUndisturbed(body: Body, value: Footprint, from: number, use: Expression | Statement): boolean {
  if (value.has(Effect.Volatile | Effect.Unknown)) return false;
  return actionsBetween(body, from, use, (footprint) => disturbs(body, footprint, value)).length === 0;
}

/** Whether a run of `outer` may skip `node` by a branch, a short circuit or a loop. Early exits are not looked at. */
export function isConditional(body: Body, node: Node, outer: Node): boolean {
  let inner = node;
  for (const parent of node === outer ? [] : body.ancestorsOf(node)) {
    if ((parent.kind === 'If' || parent.kind === 'Conditional') && inner !== parent.condition) return true;
    if (isShortCircuit(parent) && inner === parent.right) return true;
    if (parent.kind === 'Try' && inner !== parent.call) return true;
    if (parent.kind === 'Loop' && inner !== parent.initial && (parent.form === 'do' || inner !== parent.condition))
      return true;
    if (parent === outer) break;
    inner = parent;
  }
  return false;
}

/**
 * Whether `expression` may be evaluated just before its statement instead, with the same value and the same failures.
 * `twins` are other copies of it, which can only fail as it does.
 */
export function canMoveBefore(body: Body, expression: Expression, statement: Statement, twins: Span[] = []): boolean {
  const value = footprintOf(body, expression);
  if (!value.isRepeatable || !isUndisturbed(body, value, statement.start, expression)) return false;
  const others = actionsBetween(body, statement.start, expression);
  const rivals = others.filter(({ node }) => !twins.some((twin) => contains(twin, node)));
  return (
    !value.has(Effect.Reverts) || (!isConditional(body, expression, statement) && canOvertake(body, expression, rivals))
  );
}

/** Whether the call fails in the same way when `expression` runs before `others` rather than after them. */
export function canOvertake(body: Body, expression: Expression, others: Action[]): boolean {
  const fails = ({ footprint }: Action) => footprint.has(Effect.Reverts | Effect.Halts | Effect.Unknown);
  const isBoundsCheck = ({ node }: Action) =>
    node.kind === 'IndexAccess' && locationOf(body.bindings.typeOf(node.base)) !== 'calldata';
  const own = actionsOf(body).within(expression).filter(fails);
  const rivals = others.filter(fails);
  return own.length === 0 || rivals.length === 0 || [...own, ...rivals].every(isBoundsCheck);
}
