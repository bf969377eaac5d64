import type { Span } from '../../../core/source-file.ts';
import type { SourceUnit } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { insert } from './edits.ts';

const USUAL_STEP = '    ';

function lineUpTo({ file: { text } }: SourceUnit, offset: number): string {
  return text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
}

/** The white space that opens the line of `offset`. */
export function indentationAt(unit: SourceUnit, offset: number): string {
  return /^[ \t]*/.exec(lineUpTo(unit, offset))?.[0] ?? '';
}

export function startsLine(unit: SourceUnit, offset: number): boolean {
  return lineUpTo(unit, offset).trim() === '';
}

/** One level of indentation, as the contract or function around `offset` has it: a flattened file mixes styles. */
export function stepAt(unit: SourceUnit, offset: number): string {
  const outer = unit.members.find(({ end }) => offset < end);
  const inner =
    outer?.kind === 'ContractDefinition'
      ? outer.members[0]
      : outer?.kind === 'FunctionDefinition' && outer.body?.statements[0];
  if (!outer || !inner) return USUAL_STEP;
  return indentationAt(unit, inner.start).slice(indentationAt(unit, outer.start).length) || USUAL_STEP;
}

/** Joins lines for a place that is indented already. Each tab that opens a line stands for one more level. */
export function joinLines(lines: readonly string[], indentation: string, step: string): string {
  return lines
    .map((line, index) => {
      const stepped = line.replace(/^\t+/, (tabs) => step.repeat(tabs.length));
      return index === 0 || line === '' ? stepped : indentation + stepped;
    })
    .join('\n');
}

/** Moves the lines of a span, after its first, to the right. A line that goes on with a string stays. */
export function indentLines(unit: SourceUnit, span: Span, by: string): Edit[] {
  const breaks = unit.file.slice(span).matchAll(/(?<!\\)\n(?!\n)/g);
  return by === '' ? [] : [...breaks].map(({ index }) => insert(unit, span.start + index + 1, by));
}

/** The end of the line if only a `//` comment follows `offset` on it, so that the comment stays with its code. */
export function afterTrailingComment({ file: { text } }: SourceUnit, offset: number): number {
  const rest = /[ \t]*(\/\/.*)?(?=\n|$)/y;
  rest.lastIndex = offset;
  return offset + (rest.exec(text)?.[0].length ?? 0);
}
