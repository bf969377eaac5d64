import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { z } from 'zod';
import { HARDFORKS } from '../../chain/evm/hardforks.ts';
import { LIMITS } from '../../core/limits.ts';
import { MEASURE_JOBS } from '../../core/measurement.ts';
import type { Problem } from '../../core/result.ts';
import type { Identity } from '../corpus/identity.ts';
import type { Item } from '../corpus/items.ts';
import type { Job, Line } from '../corpus/job.ts';

export const PROTOCOL_VERSION = 1;

/** How a run presents itself to workers. */
export interface Offer {
  protocol: typeof PROTOCOL_VERSION;
  identity: Identity;
  job: Job;
  /** In seconds. */
  lease: number;
}

/** What a worker says to a run, again and again. */
export interface Presence {
  name: string;
  /** How many batches it holds at once. */
  slots: number;
  /** Why it takes none. */
  objection?: string;
  /** Changes while the worker lives, so that no two clocks need agree. */
  beat: number;
}

/** The data of a BullMQ job, which must be JSON. */
export interface PackedBatch {
  items: { file: string; line: number; length: number; problem?: Problem }[];
  /** The records' bytes, joined, in Brotli and then base 64. */
  bytes: string;
}

export interface Answer {
  batch: string;
  lines: Line[];
}

const count = z.int().positive();
const limits = { timeLimit: count, memoryLimit: count };
const offline = z.boolean().optional();
const compiling = {
  solc: z.string().optional(),
  optimizerRuns: z.number().optional(),
  hardfork: z.enum(HARDFORKS).optional(),
  seed: z.number().optional(),
};
/** Strict, so that no option that names a path or a module can come from the queue. */
const offerSchema = z.strictObject({
  protocol: z.literal(PROTOCOL_VERSION),
  identity: z.record(z.string(), z.string()),
  lease: count,
  job: z.discriminatedUnion('command', [
    z.strictObject({
      ...limits,
      command: z.literal('scan'),
      models: z.boolean(),
      info: z.boolean(),
      deep: z.strictObject({ ...compiling, offline }).optional(),
    }),
    z.strictObject({
      ...limits,
      command: z.literal('measure'),
      offline,
      settings: z.strictObject({
        ...compiling,
        job: z.enum(MEASURE_JOBS),
        effort: z.number().optional(),
        sizes: z.array(z.number()).optional(),
        allow: z.array(z.enum(['layout', 'errors'])).optional(),
      }),
    }),
  ]),
});

/** Undefined for anything but an offer of this version. */
export function readOffer(text: string): Offer | undefined {
  try {
    const offer = JSON.parse(text);
    // The schema's copy would have its keys in another order, and settings are written into results.
    return offerSchema.safeParse(offer).success ? offer : undefined;
  } catch {
    return undefined;
  }
}

export async function pack(items: Item[]): Promise<PackedBatch> {
  const joined = Buffer.concat(items.flatMap(({ bytes }) => bytes ?? []));
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_SIZE_HINT]: joined.length };
  const packed = await promisify(brotliCompress)(joined, { params, chunkSize: 2 ** 18 });
  return {
    items: items.map(({ file, line, bytes, problem }) => ({ file, line, length: bytes?.length ?? 0, problem })),
    bytes: packed.toString('base64'),
  };
}

export async function unpack({ items, bytes }: PackedBatch): Promise<Item[]> {
  const options = { maxOutputLength: 2 * LIMITS.recordBytes, chunkSize: 2 ** 18 };
  const joined = await promisify(brotliDecompress)(Buffer.from(bytes, 'base64'), options);
  let end = 0;
  return items.map(({ file, line, length, problem }) => {
    end += length;
    return problem ? { file, line, problem } : { file, line, bytes: joined.subarray(end - length, end) };
  });
}
