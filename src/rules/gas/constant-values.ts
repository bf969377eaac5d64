import { foldBinary, foldUnary, wholeNumber } from '../../semantics/rationals.ts';
import type { Type } from '../../semantics/types.ts';
import { withoutComments } from '../../syntax/comments.ts';
import type { Expression, VariableDeclaration } from '../../syntax/tree.ts';
import type { Edit } from '../rewrite.ts';
import { type Body, bare, bodyOf } from './body.ts';
import { edited, replace } from './editing/edits.ts';

/** An integer that is known at compile time. */
export interface Known {
  value: bigint;
  /** The overflow checks that the legacy pipeline still runs to get it, with an exponentiation counting as several. */
  checks: number;
  /** Turn it into arithmetic on literals, which the compiler does itself. Undefined if that would not round as it does. */
  literals: Edit[] | undefined;
}

/** The value of a variable that is not declared constant, if it is known anyway. */
export type Settled = (variable: VariableDeclaration) => bigint | undefined;

const DEEPEST = 40;
const CHECKS: Record<string, number> = { '+': 1, '-': 1, '*': 1, '/': 1, '%': 1, '**': 5 };

export function fits(value: bigint, type: Type): boolean {
  return type.kind === 'integer' && (type.signed ? BigInt.asIntN : BigInt.asUintN)(type.bits, value) === value;
}

/** Undefined unless it is an integer constant in which nothing overflows or is cut short. */
export function knownValue(body: Body, expression: Expression, settled?: Settled, depth = 0): Known | undefined {
  const node = bare(expression);
  const type = body.bindings.typeOf(node);
  if (type.kind === 'rational')
    return type.denominator === 1n ? { value: type.numerator, checks: 0, literals: [] } : undefined;
  if (type.kind !== 'integer' || depth > DEEPEST) return undefined;
  const of = (operand: Expression | undefined, where = body) =>
    operand && knownValue(where, operand, settled, depth + 1);
  const result = (known: Known | undefined) => (known && fits(known.value, type) ? known : undefined);
  const leaf = (value: bigint | undefined, checks = 0, note = '') => {
    if (value === undefined) return undefined;
    const text = value < 0n ? `(${value})` : numberText(value);
    return result({ value, checks, literals: [replace(body.unit, node, text + note)] });
  };
  if (node.kind === 'Call') {
    const known = body.bindings.callOf(node).target.kind === 'conversion' ? of(node.arguments[0]) : undefined;
    return leaf(known?.value, known?.checks);
  }
  if (node.kind === 'Unary') {
    const known = node.operator === '-' ? of(node.operand) : undefined;
    const value = known && foldUnary('-', wholeNumber(known.value))?.numerator;
    return known && value !== undefined ? result({ ...known, value, checks: known.checks + 1 }) : undefined;
  }
  if (node.kind === 'Binary') {
    const right = of(node.right);
    const left = right && of(node.left);
    const exact = left && foldBinary(node.operator, wholeNumber(left.value), wholeNumber(right.value));
    if (!left || !exact) return undefined;
    const isWhole = exact.denominator === 1n && node.operator !== '>>';
    return result({
      value: exact.numerator / exact.denominator,
      checks: left.checks + right.checks + (CHECKS[node.operator] ?? 0),
      literals: isWhole && left.literals && right.literals ? [...left.literals, ...right.literals] : undefined,
    });
  }
  const variable = body.variableOf(node);
  if (!variable) return undefined;
  const note = ` /* ${variable.name} */`;
  if (variable.mutability !== 'constant') return leaf(settled?.(variable), 0, note);
  const known = of(variable.value, bodyOf(body.program, variable));
  return leaf(known?.value, known?.checks, note);
}

/** With an exponent in place of a long run of zeros. */
function numberText(value: bigint): string {
  return `${value}`.replace(/(?<=[1-9])0{6,}$/, (zeros) => `e${zeros.length}`);
}

/** The same number from literals alone, with comments that name what they stand for. */
export function foldedText(body: Body, expression: Expression, { value, literals }: Known): string {
  if (literals) return edited(body.unit, expression, literals);
  const source = withoutComments(body.text(expression));
  return `${numberText(value)} /* ${source.replace(/\s+/g, ' ')} */`;
}

/** A value that the compiler writes straight into the code, so that repeating it costs nothing. */
export function isLiteralValue(body: Body, expression: Expression, depth = 0): boolean {
  const { bindings } = body;
  const node = bare(expression);
  if (node.kind === 'Literal' || bindings.typeOf(node).kind === 'rational') return true;
  if (depth > DEEPEST) return false;
  if (node.kind === 'Unary') return node.operator === '~' && isLiteralValue(body, node.operand, depth + 1);
  if (node.kind === 'Call') {
    const { target } = bindings.callOf(node);
    const [argument] = node.arguments;
    if (target.kind === 'conversion') return argument !== undefined && isLiteralValue(body, argument, depth + 1);
    return target.kind === 'builtin' && target.name === 'keccak256' && argument?.kind === 'Literal';
  }
  if (node.kind !== 'Identifier' && node.kind !== 'MemberAccess') return false;
  const reference = bindings.referenceOf(node);
  if (reference?.kind === 'Builtin') return /^type\.(?:min|max|interfaceId)$/.test(reference.name);
  if (reference?.kind !== 'VariableDeclaration') return reference?.kind === 'EnumValue';
  const value = reference.mutability === 'constant' && reference.value;
  return value ? isLiteralValue(bodyOf(body.program, reference), value, depth + 1) : false;
}
