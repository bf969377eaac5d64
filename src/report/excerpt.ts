import type { SourceFinding } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { columns, printable } from './printable.ts';

export interface ExcerptLine {
  line: number;
  text: string;
  /** Spaces, then a caret under each column of the span. */
  underline: string;
}

const MOST_LINES = 3;
const MOST_BEFORE = 50;
const MOST_AFTER = 110;

/** The first lines of a finding's span, without their common indent, and cut to a window where they are giant. */
export function excerpt(
  file: SourceFile,
  span: Pick<SourceFinding, 'line' | 'column' | 'endLine' | 'endColumn'>,
): ExcerptLine[] {
  const count = Math.min(MOST_LINES, span.endLine - span.line + 1);
  const lines = Array.from({ length: count }, (_, index) => span.line + index)
    .map((line) => ({ line, text: file.lineText(line).trimEnd() }))
    .filter(({ text }) => text !== '');
  const indentOf = (text: string) => text.search(/[^ \t]/);
  const indent = Math.min(...lines.map(({ text }) => indentOf(text)));

  return lines.map(({ line, text }) => {
    const start = line === span.line ? Math.max(indent, span.column - 1) : indentOf(text);
    const isGiant = text.length - indent > MOST_BEFORE + MOST_AFTER;
    const from = isGiant ? Math.max(indent, start - MOST_BEFORE) : indent;
    const to = isGiant ? start + MOST_AFTER : text.length;
    const end = Math.min(to, line === span.endLine ? span.endColumn - 1 : text.length);
    const before = (from > indent ? '…' : '') + printable(text.slice(from, start));
    const marked = printable(text.slice(start, end));
    const after = printable(text.slice(Math.max(start, end), to)) + (to < text.length ? '…' : '');
    return {
      line,
      text: before + marked + after,
      underline: ' '.repeat(columns(before)) + '^'.repeat(columns(marked) || 1),
    };
  });
}
