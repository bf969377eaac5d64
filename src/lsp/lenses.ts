import type { CodeLens } from 'vscode-languageserver';
import { grouped } from '../report/printable.ts';
import { lineRange } from './diagnostics.ts';
import type { Verdict } from './review.ts';

/** Predicted gas above each entry point. A lens without a command's name is shown as plain text. */
export function lensesOf({ functions, subject }: Verdict): CodeLens[] {
  return functions
    .toSorted((first, second) => first.line - second.line)
    .map(({ line, gas, perItem }) => ({
      range: lineRange(subject.unit?.file, line),
      command: {
        title: `about ${grouped(gas)} gas${perItem ? `, and ${grouped(perItem)} for each further item` : ''}`,
        command: '',
      },
    }));
}
