import type { AttentionPath, GasVerdict } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { excerpt } from './excerpt.ts';
import type { Colours } from './phrases.ts';
import { grouped, printable } from './printable.ts';

const FUNCTIONS_SHOWN = 3;

/**
 * Gives what goes under a contract's row: its dearest entry points, and each path as source lines with its refactoring.
 * Heirs share paths, so one that has been quoted is only named.
 */
export function gasWriter(sources: ReadonlyMap<string, SourceFile>, { dim }: Colours) {
  const quoted = new Set<string>();

  function sourceLines({ steps, refactoring }: AttentionPath, home: string): string[] {
    const width = Math.max(...steps.map(({ line }) => String(line).length));
    const lines = steps.flatMap(({ file, line, name }, at) => {
      const before = steps[at - 1] ?? { file: home, line: 0 };
      if (before.file === file && before.line === line) return [];
      const source = sources.get(file);
      const text = source && excerpt(source, { line, column: 1, endLine: line, endColumn: 1 })[0]?.text;
      const heading = before.file === file ? [] : [dim(printable(file))];
      return [...heading, `${dim(`${String(line).padStart(width)} │`)} ${text ?? printable(name)}`];
    });
    return [...lines, printable(refactoring)].map((line) => `      ${line}`);
  }

  return ({ functions, paths }: GasVerdict, home: string): string[] => {
    const dearest = functions.slice(0, FUNCTIONS_SHOWN).map(({ signature, gas, perItem }) => {
      const growth = perItem ? ` (${grouped(perItem)} an item)` : '';
      return `${printable(signature.replace(/\(.*/, ''))} ${grouped(gas)}${growth}`;
    });
    const lines = dearest.length > 0 ? [`    ${dim('predicted gas')}  ${dearest.join(', ')}`] : [];
    for (const path of paths) {
      const names = path.steps.map(({ name }) => printable(name)).join(' → ');
      lines.push(`    ${dim(`${path.weight.toFixed(2)} of the gas at stake`)}  ${names}`);
      const key = JSON.stringify(path.steps);
      if (!quoted.has(key)) lines.push(...sourceLines(path, home));
      quoted.add(key);
    }
    return lines;
  };
}
