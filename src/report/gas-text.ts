import type { AttentionStep, GasVerdict } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { excerpt } from './excerpt.ts';
import { printable } from './printable.ts';
import type { Colours } from './text.ts';

const FUNCTIONS_SHOWN = 3;

/** What goes under a contract's row: its dearest entry points, and each path as source lines with its refactoring. */
export function gasLines(
  { functions, paths }: GasVerdict,
  home: string,
  sources: ReadonlyMap<string, SourceFile>,
  { dim }: Colours,
): string[] {
  const dearest = functions.slice(0, FUNCTIONS_SHOWN).map(({ signature, gas, perItem }) => {
    const growth = perItem ? ` (${perItem.toLocaleString('en')} an item)` : '';
    return `${printable(signature.replace(/\(.*/, ''))} ${gas.toLocaleString('en')}${growth}`;
  });
  const place = ({ file, line }: AttentionStep) => printable(file === home ? String(line) : `${file}:${line}`);
  const quote = ({ file, line, name }: AttentionStep) => {
    const source = sources.get(file);
    return (source && excerpt(source, { line, column: 1, endLine: line, endColumn: 1 })[0]?.text) ?? printable(name);
  };
  return [
    ...(dearest.length > 0 ? [`    ${dim('predicted gas')}  ${dearest.join(', ')}`] : []),
    ...paths.flatMap(({ weight, steps, refactoring }) => {
      const width = Math.max(...steps.map((step) => place(step).length));
      const lines = steps.map((step) => `      ${dim(`${place(step).padStart(width)} │`)} ${quote(step)}`);
      return [
        `    ${dim(`${weight.toFixed(2)} of the score`)}  ${steps.map(({ name }) => printable(name)).join(' → ')}`,
        ...new Set(lines),
        `      ${printable(refactoring)}`,
      ];
    }),
  ];
}
