import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { describeError, InputError } from '../core/errors.ts';
import { type CorpusRecord, parseRecordLine, readRecordLines, validateRecord } from '../project/corpus.ts';
import { isObject } from '../project/json.ts';

export async function* readRecords(
  files: readonly string[],
): AsyncGenerator<{ record: number; place: string; bytes: Buffer }> {
  let record = 0;
  for (const file of files) {
    for await (const entry of readRecordLines(file)) {
      const place = `${file}:${entry.line}`;
      if (entry.problem) throw new InputError(`${place}: ${entry.problem.message}`);
      yield { record: record++, place, bytes: entry.bytes };
    }
  }
}

/** `value` is the whole JSON value, for the fields that only one model reads. */
export function parseTrainingRecord(
  bytes: Buffer,
  place: string,
): { value: unknown; record: CorpusRecord; family: string } {
  let value: unknown;
  let record: CorpusRecord;
  try {
    value = parseRecordLine(bytes);
    record = validateRecord(value);
  } catch (error) {
    throw new InputError(`${place}: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${describeError(error)}`);
  }
  const family = isObject(value) ? value.family : undefined;
  if (typeof family === 'number' || (typeof family === 'string' && family !== ''))
    return { value, record, family: String(family) };
  throw new InputError(`${place}: the record needs a "family", a string or number that its near-copies share`);
}

export async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  try {
    for await (const piece of createReadStream(path)) hash.update(piece);
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${describeError(error)}`);
  }
  return hash.digest('hex');
}
