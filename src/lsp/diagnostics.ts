import { resolve } from 'node:path';
import { type Diagnostic, DiagnosticSeverity, type Position, Range } from 'vscode-languageserver';
import type { Severity, SourceFinding, Warning } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { placedText, savingText } from '../report/phrases.ts';
import { printable } from '../report/printable.ts';
import type { Verdict } from './review.ts';
import type { Workspace } from './workspace.ts';

const SOURCE = 'solassay';

const LEVELS: Record<Severity, DiagnosticSeverity> = {
  high: DiagnosticSeverity.Error,
  medium: DiagnosticSeverity.Warning,
  low: DiagnosticSeverity.Information,
  gas: DiagnosticSeverity.Information,
  info: DiagnosticSeverity.Hint,
};

/** Our columns count UTF-16 units, as the protocol's do by default. */
export function rangeOf({ line, column, endLine, endColumn }: SourceFinding): Range {
  return Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);
}

const isBefore = (first: Position, second: Position) =>
  (first.line - second.line || first.character - second.character) < 0;

export function touches(first: Range, second: Range): boolean {
  return !isBefore(first.end, second.start) && !isBefore(second.end, first.start);
}

/** The code on a line, without its indentation. */
export function lineRange(file: SourceFile | undefined, line: number): Range {
  const text = file?.lineText(line) ?? '';
  return Range.create(line - 1, Math.max(0, text.search(/\S/)), line - 1, text.trimEnd().length);
}

export function diagnosticOf(finding: SourceFinding, { subject }: Verdict, workspace: Workspace): Diagnostic {
  const { rule, severity, confidence, message, saving, trace } = finding;
  const doubt = confidence === 'possible' ? '(possible)' : '';
  return {
    range: rangeOf(finding),
    severity: LEVELS[severity],
    source: SOURCE,
    code: rule,
    message: printable([message, saving && savingText(saving), doubt].filter(Boolean).join(' ')),
    relatedInformation: trace.map((step) => ({
      location: {
        uri: workspace.uriOf(resolve(subject.cwd, step.file)),
        range: lineRange(subject.sources.units.find(({ file }) => file.path === step.file)?.file, step.line),
      },
      message: printable(step.message),
    })),
  };
}

export function diagnosticsOf(verdict: Verdict, workspace: Workspace): Diagnostic[] {
  const { name, unit } = verdict.subject;
  const placed = (fault: Warning): Pick<Diagnostic, 'range' | 'message' | 'source'> => {
    const { file, line, column = 1, message } = fault;
    if (file !== name || line === undefined)
      return {
        source: SOURCE,
        range: lineRange(unit?.file, 1),
        message: placedText(file === name ? { message } : fault),
      };
    const [word = ''] = /^(?:[\w$]+|\/[/*].*|.)/u.exec(unit?.file.lineText(line).slice(column - 1) ?? '') ?? [];
    const range = Range.create(line - 1, column - 1, line - 1, column - 1 + word.length);
    return { source: SOURCE, range, message: printable(message) };
  };
  return [
    ...verdict.problems.map((problem) => ({
      ...placed(problem),
      code: problem.kind,
      severity: problem.kind === 'syntax' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
    })),
    ...verdict.findings.map((finding) => diagnosticOf(finding, verdict, workspace)),
    ...verdict.warnings.map((warning) => ({
      ...placed(warning),
      code: 'suppression',
      severity: DiagnosticSeverity.Warning,
    })),
  ];
}
