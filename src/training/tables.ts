import { markdownTable } from 'markdown-table';
import { mean, sampleStandardDeviation } from 'simple-statistics';

/** Markdown that also reads well in a terminal. The first `labelColumns` are text, and the rest figures. */
export function table(header: readonly string[], rows: readonly (string | number)[][], labelColumns = 1): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => String(cell).replace(/[\\|<[]/g, '\\$&')));
  return markdownTable(cells, { align: header.map((_, column) => (column < labelColumns ? 'l' : 'r')) });
}

/** One value, or the mean and standard deviation of several, such as one for each fold. */
export function figure(values: number | readonly number[], digits = 3): string {
  const all = [values].flat();
  if (all.length === 0 || all.some(Number.isNaN)) return '-';
  const spread = all.length > 1 ? ` ± ${sampleStandardDeviation(all).toFixed(digits)}` : '';
  return `${mean(all).toFixed(digits)}${spread}`;
}

/** As `figure`, for shares from 0 to 1. */
export function percent(shares: number | readonly number[], digits = 2): string {
  return figure(
    [shares].flat().map((share) => 100 * share),
    digits,
  );
}
