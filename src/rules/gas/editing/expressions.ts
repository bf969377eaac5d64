import type { BinaryOperator, Expression } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bare } from '../body.ts';
import { edited, hasComment, insert, nextTokenAt, replace } from './edits.ts';

const OPPOSITES: Partial<Record<BinaryOperator, BinaryOperator>> = {
  '==': '!=',
  '!=': '==',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};

/** Whether it binds less tightly than a prefix operator. */
export function isCompound({ kind }: Expression): boolean {
  return kind === 'Binary' || kind === 'Conditional' || kind === 'Assignment';
}

/** Its text, in parentheses if an operator next to it could take it apart. */
export function operandText(body: Body, expression: Expression): string {
  return isCompound(expression) ? `(${body.text(expression)})` : body.text(expression);
}

/** Replaces an expression by one with an operator, in parentheses where the place needs them. */
export function replaceByCompound(body: Body, expression: Expression, text: string): Edit {
  const parent = body.parentOf(expression);
  const isOperand =
    parent?.kind === 'Binary' ||
    parent?.kind === 'Unary' ||
    ((parent?.kind === 'MemberAccess' || parent?.kind === 'IndexAccess') && parent.base === expression);
  return replace(body.unit, expression, isOperand ? `(${text})` : text);
}

/** Replaces the operator of `left operator right` and keeps the comments around it. */
function replaceOperator(body: Body, { left, operator }: Expression & { kind: 'Binary' }, text: string): Edit {
  const start = nextTokenAt(body.unit, left.end);
  return replace(body.unit, { start, end: start + operator.length }, text);
}

/** `x > 0` for an unsigned `x`. */
function isPositiveTest({ bindings }: Body, { left, operator, right }: Expression & { kind: 'Binary' }): boolean {
  const type = bindings.typeOf(left);
  return operator === '>' && right.kind === 'Literal' && right.text === '0' && type.kind === 'integer' && !type.signed;
}

/** The edits that turn a condition into its opposite, with the same operands evaluated in the same order. */
function negation(body: Body, condition: Expression): Edit[] {
  const { unit, bindings } = body;
  const edits: Edit[] = [];
  const drop = (start: number, end: number) => edits.push(replace(unit, { start, end }, ''));
  const wrap = ({ start, end }: Expression, opening: string) =>
    edits.push(insert(unit, start, opening), insert(unit, end, ')'));
  const visit = (expression: Expression): void => {
    const inner = bare(expression);
    const opposite =
      inner.kind === 'Binary' &&
      !bindings.operatorOf(inner) &&
      (isPositiveTest(body, inner) ? '==' : OPPOSITES[inner.operator]);
    if (inner.kind === 'Binary' && opposite) edits.push(replaceOperator(body, inner, opposite));
    else if (inner.kind === 'Unary' && inner.operator === '!') drop(inner.start, inner.start + 1);
    else if (inner.kind === 'Literal') edits.push(replace(unit, inner, inner.text === 'true' ? 'false' : 'true'));
    else if (inner.kind === 'Binary' && isChain(inner)) {
      let link: Expression = inner;
      for (; link.kind === 'Binary' && link.operator === inner.operator; link = link.left) {
        visit(link.right);
        edits.push(replaceOperator(body, link, link.operator === '&&' ? '||' : '&&'));
      }
      visit(link);
    } else if (isCompound(expression)) wrap(expression, '!(');
    else edits.push(insert(unit, expression.start, '!'));
  };
  visit(condition);
  return edits;
}

/** `a && b && c` or `a || b || c`. Where the two are mixed without parentheses, swapping them would regroup. */
function isChain({ operator, left, right }: Expression & { kind: 'Binary' }): boolean {
  if (operator !== '||') return operator === '&&';
  const isConjunction = (operand: Expression) => operand.kind === 'Binary' && operand.operator === '&&';
  let link = left;
  for (; link.kind === 'Binary' && link.operator === '||'; link = link.left)
    if (isConjunction(link.right)) return false;
  return !isConjunction(link) && !isConjunction(right);
}

/** For a place that needs no parentheses around it. */
export function negatedText(body: Body, condition: Expression): string {
  const inner = bare(condition);
  const isPlain = inner.kind === 'Unary' && inner.operator === '!' && !hasComment(body.unit, condition);
  if (isPlain) return body.text(bare(inner.operand));
  return edited(body.unit, condition, negation(body, condition));
}
