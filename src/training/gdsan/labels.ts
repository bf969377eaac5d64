import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { SECURITY_CLASSES } from '../../core/result.ts';
import type { Example } from './examples.ts';

const LABEL = z.object({
  class: z.enum(SECURITY_CLASSES),
  present: z.boolean(),
  function: z.string().nullish(),
  by: z.string().nullish(),
});

/** The fields that a labelled record adds to a corpus record. Nothing of them reaches the model's input. */
const LABELLED = z
  .object({
    labelled_by: z.enum(['people', 'injection', 'tool-vote']).nullish(),
    labels: z.array(LABEL).nullish(),
    dataset: z.string().nullish(),
    pair: z.string().nullish(),
    compiled: z.boolean().nullish(),
    main: z.string().nullish(),
    aliases: z.record(z.string(), z.string()).nullish(),
  })
  .refine(
    ({ labels, labelled_by }) => Boolean(labels) === Boolean(labelled_by),
    '"labels" and "labelled_by" go together',
  );

export interface Labels extends Pick<Example, 'labeller' | 'verdicts' | 'studies'> {
  remappings: string[];
  /** As the record has them. */
  fields: z.infer<typeof LABELLED>;
}

/** Throws an `InputError` that names the field at fault. */
export function readLabels(record: unknown, place: string): Labels {
  const { data, error } = LABELLED.safeParse(record);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => (path.length ? `"${path.join('.')}": ${message}` : message));
    throw new InputError(`${place}: ${faults[0]}`);
  }
  const verdicts: Example['verdicts'] = {};
  const studies: Example['studies'] = {};
  for (const label of data.labels ?? []) {
    // Clearing one function does not clear the contract.
    if (verdicts[label.class] || (!label.present && label.function)) continue;
    verdicts[label.class] = label.present;
    if (label.by) studies[label.class] = label.by;
  }
  const remappings = Object.entries(data.aliases ?? {}).map(([path, target]) => `${path}=${target}`);
  return { labeller: data.labelled_by ?? 'nobody', verdicts, studies, remappings, fields: data };
}
