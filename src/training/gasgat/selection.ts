import { deriveSeed } from '../../core/random.ts';
import { parseTrainingRecord, readRecords } from '../records.ts';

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
    const { family } = parseTrainingRecord(bytes, place);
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
