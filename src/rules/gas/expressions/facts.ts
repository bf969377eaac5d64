import type { BinaryOperator, Expression, Statement } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import { type Body, bare } from '../body.ts';
import { knownValue } from '../constant-values.ts';
import { checksOf } from '../errors/messages.ts';
import { footprintOf, isUndisturbed, neverEnds } from '../order.ts';
import { keyOf } from '../storage/loads.ts';

/**
 * What is certain at a place in a function, from its own text. The ranges of the security rules will not do here:
 * they take times and amounts to be realistic, and a rewrite must hold for every value.
 */
export interface Fact {
  /** A condition without `&&`, `||` or `!` at its top, or one that these cannot be taken out of. */
  condition: Expression;
  holds: boolean;
}

/** `left relation right`, with `>` and `>=` turned round. */
export interface Comparison {
  left: Expression;
  relation: '<' | '<=' | '==' | '!=';
  right: Expression;
}

/** Only so many statements before a place are searched. */
const FURTHEST = 60;

/** For each operator, its relation and whether its operands swap: when it holds, and when it does not. */
const RELATIONS: Partial<Record<BinaryOperator, [Comparison['relation'], boolean][]>> = {
  '<': [
    ['<', false],
    ['<=', true],
  ],
  '<=': [
    ['<=', false],
    ['<', true],
  ],
  '>': [
    ['<', true],
    ['<=', false],
  ],
  '>=': [
    ['<=', true],
    ['<', false],
  ],
  '==': [
    ['==', false],
    ['!=', false],
  ],
  '!=': [
    ['!=', false],
    ['==', false],
  ],
};

export function factsFrom(expression: Expression, holds: boolean): Fact[] {
  const facts: Fact[] = [];
  const pending = [{ condition: expression, holds }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const node = bare(next.condition);
    if (node.kind === 'Unary' && node.operator === '!') pending.push({ condition: node.operand, holds: !next.holds });
    else if (node.kind === 'Binary' && node.operator === (next.holds ? '&&' : '||'))
      pending.push({ condition: node.right, holds: next.holds }, { condition: node.left, holds: next.holds });
    else facts.push({ condition: node, holds: next.holds });
  }
  return facts;
}

export function comparisonOf(body: Body, { condition, holds }: Fact): Comparison | undefined {
  if (condition.kind !== 'Binary' || body.bindings.operatorOf(condition)) return undefined;
  const [relation, swaps] = RELATIONS[condition.operator]?.[holds ? 0 : 1] ?? [];
  const [left, right] = swaps ? [condition.right, condition.left] : [condition.left, condition.right];
  return relation && { left, relation, right };
}

/** The condition that every run has passed once the statement is behind it. */
export function guardOf(body: Body, statement: Statement): Fact | undefined {
  if (statement.kind === 'If') {
    const exits = !statement.whenFalse && neverEnds(body, statement.whenTrue);
    return exits ? { condition: statement.condition, holds: false } : undefined;
  }
  const condition = checksOf(body).find((check) => check.statement === statement)?.condition;
  return condition && { condition, holds: true };
}

/** The facts from the checks and branches that every run passes on its way to a statement. */
export function factsAt(body: Body, statement: Statement): Fact[] {
  const guards: Fact[] = [];
  let inner: Node = statement;
  for (const outer of body.ancestorsOf(statement)) {
    if (outer.kind === 'If') guards.push({ condition: outer.condition, holds: inner === outer.whenTrue });
    else if (outer.kind === 'Loop' && outer.form !== 'do' && outer.condition && inner === outer.body) {
      guards.push({ condition: outer.condition, holds: true });
    } else if (outer.kind === 'Block') {
      const index = outer.statements.indexOf(inner as Statement);
      const earlier = outer.statements.slice(Math.max(0, index - FURTHEST), index);
      guards.push(...earlier.flatMap((other) => guardOf(body, other) ?? []));
    }
    inner = outer;
  }
  return guards
    .filter(({ condition }) => footprintOf(body, condition).isInert)
    .flatMap(({ condition, holds }) => factsFrom(condition, holds));
}

/** Whether a fact of `factsAt` is still true at `use`. It is asked last, since it is the dear part. */
export function isCurrent(body: Body, { condition }: Fact, use: Expression | Statement): boolean {
  const value = footprintOf(body, condition);
  return value.isRepeatable && isUndisturbed(body, value, condition.end, use);
}

export function isSameValue(body: Body, first: Expression, second: Expression): boolean {
  const [one, other] = [knownValue(body, first), knownValue(body, second)];
  return one && other ? one.value === other.value : keyOf(body, first) === keyOf(body, second);
}
