import type { SourceFinding } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';

const keyOf = ({ fingerprint, severity, message }: SourceFinding) => `${fingerprint} ${severity} ${message}`;

/**
 * What a file's heirs and callers last changed about its findings. It is applied to those of the file alone while the
 * user types, so that such findings do not come and go with each key.
 */
export class Correction {
  private readonly dropped: Set<string>;
  private added: SourceFinding[];

  constructor(
    private file: SourceFile,
    alone: readonly SourceFinding[],
    inProgram: readonly SourceFinding[],
  ) {
    const [before, after] = [new Set(alone.map(keyOf)), new Set(inProgram.map(keyOf))];
    this.dropped = new Set([...before].filter((key) => !after.has(key)));
    this.added = inProgram.filter((finding) => !before.has(keyOf(finding)));
  }

  apply(file: SourceFile, alone: readonly SourceFinding[]): SourceFinding[] {
    this.added = moved(this.added, this.file, file);
    this.file = file;
    const kept = alone.filter((finding) => !this.dropped.has(keyOf(finding)));
    const shown = new Set(kept.map(({ fingerprint }) => fingerprint));
    return [...kept, ...this.added.filter(({ fingerprint }) => !shown.has(fingerprint))];
  }
}

/** The findings where they stand after an edit, less those whose code it changed. */
function moved(findings: SourceFinding[], before: SourceFile, after: SourceFile): SourceFinding[] {
  if (findings.length === 0 || before.text === after.text) return findings;
  const growth = after.text.length - before.text.length;
  let start = 0;
  while (before.text[start] === after.text[start]) start++;
  let end = before.text.length;
  while (Math.min(end, end + growth) > start && before.text[end - 1] === after.text[end - 1 + growth]) end--;
  const lines = after.lineCount - before.lineCount;
  const firstMoved = before.position(end).line;

  return findings.flatMap((finding) => {
    const [from, to] = [before.offset(finding), before.offset({ line: finding.endLine, column: finding.endColumn })];
    if (from < end && start < to) return [];
    const shift = from >= end ? growth : 0;
    const last = after.position(to + shift);
    const trace = finding.trace.map((step) =>
      step.file === before.path && step.line >= firstMoved ? { ...step, line: step.line + lines } : step,
    );
    return { ...finding, ...after.position(from + shift), endLine: last.line, endColumn: last.column, trace };
  });
}
