import { createRequire } from 'node:module';
import type * as Zod from 'zod';
import { SEVERITIES } from '../core/result.ts';
import { LONGEST_GLOB } from './globs.ts';

/** Loaded on first use and never bundled, because that takes longer than a small check. */
export const loadZod = (): typeof Zod => createRequire(import.meta.url)('zod');

/** The shape of `solassay.toml` and `solassay.json`. The build publishes it as a JSON Schema. */
export function configurationSchema(ruleIds: readonly string[]) {
  const z = loadZod();
  const globs = z.array(z.string().min(1).max(LONGEST_GLOB));
  const level = z.enum([...SEVERITIES, 'off']);
  // A prefix marks a team's own rule, whose module not every run is given.
  const rules = z
    .partialRecord(z.union([z.enum(ruleIds), z.string().regex(/^[a-z\d-]+\/[a-z\d-]+$/)]), level)
    .describe('A severity, or "off", by rule id.');
  return z
    .strictObject({
      $schema: z.string(),
      failOn: z.enum([...SEVERITIES, 'none']).describe('Exit with 1 on a finding this severe or worse.'),
      baseline: z.string().min(1).describe('The file of accepted findings, relative to this one.'),
      include: globs.describe('Report only on files that match one of these globs, relative to this file.'),
      exclude: globs.describe('Do not report on files that match one of these globs, relative to this file.'),
      rules,
      overrides: z
        .array(z.strictObject({ paths: globs, rules }))
        .describe('Other levels for some paths. Of two that match, the later wins.'),
    })
    .partial()
    .meta({ title: 'Solassay configuration' });
}

export type Settings = Zod.infer<ReturnType<typeof configurationSchema>>;
