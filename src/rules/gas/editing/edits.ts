import type { Span } from '../../../core/source-file.ts';
import { STRINGS_AND_COMMENTS } from '../../../syntax/comments.ts';
import type { SourceUnit } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';

export function replace(unit: SourceUnit, { start, end }: Span, text: string): Edit {
  return { unit, start, end, text };
}

export function insert(unit: SourceUnit, offset: number, text: string): Edit {
  return { unit, start: offset, end: offset, text };
}

/** The text of `span` with edits that lie in it and do not overlap. Insertions at one place keep their order. */
export function edited(unit: SourceUnit, span: Span, edits: readonly Edit[]): string {
  const { text } = unit.file;
  let result = '';
  let from = span.start;
  for (const edit of edits.toSorted((first, second) => first.start - second.start || first.end - second.end)) {
    result += text.slice(from, edit.start) + edit.text;
    from = edit.end;
  }
  return result + text.slice(from, span.end);
}

/** Removes a statement or declaration, and its line if nothing else stands there. Comments stay. */
export function removeLine(unit: SourceUnit, span: Span): Edit {
  const { text } = unit.file;
  const lineStart = text.lastIndexOf('\n', span.start - 1) + 1;
  let { end } = span;
  while (text[end] === ' ' || text[end] === '\t') end++;
  const isAlone = text[end] === '\n' && text.slice(lineStart, span.start).trim() === '';
  return replace(unit, isAlone ? { start: lineStart, end: end + 1 } : { start: span.start, end }, '');
}

/** Past white space and comments. */
export function nextTokenAt(unit: SourceUnit, offset: number): number {
  const gap = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
  gap.lastIndex = offset;
  gap.exec(unit.file.text);
  return gap.lastIndex;
}

export function commentsIn(unit: SourceUnit, span: Span): string[] {
  return (unit.file.slice(span).match(STRINGS_AND_COMMENTS) ?? []).filter((text) => text.startsWith('/'));
}

/** Whether replacing the span would lose a comment. */
export const hasComment = (unit: SourceUnit, span: Span) => commentsIn(unit, span).length > 0;
