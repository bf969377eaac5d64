import type { Binary, Expression } from '../../../syntax/tree.ts';

/** The operands of `a && b && c`, from the left. */
export function operandsOf(chain: Binary): Expression[] {
  const operands: Expression[] = [];
  let link: Expression = chain;
  for (; link.kind === 'Binary' && link.operator === chain.operator; link = link.left) operands.push(link.right);
  return [link, ...operands.reverse()];
}

export const isConjunction = (expression: Expression): expression is Binary =>
  expression.kind === 'Binary' && expression.operator === '&&';
