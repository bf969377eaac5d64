import { Effect } from '../../../analysis/footprint.ts';
import { append } from '../../../semantics/collections.ts';
import { BINARY_OPERATORS } from '../../../syntax/tokens.ts';
import type { Call, Expression } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import type { Edit } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { hasComment, replace } from '../editing/edits.ts';
import { actionsOf, disturbs, footprintOf } from '../order.ts';
import { type Operator, wrapperCalled } from './safe-math.ts';

/** A call that an operator can stand in for. */
export interface Operation {
  call: Call;
  operator: Operator;
  left: Expression;
  right: Expression;
  /** Every failure keeps its revert data. */
  isSame: boolean;
}

const precedenceOf = (operator: string) => BINARY_OPERATORS.find(([, text]) => text === operator)?.[2] ?? 0;

/** How evaluating it may fail: by `overflow`, by `division` by zero, or in some `other` way. */
function failuresOf(body: Body, expression: Expression): Set<string> {
  const failing = actionsOf(body)
    .within(expression)
    .filter(({ footprint }) => footprint.has(Effect.Reverts));
  return new Set(
    failing.flatMap(({ node }) => {
      const wrapper = node.kind === 'Call' ? wrapperCalled(body, node) : undefined;
      const operator = node.kind === 'Binary' ? node.operator : wrapper?.panics ? wrapper.operator : '';
      if (operator !== '/' && operator !== '%') return operator ? 'overflow' : `other at ${node.start}`;
      const divisor = node.kind === 'Call' ? node.arguments.at(-1) : undefined;
      const type = divisor && body.bindings.typeOf(divisor);
      if (type?.kind === 'rational' && type.numerator > 0n) return [];
      const result = body.bindings.typeOf(node as Expression);
      return result.kind === 'integer' && !result.signed ? 'division' : `other at ${node.start}`;
    }),
  );
}

function operationOf(body: Body, call: Call): Operation | undefined {
  const wrapper = wrapperCalled(body, call);
  const [left, right] = body.bindings.callOf(call).arguments;
  if (!wrapper || !left || !right || call.names || body.isUnchecked(call)) return undefined;
  const { operator, panics } = wrapper;
  const divisor = body.bindings.typeOf(right);
  const isSafeDivision = (operator === '/' || operator === '%') && divisor.kind === 'rational';
  if (
    (isSafeDivision && divisor.numerator === 0n) ||
    gapsOf(call, left, right).some((gap) => hasComment(body.unit, gap))
  )
    return undefined;
  // Arguments are evaluated from the left, and in the legacy pipeline operands from the right.
  const [first, second] = [footprintOf(body, left), footprintOf(body, right)];
  const isIdle = (footprint: typeof first) => footprint.isRepeatable && !footprint.has(Effect.Reverts);
  const isApart = (acting: typeof first, idle: typeof first) => isIdle(idle) && !disturbs(body, acting, idle);
  const areInert = first.isInert && second.isInert && !(first.has(Effect.Queries) && second.has(Effect.Queries));
  if (!areInert && !isApart(first, second) && !isApart(second, first)) return undefined;
  const failures = [failuresOf(body, left), failuresOf(body, right)];
  const keepsOrder =
    failures.some(({ size }) => size === 0) || new Set(failures.flatMap((kinds) => [...kinds])).size === 1;
  return { call, operator, left, right, isSame: (panics || isSafeDivision) && keepsOrder };
}

const gapsOf = (call: Call, left: Expression, right: Expression) =>
  [
    { start: call.start, end: left.start },
    { start: left.end, end: right.start },
    { start: right.end, end: call.end },
  ] as const;

/** By statement, since each one's parentheses depend on which of the others become operators. */
export function operationsOf(body: Body): Operation[][] {
  const groups = new Map<Node | undefined, Operation[]>();
  for (const call of body.all('Call')) {
    const operation = operationOf(body, call);
    if (operation) append(groups, body.statementOf(call), operation);
  }
  return [...groups.values()];
}

/** Turns the calls into operators, with only the parentheses that are needed, and the line breaks of a chain. */
export function toOperators(body: Body, operations: Operation[]): Edit[] {
  const { unit, bindings } = body;
  const byCall = new Map<Node, Operation>(operations.map((operation) => [operation.call, operation]));
  const operands = new Set<Node>(operations.flatMap(({ left, right }) => [left, right]));
  const strengthOf = (expression: Expression) => {
    if (expression.kind === 'Conditional' || expression.kind === 'Assignment') return 0;
    const operator = expression.kind === 'Binary' ? expression.operator : byCall.get(expression)?.operator;
    return operator ? precedenceOf(operator) : Number.POSITIVE_INFINITY;
  };
  const isWord = (expression: Expression) => {
    const type = bindings.typeOf(expression);
    return type.kind === 'integer' && type.bits === 256;
  };
  return operations.flatMap(({ call, operator, left, right }) => {
    const strength = precedenceOf(operator);
    const parent = body.parentOf(call);
    const isExposed =
      !operands.has(call) &&
      (parent?.kind === 'Binary'
        ? strengthOf(parent) + Number(parent.right === call) > strength
        : parent?.kind === 'Unary' || parent?.kind === 'MemberAccess');
    const widening = isWord(left) || isWord(right) ? '' : 'uint256';
    const [openLeft, closeLeft] = widening || strengthOf(left) < strength ? [`${widening}(`, ')'] : ['', ''];
    const [openRight, closeRight] = strengthOf(right) <= strength ? ['(', ')'] : ['', ''];
    const [before, between, after] = gapsOf(call, left, right);
    const space = /\n[ \t]*/.exec(body.text(between))?.[0] ?? ' ';
    return [
      replace(unit, before, (isExposed ? '(' : '') + openLeft),
      replace(unit, between, `${closeLeft}${space}${operator} ${openRight}`),
      replace(unit, after, closeRight + (isExposed ? ')' : '')),
    ].filter(({ start, end, text }) => start < end || text !== '');
  });
}
