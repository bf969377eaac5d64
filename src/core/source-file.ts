import type { Problem } from './result.ts';

/** Offsets into `SourceFile.text`, in UTF-16 units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export const contains = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

export const overlap = (first: Span, second: Span) => first.start < second.end && second.start < first.end;

export interface Position {
  line: number;
  column: number;
}

export class SourceFile {
  /** Without a byte order mark, and with every line end as LF, so that how a file was saved changes no result. */
  readonly text: string;
  private lineStarts: number[] | undefined;

  /** `path` is the name that results show, and `stableName` one that is the same from any working folder. */
  constructor(
    readonly path: string,
    text: string,
    readonly stableName = path,
  ) {
    const unmarked = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
    this.text = unmarked.includes('\r') ? unmarked.replace(/\r\n?/g, '\n') : unmarked;
  }

  get lineCount(): number {
    return this.starts().length;
  }

  /** Lines and columns start at 1. */
  position(offset: number): Position {
    const starts = this.starts();
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  place(offset: number): { file: string; line: number } {
    return { file: this.path, line: this.position(offset).line };
  }

  offset({ line, column }: Position): number {
    return (this.starts()[line - 1] ?? this.text.length) + column - 1;
  }

  lineText(line: number): string {
    const starts = this.starts();
    return this.text.slice(starts[line - 1] ?? this.text.length, (starts[line] ?? this.text.length + 1) - 1);
  }

  slice(span: Span): string {
    return this.text.slice(span.start, span.end);
  }

  problem(kind: Problem['kind'], offset: number, message: string): Problem {
    return { kind, message, file: this.path, ...this.position(offset) };
  }

  private starts(): number[] {
    if (this.lineStarts) return this.lineStarts;
    const starts = [0];
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) starts.push(at + 1);
    this.lineStarts = starts;
    return starts;
  }
}
