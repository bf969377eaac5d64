import type { Edit } from '../../rewrite.ts';
import { bare } from '../body.ts';
import { commentsIn } from '../editing/edits.ts';
import { negatedText } from '../editing/expressions.ts';
import { indentationAt } from '../editing/indentation.ts';
import { replaceStatement } from '../editing/statements.ts';
import type { Check } from './messages.ts';

const WIDEST_LINE = 120;

/** Makes a check run `failure` where it would have reverted. Comments from inside it go above it. */
export function failWith({ body, statement, condition }: Check, failure: string[]): Edit[] {
  const { unit } = body;
  const inner = condition && bare(condition);
  const isAlways = !inner || (inner.kind === 'Literal' && inner.text === 'false');
  const gaps = isAlways
    ? [statement]
    : [
        { start: statement.start, end: inner.start },
        { start: inner.end, end: statement.end },
      ];
  const comments = gaps.flatMap((gap) => commentsIn(unit, gap));
  if (isAlways) return replaceStatement(body, statement, [...comments, ...failure]);
  const test = negatedText(body, inner);
  const short = `if (${test}) ${failure.join(' ')}`;
  const isShort =
    failure.length === 1 &&
    !test.includes('\n') &&
    indentationAt(unit, statement.start).length + short.length <= WIDEST_LINE;
  const head = test.includes('\n') ? ['if (', `\t${test}`, ') {'] : [`if (${test}) {`];
  const lines = isShort ? [short] : [...head, ...failure.map((line) => `\t${line}`), '}'];
  return replaceStatement(body, statement, [...comments, ...lines]);
}
