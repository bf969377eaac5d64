import type { Type } from '../../../semantics/types.ts';
import type { Expression, Loop, VariableDeclaration } from '../../../syntax/tree.ts';
import { type Body, bare } from '../body.ts';
import { footprintOf } from '../order.ts';

type Integer = Extract<Type, { kind: 'integer' }>;

/** An unsigned local that only a `for` loop's step changes, by one. */
export interface Counter {
  variable: VariableDeclaration;
  type: Integer;
  step: Expression;
  direction: '++' | '--';
  /** The step cannot overflow. */
  isBounded: boolean;
}

function conjunctsOf(condition: Expression | undefined): Expression[] {
  const node = condition && bare(condition);
  if (node?.kind === 'Binary' && node.operator === '&&') return [node.left, node.right].flatMap(conjunctsOf);
  return node ? [node] : [];
}

function stepOf(step: Expression): { target: Expression; direction: Counter['direction'] } | undefined {
  if (step.kind === 'Unary' && (step.operator === '++' || step.operator === '--'))
    return { target: step.operand, direction: step.operator };
  if (step.kind !== 'Assignment' || step.value.kind !== 'Literal' || step.value.text !== '1' || step.value.denomination)
    return undefined;
  if (step.operator !== '+' && step.operator !== '-') return undefined;
  return { target: step.target, direction: step.operator === '+' ? '++' : '--' };
}

/** The largest value that an unsigned expression can have. */
function ceilingOf(type: Type): bigint | undefined {
  if (type.kind === 'rational') return type.denominator === 1n && type.numerator >= 0n ? type.numerator : undefined;
  return type.kind === 'integer' && !type.signed ? 2n ** BigInt(type.bits) - 1n : undefined;
}

function isKeptInRange(
  body: Body,
  test: Expression,
  { variable, type, direction }: Omit<Counter, 'isBounded'>,
): boolean {
  if (test.kind !== 'Binary' || !['<', '<=', '>', '>='].includes(test.operator)) return false;
  const [lower, upper] = test.operator.startsWith('<') ? [test.left, test.right] : [test.right, test.left];
  const isStrict = test.operator.length === 1;
  const [own, other] = direction === '++' ? [lower, upper] : [upper, lower];
  const ceiling = ceilingOf(body.bindings.typeOf(other));
  if (bare(own).kind !== 'Identifier' || body.variableOf(own) !== variable || ceiling === undefined) return false;
  return direction === '--' ? isStrict : ceiling + (isStrict ? 0n : 1n) < 2n ** BigInt(type.bits);
}

export function counterOf(body: Body, loop: Loop): Counter | undefined {
  const { step, condition, initial } = loop;
  const change = step && stepOf(step);
  const variable = change?.target.kind === 'Identifier' ? body.variableOf(change.target) : undefined;
  if (!step || !change || !variable || variable.role === 'state') return undefined;
  const type = body.program.semantics.typeOfVariable(variable);
  if (type.kind !== 'integer' || type.signed) return undefined;
  if ([loop.body, condition].some((part) => part && footprintOf(body, part).assigns.has(variable))) return undefined;
  const counter = { variable, type, step, direction: change.direction };
  // No transaction has the gas to count 256 bits up from a small start.
  const isOwn = initial?.kind === 'VariableStatement' && initial.variables[0] === variable;
  const start = isOwn ? (initial.value ? ceilingOf(body.bindings.typeOf(initial.value)) : 0n) : undefined;
  const isEndless = change.direction === '++' && type.bits === 256 && start !== undefined && start < 2n ** 128n;
  return {
    isBounded: isEndless || conjunctsOf(condition).some((test) => isKeptInRange(body, test, counter)),
    ...counter,
  };
}
