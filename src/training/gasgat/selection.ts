import { describeError, InputError } from '../../core/errors.ts';
import { deriveSeed } from '../../core/random.ts';
import { parseRecordLine, readRecordLines, validateRecord } from '../../project/corpus.ts';
import { isObject } from '../../project/json.ts';

export interface SelectionOptions {
  /** Records beyond this many in a family are left out. */
  perFamily: number;
  /** Records in all, drawn evenly from the families. */
  limit?: number;
}

export interface Selection {
  recordCount: number;
  /** In the order of the files. `record` counts through them all. */
  chosen: { record: number; family: string }[];
}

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

/** Reads every record, so that a bad one stops the run before the long work starts. */
export async function selectRecords(
  files: readonly string[],
  { perFamily, limit }: SelectionOptions,
): Promise<Selection> {
  const sizes = new Map<string, number>();
  const candidates: { record: number; family: string; rank: number }[] = [];
  let recordCount = 0;
  for await (const { record, place, bytes } of readRecords(files)) {
    recordCount++;
    const family = familyOf(bytes, place);
    const earlier = sizes.get(family) ?? 0;
    sizes.set(family, earlier + 1);
    if (earlier < perFamily) candidates.push({ record, family, rank: deriveSeed('selection', family, earlier) });
  }
  const chosen = candidates
    .sort((left, right) => left.rank - right.rank)
    .slice(0, limit)
    .sort((left, right) => left.record - right.record)
    .map(({ record, family }) => ({ record, family }));
  return { recordCount, chosen };
}

function familyOf(bytes: Buffer, place: string): string {
  let record: unknown;
  try {
    record = parseRecordLine(bytes);
    validateRecord(record);
  } catch (error) {
    throw new InputError(`${place}: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${describeError(error)}`);
  }
  const family = isObject(record) ? record.family : undefined;
  if (typeof family === 'number' || (typeof family === 'string' && family !== '')) return String(family);
  throw new InputError(`${place}: the record needs a "family", a string or number that its near-copies share`);
}
