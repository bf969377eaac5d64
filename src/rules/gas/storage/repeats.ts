import { Effect, type Footprint } from '../../../analysis/footprint.ts';
import { contains } from '../../../core/source-file.ts';
import { append } from '../../../semantics/collections.ts';
import { sameType } from '../../../semantics/semantics.ts';
import type { Expression, Statement, VariableDeclaration } from '../../../syntax/tree.ts';
import { quote } from '../../evidence.ts';
import type { Rewrite } from '../../rewrite.ts';
import type { Observation } from '../../rule.ts';
import { type Body, bare, isStatement } from '../body.ts';
import { typeText } from '../editing/names.ts';
import { insertBefore } from '../editing/statements.ts';
import { actionsBetween, actionsOf, canMoveBefore, footprintOf, isConditional, isUndisturbed } from '../order.ts';
import { isHarmless, isOnFailure, isTarget, keyOf, useInstead } from './loads.ts';
import { Locals, roomForLocals, TOO_DEEP } from './locals.ts';

/** An expression that is evaluated again while it still has the same value. */
export interface Repeat {
  first: Expression;
  /** Holds `first`. Every run of it evaluates that or one of the later ones. */
  statement: Statement;
  later: Expression[];
  /** How many of the later ones the compiler does not merge by itself. */
  paid: number;
}

/** The search compares uses with each other, so only this many of one expression are taken. */
const MOST_USES = 40;

/** Groups of equal expressions, the longest first. */
export function groupByKey(body: Body, expressions: Expression[]): Expression[][] {
  const groups = new Map<string, Expression[]>();
  for (const expression of expressions) append(groups, keyOf(body, expression), expression);
  const longest = (group: Expression[]) => group.reduce((most, { start, end }) => Math.max(most, end - start), 0);
  return [...groups.values()].sort((first, second) => longest(second) - longest(first));
}

/** Whether the compiler evaluates `use` afresh, though the same value was at hand when `statement` began or ended at `from`. */
export function isPaidAgain(body: Body, statement: Statement, from: number, use: Expression): boolean {
  const { optimizes, viaIR } = body.compiler;
  if (isOnFailure(body, use)) return false;
  if (!optimizes) return true;
  const liesBetween = (matters: (other: Footprint) => boolean) => actionsBetween(body, from, use, matters).length > 0;
  if (viaIR) return use.kind === 'Call' || liesBetween((other) => other.writes.size > 0 || other.has(Effect.Calls));
  // The legacy optimizer knows what storage holds only as far as the next jump or log.
  const block = body.parentOf(statement) ?? statement;
  // The arguments of a call and its receiver are evaluated with jumps in between.
  const isInCall = [...body.ancestorsOf(use)].some(
    (outer) =>
      outer.kind === 'Call' && contains(statement, outer) && body.bindings.callOf(outer).target.kind === 'external',
  );
  return (
    isInCall ||
    isConditional(body, use, block) ||
    footprintOf(body, use).has(Effect.Jumps | Effect.Logs) ||
    liesBetween((other) => other.has(Effect.Jumps | Effect.Logs))
  );
}

/** No use is in two of the repeats, nor inside a use of another. */
export function repeatsAmong(body: Body, candidates: Expression[]): Repeat[] {
  const repeats: Repeat[] = [];
  const claimed: Expression[] = [];
  const isFree = (use: Expression) => !claimed.some((other) => contains(other, use) || contains(use, other));
  for (const group of candidates.length > 1 ? groupByKey(body, candidates) : []) {
    const uses = group.slice(0, MOST_USES);
    for (const [index, first] of uses.slice(0, -1).entries()) {
      const repeat = isFree(first) && repeatFrom(body, first, uses.slice(index + 1).filter(isFree));
      if (!repeat) continue;
      repeats.push(repeat);
      claimed.push(first, ...repeat.later);
    }
  }
  return repeats.sort((first, second) => second.paid - first.paid);
}

