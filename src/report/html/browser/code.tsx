import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Span } from '../../../core/source-file.ts';
import { counted } from '../../phrases.ts';
import { printable } from '../../printable.ts';
import { type Place, useSurroundings } from './context.ts';
import { PlaceLink } from './parts.tsx';
import { type Token, textOf } from './tokens.ts';

const WIDEST_LINE = 500;
/** Of a span that runs over many lines. */
const MOST_MARKED_LINES = 24;
const UNFOLDED_AT_ONCE = 200;

/** One highlighted line. A giant one is cut to a window around its first mark. */
export function Line({ tokens, marks = [] }: { tokens: readonly Token[]; marks?: readonly Span[] }) {
  const { length } = textOf(tokens);
  const from = length > WIDEST_LINE ? Math.max(0, (marks[0]?.start ?? 0) - WIDEST_LINE / 4) : 0;
  const to = from + WIDEST_LINE;
  const pieces: ComponentChildren[] = [];
  let offset = 0;
  for (const { text, kind } of tokens) {
    const end = Math.min(to, offset + text.length);
    for (let start = Math.max(from, offset); start < end; ) {
      const mark = marks.find((each) => each.end > start);
      const isMarked = mark !== undefined && mark.start <= start;
      const stop = Math.min(end, (isMarked ? mark.end : mark?.start) ?? end);
      const Tag = isMarked ? 'mark' : 'span';
      pieces.push(<Tag data-token={kind}>{printable(text.slice(start - offset, stop - offset))}</Tag>);
      start = stop;
    }
    offset += text.length;
  }
  return (
    <code>
      {from > 0 && '…'}
      {pieces}
      {to < length && '…'}
    </code>
  );
}

/** What is added to one line. */
export interface LineExtra {
  /** From 0 to 1. */
  heat?: number;
  margin?: ComponentChildren;
  below?: ComponentChildren;
}

interface CodeProps {
  file: string;
  mark?: Place;
  extras?: ReadonlyMap<number, LineExtra>;
  /** Lines to show on each side of the mark and the extras. */
  context?: number;
  /** Without the file's name. */
  isBare?: boolean;
}

/** The lines of a file that matter, with the rest folded away. */
export function Code({ file, mark, extras, context = 2, isBare }: CodeProps) {
  const lines = useSurroundings().listings.get(file)?.lines;
  const [unfolded, setUnfolded] = useState<[number, number][]>([]);
  if (!lines) return null;

  const lastMarked = mark ? Math.min(mark.endLine ?? mark.line, mark.line + MOST_MARKED_LINES) : 0;
  const wanted = [...(extras?.keys() ?? [])].map((line): [number, number] => [line - context, line + context]);
  if (mark) wanted.push([mark.line - context, lastMarked + context]);
  const hasMargin = [...(extras?.values() ?? [])].some(({ margin }) => margin !== undefined);

  const row = (line: number) => {
    const tokens = lines[line - 1] ?? [];
    const { heat, margin, below } = extras?.get(line) ?? {};
    const isMarked = mark !== undefined && line >= mark.line && line <= lastMarked;
    return [
      <div key={line} class={isMarked ? 'row marked' : 'row'} style={{ '--heat': heat }}>
        {hasMargin && <span class="margin">{margin}</span>}
        <span class="number">{line}</span>
        <Line tokens={tokens} marks={isMarked ? spanOf(mark) : []} />
      </div>,
      below,
    ];
  };
  const fold = (first: number, last: number) => {
    // The lines nearest to what is already shown come first.
    const start = first === 1 ? Math.max(1, last - UNFOLDED_AT_ONCE) : first;
    const range: [number, number] = [start, Math.min(last, start + UNFOLDED_AT_ONCE)];
    return (
      <button key={-first} type="button" class="fold" onClick={() => setUnfolded([...unfolded, range])}>
        ⋯ {counted(last - first + 1, 'line')}
      </button>
    );
  };

  const rows: ComponentChildren[] = [];
  let next = 1;
  for (const [first, last] of [...wanted, ...unfolded].sort(([one], [other]) => one - other)) {
    // A fold takes as much room as a line or two.
    if (first > next + 2 && first <= lines.length) {
      rows.push(fold(next, first - 1));
      next = first;
    }
    for (; next <= Math.min(last, lines.length); next++) rows.push(...row(next));
  }
  if (next <= lines.length) rows.push(fold(next, lines.length));

  return (
    <figure class="code">
      {!isBare && (
        <figcaption>
          <PlaceLink at={mark ?? { file }} />
        </figcaption>
      )}
      {rows}
    </figure>
  );
}

/** A span over several lines is shown by their tint alone. */
function spanOf({ line, column, endLine, endColumn }: Place): Span[] {
  return column && endColumn && endLine === line ? [{ start: column - 1, end: endColumn - 1 }] : [];
}
