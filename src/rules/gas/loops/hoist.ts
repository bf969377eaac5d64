import { Effect } from '../../../analysis/footprint.ts';
import { contains } from '../../../core/source-file.ts';
import type { Expression, Loop } from '../../../syntax/tree.ts';
import { listOf, quote } from '../../evidence.ts';
import type { Edit, Rewrite } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { replace } from '../editing/edits.ts';
import { insertBefore } from '../editing/statements.ts';
import { actionsOf, canOvertake, disturbs, footprintOf, isConditional, isRepeatedBy } from '../order.ts';
import { isTarget, loadsOf, valueTypeOf } from '../storage/loads.ts';
import { Locals, roomForLocals, TOO_DEEP } from '../storage/locals.ts';
import { groupByKey } from '../storage/repeats.ts';
import { passDown, readsInCallees } from './pass-down.ts';

/** The outermost of `candidates` that have the same value in every iteration, grouped. */
export function invariantsAmong(body: Body, loop: Loop, candidates: Expression[]): Expression[][] {
  const changes = footprintOf(body, loop);
  const invariants: Expression[] = [];
  for (const candidate of candidates) {
    if (!isRepeatedBy(loop, candidate) || invariants.some((outer) => contains(outer, candidate))) continue;
    const value = footprintOf(body, candidate);
    if (value.isRepeatable && !isTarget(body, candidate) && !disturbs(body, changes, value)) invariants.push(candidate);
  }
  // What only some iterations need may cost more before the loop than in it.
  const isAlwaysRun = (use: Expression) =>
    !isConditional(body, use, contains(loop.body, use) ? loop.body : (loop.condition ?? loop));
  return groupByKey(body, invariants).filter((group) => group.some(isAlwaysRun));
}

/** Whether it can be evaluated before the loop, which may not run at all, with no new failure and none out of turn. */
export function canHoist(body: Body, loop: Loop, uses: Expression[]): boolean {
  const [first] = uses;
  if (!first || uses.some((use) => footprintOf(body, use).has(Effect.Wraps))) return false;
  if (!footprintOf(body, first).has(Effect.Reverts)) return true;
  const { condition, header } = loop;
  if (!condition || !contains(condition, first) || isConditional(body, first, loop)) return false;
  const before = actionsOf(body).within({ start: header.start, end: condition.end });
  return canOvertake(
    body,
    first,
    before.filter(({ node }) => !contains(first, node) && !contains(node, first)),
  );
}

/** The declarations for groups of uses, and the edits that make the loop use them. */
function localsFor(body: Body, groups: Expression[][], locals: Locals) {
  const lines: string[] = [];
  const edits: Edit[] = [];
  const names = new Map<Expression, string>();
  for (const uses of groups) {
    const first = uses[0] as Expression;
    const name = first.kind === 'Binary' && isBound(body, first) ? locals.named('end', 'limit') : locals.holding(first);
    lines.push(`${valueTypeOf(body, first)} ${name} = ${body.text(first)};`);
    for (const use of uses) {
      const outer = body.parentOf(use);
      edits.push(replace(body.unit, outer?.kind === 'Tuple' && outer.components.length === 1 ? outer : use, name));
    }
    names.set(first, name);
  }
  return { lines, edits, names };
}

const isBound = (body: Body, expression: Expression) => body.statementOf(expression)?.kind === 'Loop';

export function hoistValues(body: Body, loop: Loop, groups: Expression[][]): Rewrite | string {
  const taken = groups.slice(0, Math.max(0, roomForLocals(body)));
  if (taken.length === 0) return TOO_DEEP;
  const locals = new Locals(body);
  const { lines, edits, names } = localsFor(body, taken, locals);
  return {
    level: 'safe',
    summary: `Work out ${listOf([...names.keys()].map((first) => quote(body.at(first))))} once, before the loop`,
    edits: [...insertBefore(body, loop, lines), ...edits],
    introduces: locals.introduces,
  };
}

/** Moves all the storage reads that it can out of a loop, those in its callees too. */
export function hoistReads(body: Body, loop: Loop): Rewrite | string {
  const room = roomForLocals(body);
  if (room <= 0) return TOO_DEEP;
  const groups = invariantsAmong(body, loop, loadsOf(body))
    .filter((uses) => canHoist(body, loop, uses))
    .slice(0, room);
  const locals = new Locals(body);
  const { lines, edits, names } = localsFor(body, groups, locals);
  const moved = [...names.keys()].map((first) => quote(body.at(first)));
  // A callee takes one new parameter in a pass, so that its edits do not collide.
  const [deep] = locals.count < room ? readsInCallees(body, loop, groups.flat()) : [];
  if (deep) {
    const known = [...names].find(([first]) => first.kind === 'Identifier' && body.variableOf(first) === deep.variable);
    const name = known?.[1] ?? locals.holding(deep.use);
    if (!known) lines.push(`${deep.type} ${name} = ${deep.variable.name};`);
    edits.push(...passDown(deep, name));
    moved.push(`\`${deep.variable.name}\``);
  }
  if (lines.length === 0) return whyNot(body, loop);
  return {
    level: 'safe',
    summary: `Read ${listOf(moved)} once, before the loop`,
    edits: [...insertBefore(body, loop, lines), ...edits],
    introduces: [
      ...locals.introduces,
      ...(deep?.callees.map(({ owner }) => `${owner.container?.name}.${owner.name}()`) ?? []),
    ],
  };
}

function whyNot(body: Body, loop: Loop): string {
  const changes = footprintOf(body, loop);
  if (changes.has(Effect.Unknown)) return 'the loop runs code that may write any slot';
  if (changes.has(Effect.Calls)) return 'a call in the loop may come back and change the value';
  return 'the read may revert, is not made in every iteration, may be changed under another name, or lies in a function that cannot take it as a parameter';
}
