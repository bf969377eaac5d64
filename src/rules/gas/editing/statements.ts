import type { Statement } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import type { Body } from '../body.ts';
import { hasComment, insert, removeLine, replace } from './edits.ts';
import { afterTrailingComment, indentationAt, indentLines, joinLines, startsLine, stepAt } from './indentation.ts';

/** New lines come without indentation. Each tab that opens one stands for a level. */
type Lines = readonly string[];

interface Room {
  indentation: string;
  step: string;
  /** The braces that a lone body of an `if` or a loop needs to become several statements. */
  open: Edit[];
  close: Edit[];
  /** How far that moves the statement to the right. */
  shift: string;
}

function roomFor(body: Body, statement: Statement): Room {
  const { unit } = body;
  const step = stepAt(unit, statement.start);
  const own = indentationAt(unit, statement.start);
  const parent = body.parentOf(statement);
  if (parent?.kind !== 'If' && parent?.kind !== 'Loop')
    return { indentation: own, step, open: [], close: [], shift: '' };
  const isOnOwnLine = startsLine(unit, statement.start);
  const outer = isOnOwnLine ? indentationAt(unit, parent.start) : own;
  const indentation = isOnOwnLine ? own : outer + step;
  const { text } = unit.file;
  let start = statement.start;
  while (/\s/.test(text[start - 1] ?? '')) start--;
  const followsComment = hasComment(unit, { start: text.lastIndexOf('\n', start - 1) + 1, end: start });
  const opening = followsComment ? `\n${outer}{` : ' {';
  return {
    indentation,
    step,
    open: [replace(unit, { start, end: statement.start }, `${opening}\n${indentation}`)],
    close: [insert(unit, afterTrailingComment(unit, statement.end), `\n${outer}}`)],
    shift: isOnOwnLine ? '' : step,
  };
}

/** Puts statements before and after one, with braces if it was the lone body of an `if` or a loop. */
export function surround(body: Body, statement: Statement, before: Lines, after: Lines): Edit[] {
  const { unit } = body;
  const { indentation, step, open, close, shift } = roomFor(body, statement);
  const isInline = open.length === 0 && !startsLine(unit, statement.start);
  const gap = isInline ? ' ' : `\n${indentation}`;
  const join = (lines: Lines) => (isInline ? inline(lines) : joinLines(lines, indentation, step));
  const end = isInline ? statement.end : afterTrailingComment(unit, statement.end);
  return [
    ...open,
    ...(before.length > 0 ? [insert(unit, statement.start, join(before) + gap)] : []),
    ...indentLines(unit, statement, shift),
    ...(after.length > 0 ? [insert(unit, end, gap + join(after))] : []),
    ...close,
  ];
}

const inline = (lines: Lines) => lines.map((line) => line.trim() + (line.startsWith('//') ? '\n' : '')).join(' ');

export const insertBefore = (body: Body, statement: Statement, lines: Lines) => surround(body, statement, lines, []);

export const insertAfter = (body: Body, statement: Statement, lines: Lines) => surround(body, statement, [], lines);

/** The lines may hold several statements, or an `if` that must not catch a following `else`. */
export function replaceStatement(body: Body, statement: Statement, lines: Lines): Edit[] {
  const { indentation, step, open, close } = roomFor(body, statement);
  const isInline = open.length === 0 && !startsLine(body.unit, statement.start);
  const text = isInline ? inline(lines) : joinLines(lines, indentation, step);
  return [...open, replace(body.unit, statement, text), ...close];
}

export function removeStatement(body: Body, statement: Statement): Edit {
  const isInBlock = body.parentOf(statement)?.kind === 'Block';
  return isInBlock ? removeLine(body.unit, statement) : replace(body.unit, statement, '{}');
}

/** For a statement that declares nothing, is not in an `unchecked` block and holds neither one nor a `_`. */
export function wrapUnchecked(body: Body, statement: Statement): Edit[] {
  const { unit } = body;
  const { indentation, step, open, close, shift } = roomFor(body, statement);
  if (open.length === 0 && !startsLine(unit, statement.start))
    return [insert(unit, statement.start, 'unchecked { '), insert(unit, statement.end, ' }')];
  return [
    ...open,
    insert(unit, statement.start, `unchecked {\n${indentation}${step}`),
    ...indentLines(unit, statement, shift + step),
    insert(unit, afterTrailingComment(unit, statement.end), `\n${indentation}}`),
    ...close,
  ];
}
