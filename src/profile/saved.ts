import { gunzipSync, gzipSync } from 'node:zlib';
import { z } from 'zod';
import type { Workload } from '../chain/workload.ts';
import { failingAs } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { PROFILE_VERSION } from '../core/profile-result.ts';
import { checked, contentOf } from '../project/json-file.ts';

const hex = z.templateLiteral(['0x', z.string().regex(/^(?:[\da-fA-F]{2})*$/)]);
const address = hex.refine((text) => text.length === 42, 'expected an address');
const wei = z.string().regex(/^\d+$/).transform(BigInt);
const install = z.array(z.object({ address, code: hex }));

const workload: z.ZodType<Workload> = z.object({
  deployment: z.object({ from: address, arguments: hex, value: wei, install, funds: wei, isProxied: z.boolean() }),
  sequences: z.array(
    z.array(
      z.object({
        from: address,
        to: address.optional(),
        data: hex,
        value: wei,
        signature: z.string().optional(),
        purpose: z.enum(['measure', 'setup', 'probe']),
        wait: z.int().min(0).optional(),
        install: install.optional(),
      }),
    ),
  ),
});

/** What a comparison needs of an earlier profile. */
const savedProfile = z.object({
  version: z.literal(PROFILE_VERSION, `this release reads profiles of version ${PROFILE_VERSION}`),
  hardfork: z.string(),
  contracts: z
    .array(
      z.object({
        name: z.string(),
        file: z.string(),
        deployment: z.object({ gas: z.number() }),
        functions: z.array(z.object({ signature: z.string(), calls: z.int(), mean: z.number() })),
        workload: z.string().transform(unpack).pipe(workload).optional(),
      }),
    )
    .min(1, 'it measured no contract'),
});

export type SavedProfile = z.output<typeof savedProfile>;

export function packWorkload(calls: Workload): string {
  const json = JSON.stringify(calls, (_, value) => (typeof value === 'bigint' ? String(value) : value));
  return gzipSync(json).toString('base64');
}

function unpack(text: string): unknown {
  return JSON.parse(gunzipSync(Buffer.from(text, 'base64'), { maxOutputLength: 4 * LIMITS.recordBytes }).toString());
}

/** Takes a result of `profile`, or the path of one saved as JSON. */
export function readProfile(earlier: string | object, cwd?: string): SavedProfile {
  const name = typeof earlier === 'string' ? earlier : 'that profile';
  return failingAs(`cannot compare with ${name}`, () => checked(savedProfile, contentOf(earlier, cwd)));
}
