import { z } from 'zod';
import { describeError, InputError } from '../../core/errors.ts';
import { MEASUREMENT_VERSION } from '../../core/measurement.ts';
import { QUANTITIES } from '../../models/gasgat/forecast.ts';
import { parseRecordLine } from '../../project/corpus.ts';
import { readRecords } from '../records.ts';
import type { Sample } from './dataset.ts';
import type { Measured } from './objectives.ts';

const id = z.union([z.string(), z.number()]).transform(String);
const scoreLine = z.object({ id, score: z.number() });
const measuredContract = z.object({
  name: z.string(),
  functions: z.array(
    z.object({
      signature: z.string(),
      mean: z.number(),
      growth: z.array(z.object({ kind: z.string(), perItem: z.number() })),
    }),
  ),
  recoverable: z
    .object({
      callShare: z.number(),
      functions: z.array(z.object({ signature: z.string(), before: z.number(), after: z.number() })),
    })
    .optional(),
});
const measurementLine = z.object({ version: z.literal(MEASUREMENT_VERSION), id, contracts: z.array(measuredContract) });

/** By the id of the record. */
export type Measurements = Map<string, z.infer<typeof measuredContract>[]>;

async function* readLines<Line>(files: readonly string[], schema: z.ZodType<Line>): AsyncGenerator<Line> {
  for await (const { place, bytes } of readRecords(files)) {
    try {
      yield schema.parse(parseRecordLine(bytes));
    } catch (error) {
      const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
      const cause = issue ? `"${issue.path.join('.')}": ${issue.message}` : `not valid JSON: ${describeError(error)}`;
      throw new InputError(`${place}: ${cause}`);
    }
  }
}

/** The last line for an id counts. */
export async function readScores(file: string): Promise<Map<string, number>> {
  const scores = new Map<string, number>();
  for await (const { id, score } of readLines([file], scoreLine)) scores.set(id, score);
  return scores;
}

/** A record may be in several files, as when one has its profile and another its savings. */
export async function readMeasurements(files: readonly string[]): Promise<Measurements> {
  const measurements: Measurements = new Map();
  for await (const { id, contracts } of readLines(files, measurementLine)) {
    if (contracts.length > 0) measurements.set(id, [...(measurements.get(id) ?? []), ...contracts]);
  }
  return measurements;
}

export function measuredOf(
  { id, contract, signatures }: Pick<Sample, 'id' | 'contract' | 'signatures'>,
  measurements: Measurements,
): Measured {
  const all = (measurements.get(id) ?? []).filter(({ name }) => name === contract);
  const savings = all.find(({ recoverable }) => recoverable?.functions.length)?.recoverable;
  const entries = signatures.flatMap((signature) => {
    const profile = all.flatMap(({ functions }) => functions).find((one) => one.signature === signature);
    const saved = savings?.functions.find((one) => one.signature === signature);
    // Where gas did not grow at all, the size that was varied is not the one that a loop runs over.
    const growth =
      profile?.growth.flatMap(({ kind, perItem }) => (kind !== 'bytes' && perItem > 0 ? perItem : [])) ?? [];
    const values = {
      gas: profile?.mean ?? saved?.before,
      perItem: growth.length > 0 ? Math.max(...growth) : undefined,
      recoverable: saved && saved.before > 0 ? 1 - saved.after / saved.before : undefined,
    };
    return QUANTITIES.map(({ name }) => values[name] ?? Number.NaN);
  });
  return { entries, recoverable: savings?.callShare ?? Number.NaN };
}
