import { deriveSeed } from '../../core/random.ts';
import { isObject } from '../../project/json.ts';
import { parseTrainingRecord, readRecords } from '../records.ts';

export interface SelectionOptions {
  /** The ids of the records that have labels. All of them are taken. */
  wanted: readonly string[];
  /** Then the first record of other families, drawn evenly, until there are this many in all. */
  limit: number;
}

export interface Selection {
  recordCount: number;
  /** In the order of the files. `record` counts through them all. */
  chosen: { record: number; id: string; family: string }[];
}

/** Reads every record, so that a bad one stops the run before the long work starts. */
export async function selectRecords(files: readonly string[], { wanted, limit }: SelectionOptions): Promise<Selection> {
  const missing = new Set(wanted);
  const labelled: Selection['chosen'] = [];
  const firsts = new Map<string, Selection['chosen'][number]>();
  let recordCount = 0;
  for await (const { record, place, bytes } of readRecords(files)) {
    recordCount++;
    const { value, family } = parseTrainingRecord(bytes, place);
    const id = String((isObject(value) ? value.id : undefined) ?? place);
    if (missing.delete(id)) labelled.push({ record, id, family });
    if (!firsts.has(family)) firsts.set(family, { record, id, family });
  }
  for (const { family } of labelled) firsts.delete(family);
  const others = [...firsts.values()]
    .map((first) => ({ first, rank: deriveSeed('selection', first.family) }))
    .sort((left, right) => left.rank - right.rank)
    .slice(0, Math.max(0, limit - labelled.length))
    .map(({ first }) => first);
  return { recordCount, chosen: [...labelled, ...others].sort((left, right) => left.record - right.record) };
}
