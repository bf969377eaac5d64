import { targetsOf } from '../../../analysis/actions.ts';
import type { Assignment, Block, Expression, ExpressionStatement, Unary } from '../../../syntax/tree.ts';
import type { Body } from '../body.ts';
import { isResizing, isStoredValue } from './loads.ts';

/** A statement of a block that does nothing but assign, update or delete one value in storage. */
export interface Store {
  statement: ExpressionStatement;
  block: Block;
  change: Assignment | Unary;
  place: Expression;
}

export function storesIn(body: Body): Store[] {
  return body.all('ExpressionStatement').flatMap((statement) => {
    const { expression: change } = statement;
    if (change.kind !== 'Assignment' && change.kind !== 'Unary') return [];
    const place = change.kind === 'Assignment' ? change.target : change.operand;
    const block = body.parentOf(statement);
    const isStore = block?.kind === 'Block' && targetsOf(change).includes(place) && isStoredValue(body, place);
    return isStore && !isResizing(body, place) ? { statement, block, change, place } : [];
  });
}