/** The outermost statement around a use that some runs skip, if every run through it comes to one of the later uses. */
function aheadOfNeed(body: Body, first: Expression, others: Expression[]): Statement | undefined {
  const value = footprintOf(body, first);
  let found: Statement | undefined;
  for (const outer of isHarmless(value) ? body.ancestorsOf(first) : []) {
    if (outer.kind === 'Loop') break;
    const block = body.parentOf(outer);
    if (!isStatement(outer) || block?.kind !== 'Block' || !isConditional(body, first, outer)) continue;
    const isSure = (use: Expression) =>
      contains(block, use) &&
      !isConditional(body, use, block) &&
      !footprintOf(body, { start: outer.start, end: use.start }).has(Effect.Leaves) &&
      isUndisturbed(body, value, outer.start, use);
    if (isUndisturbed(body, value, outer.start, first) && others.some(isSure)) found = outer;
  }
  return found;
}

function repeatFrom(body: Body, first: Expression, others: Expression[]): Repeat | undefined {
  const ahead = aheadOfNeed(body, first, others);
  const statement = ahead ?? body.statementOf(first);
  const block = statement && body.parentOf(statement);
  if (!statement || block?.kind !== 'Block' || statement.kind === 'Loop') return undefined;
  // To read it for runs that would have skipped it can cost a cold read.
  if ((!ahead && isConditional(body, first, statement)) || isTarget(body, first)) return undefined;
  const value = footprintOf(body, first);
  const later = others.filter((use) => contains(block, use) && isUndisturbed(body, value, statement.start, use));
  if (later.length === 0 || !canMoveBefore(body, first, statement, later)) return undefined;
  const paid = later.filter((use) => isPaidAgain(body, statement, statement.start, use)).length;
  return paid > 0 ? { first, statement, later, paid } : undefined;
}

/** The local that the first use is already copied to. */
function holderOf(body: Body, { first, statement }: Repeat): VariableDeclaration | undefined {
  if (statement.kind !== 'VariableStatement' || !statement.value || bare(statement.value) !== first) return undefined;
  const [variable] = statement.variables;
  if (!variable || actionsOf(body).isReassigned(variable)) return undefined;
  const isUnique = body.all('VariableDeclaration').every((other) => other === variable || other.name !== variable.name);
  const isExact = sameType(body.program.semantics.typeOfVariable(variable), body.bindings.typeOf(first));
  return isUnique && isExact && variable.location !== 'memory' ? variable : undefined;
}

/** `rank` says how many repeats of the function come before it in line for a local. */
function keepInLocal(body: Body, repeat: Repeat, rank: number): Rewrite | string {
  const { first, statement, later } = repeat;
  const holder = holderOf(body, repeat);
  const affects = [body.at(statement)];
  if (holder) {
    const edits = later.flatMap((use) => useInstead(body, use, holder.name));
    return { level: 'safe', summary: `Use ${holder.name} for ${quote(body.at(first))}`, edits, affects };
  }
  if (rank >= roomForLocals(body)) return TOO_DEEP;
  const type = typeText(body, body.bindings.typeOf(first));
  if (!type) return 'its type has no name in this file';
  const locals = new Locals(body);
  const name = locals.holding(first);
  return {
    level: 'safe',
    summary: `Keep ${quote(body.at(first))} in a local`,
    edits: [
      ...insertBefore(body, statement, [`${type} ${name} = ${body.text(first)};`]),
      ...[first, ...later].flatMap((use) => useInstead(body, use, name)),
    ],
    introduces: locals.introduces,
  };
}

/** `verb` says what happens again, as in `read`; `gas` is its price. */
export function observeRepeats(body: Body, repeats: Repeat[], verb: string, gas: number): Observation[] {
  return repeats.map((repeat, rank) => ({
    at: body.at(repeat.first),
    message: `${quote(body.at(repeat.first))} is ${verb} ${repeat.later.length + 1} times, though it does not change in between.`,
    steps: repeat.later.map((use) => ({ at: body.at(use), message: `${verb} again` })),
    saving: { call: gas * repeat.paid },
    rewrite: () => keepInLocal(body, repeat, rank),
  }));
}
