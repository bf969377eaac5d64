import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { parse } from 'csv-parse';
import { describeError, InputError } from '../../core/errors.ts';
import { PAPER_COLUMNS } from '../../models/gdsan/paper.ts';
import { benchmarksIn, type Example } from './examples.ts';

const LABEL = 'label';
const FEWEST_OF_A_KIND = 20;

/** One contract as the paper sees it. */
export interface PaperRow {
  family: string;
  features: Float32Array;
  positive: boolean;
  /** The features of the same bytecode in disguise. */
  obfuscated?: Float32Array;
}

export const isCsv = (path: string) => /\.csv$/i.test(path);

/** From the sets in which people gave both verdicts. A contract is vulnerable if any class that was assessed is present. */
export function paperRowsOf(examples: readonly Example[]): PaperRow[] {
  const datasets = new Set(benchmarksIn(examples).map(({ dataset }) => dataset));
  const rows = examples.flatMap(({ family, dataset, paper, verdicts, obfuscated }) => {
    const known = Object.entries(verdicts).flatMap(([name, verdict]) => (name === 'other' ? [] : verdict));
    if (!paper || !datasets.has(dataset) || known.length === 0) return [];
    return { family, features: paper, positive: known.includes(true), obfuscated: obfuscated?.constant.paper };
  });
  return requireBothKinds(rows);
}

/** Files with the columns of BCCC-VolSCs-2023. An empty cell is zero, and equal rows are one family. */
export async function readPaperRows(paths: readonly string[]): Promise<PaperRow[]> {
  if (!paths.every(isCsv)) throw new InputError('give either CSV files or files of records, not both');
  const rows: PaperRow[] = [];
  for (const path of paths) {
    const parser = parse({ bom: true, trim: true, skip_empty_lines: true, info: true, columns: requireColumns });
    createReadStream(path)
      .on('error', (error) => parser.destroy(error))
      .pipe(parser);
    try {
      for await (const { record, info } of parser) rows.push(toRow(record, info.lines));
    } catch (error) {
      throw new InputError(`${path}: ${describeError(error)}`, { cause: error });
    }
  }
  return requireBothKinds(rows);
}

function requireColumns(header: string[]): string[] {
  const missing = [...PAPER_COLUMNS, LABEL].filter((name) => !header.includes(name));
  if (missing.length === 0) return header;
  throw new Error(`it lacks the column "${missing[0]}"${missing.length > 1 ? ` and ${missing.length - 1} more` : ''}`);
}

function toRow(record: Record<string, string>, line: number): PaperRow {
  const features = Float32Array.from(PAPER_COLUMNS, (name) => {
    const text = record[name] ?? '';
    const value = Math.fround(/^nan?$/i.test(text) ? 0 : Number(text));
    if (!Number.isFinite(value)) throw new Error(`line ${line}: "${name}" is not a number`);
    return value;
  });
  const label = record[LABEL] ?? '';
  if (!/^[01](\.0+)?$/.test(label))
    throw new Error(`line ${line}: "${LABEL}" must be 0 for secure or 1 for vulnerable`);
  return { family: hash('sha256', features.join()), features, positive: Number(label) === 1 };
}

function requireBothKinds(rows: PaperRow[]): PaperRow[] {
  const families = (positive: boolean) =>
    new Set(rows.filter((row) => row.positive === positive).map(({ family }) => family));
  if (Math.min(families(true).size, families(false).size) >= FEWEST_OF_A_KIND) return rows;
  throw new InputError(
    `too few labels: the paper's configuration needs ${FEWEST_OF_A_KIND} vulnerable and as many secure families, with source and bytecode`,
  );
}
