import type { Statement } from '../syntax/tree.ts';

/** Visits a statement and all within it, in source order. */
export function forEachStatement(root: Statement, visit: (statement: Statement) => void): void {
  let statement: Statement | undefined = root;
  while (statement?.kind === 'If') {
    visit(statement);
    forEachStatement(statement.whenTrue, visit);
    statement = statement.whenFalse;
  }
  if (!statement) return;
  visit(statement);
  if (statement.kind === 'Block') {
    for (const inner of statement.statements) forEachStatement(inner, visit);
  } else if (statement.kind === 'Loop') {
    if (statement.initial) forEachStatement(statement.initial, visit);
    forEachStatement(statement.body, visit);
  } else if (statement.kind === 'Try') {
    for (const clause of statement.clauses) forEachStatement(clause.body, visit);
  }
}
