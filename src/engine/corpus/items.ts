import { accessSync, constants, statSync } from 'node:fs';
import { describeError, failingAs, InputError } from '../../core/errors.ts';
import type { Problem } from '../../core/result.ts';
import { parseRecordLine, readRecordLines } from '../../project/corpus.ts';
import { isObject } from '../../project/json.ts';

/** One line of a corpus, as a worker receives it. `file` is only a name. */
export type Item = { file: string; line: number } & (
  | { bytes: Uint8Array; problem?: undefined }
  | { bytes?: undefined; problem: Problem }
);

/** A record without an `id` is named `file:line`. */
export type RecordId = string | number;

const SAFE_TO_PARSE_BYTES = 2 ** 22;

/** Throws at once if a file cannot be read. `share` tells how much of the input has been read. */
export function openCorpus(files: readonly string[]): { items: AsyncGenerator<Item>; share(): number } {
  const totalBytes = files.reduce((sum, file) => sum + inputSize(file), 0);
  let bytesRead = 0;
  async function* items(): AsyncGenerator<Item> {
    for (const file of files) {
      let isEmpty = true;
      for await (const line of readRecordLines(file, (bytes) => (bytesRead += bytes))) {
        isEmpty = false;
        yield { file, ...line };
      }
      if (isEmpty) yield { file, line: 1, problem: { kind: 'input', message: 'holds no records', file, line: 1 } };
    }
  }
  return { items: items(), share: () => Math.min(1, bytesRead / (totalBytes || 1)) };
}

function inputSize(file: string): number {
  // It may hold a password, so it is not repeated.
  if (/^rediss?:\/\//i.test(file)) throw new InputError('the URL of a queue goes after --queue');
  return failingAs(`cannot read ${file}`, () => {
    accessSync(file, constants.R_OK);
    const stats = statSync(file);
    if (stats.isDirectory()) throw new Error('it is a folder');
    return stats.size;
  });
}

/** The record on a line, or why there is none. Its shape is still to be checked. */
export function readItem(item: Item): { id: RecordId; record?: unknown; problem?: Problem } {
  if (item.problem) return { id: leadingId(item), problem: item.problem };
  try {
    const record = parseRecordLine(item.bytes);
    const id = isObject(record) ? record.id : undefined;
    return { id: typeof id === 'string' || typeof id === 'number' ? id : `${item.file}:${item.line}`, record };
  } catch (error) {
    return {
      id: leadingId(item),
      problem: {
        kind: 'input',
        message: `not valid JSON, of which each line must hold one record: ${describeError(error)}`,
      },
    };
  }
}

/** The id of a record that stopped its worker. A large one is not parsed, since that may be what did it. */
export function recoverId(item: Item): RecordId {
  return (item.bytes?.length ?? 0) < SAFE_TO_PARSE_BYTES ? readItem(item).id : leadingId(item);
}

/** A fault of the record as a whole lies on its line of the input. */
export function placed(problems: Problem[], { file, line }: Item): Problem[] {
  return problems.map((problem) => (problem.file ? problem : { ...problem, file, line }));
}

function leadingId({ file, line, bytes }: Item): string {
  const start = new TextDecoder().decode(bytes?.subarray(0, 1024));
  return /^\s*\{\s*"id"\s*:\s*"([^"\\]*)"/.exec(start)?.[1] ?? `${file}:${line}`;
}
