import { z } from 'zod';
import { InputError } from '../../core/errors.ts';
import { SECURITY_CLASSES } from '../../core/result.ts';
import type { Example } from './examples.ts';

/** The fields that a labelled record adds to a corpus record. Nothing else of it reaches the model. */
const LABELLED = z
  .object({
    labelled_by: z.enum(['people', 'injection', 'tool-vote']).nullish(),
    labels: z
      .array(z.object({ class: z.enum(SECURITY_CLASSES), present: z.boolean(), function: z.string().nullish() }))
      .nullish(),
    main: z.string().nullish(),
    aliases: z.record(z.string(), z.string()).nullish(),
  })
  .refine(
    ({ labels, labelled_by }) => Boolean(labels) === Boolean(labelled_by),
    '"labels" and "labelled_by" go together',
  );

export interface Labels extends Pick<Example, 'labeller' | 'verdicts'> {
  /** The file that the labels are about. */
  mainFile: string | undefined;
  remappings: string[];
}

/** Throws an `InputError` that names the field at fault. */
export function readLabels(record: unknown, place: string): Labels {
  const { data, error } = LABELLED.safeParse(record);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => (path.length ? `"${path.join('.')}": ${message}` : message));
    throw new InputError(`${place}: ${faults[0]}`);
  }
  const verdicts: Example['verdicts'] = {};
  for (const label of data.labels ?? []) {
    if (label.present) verdicts[label.class] = true;
    // Clearing one function does not clear the contract.
    else if (!label.function) verdicts[label.class] ??= false;
  }
  return {
    labeller: data.labelled_by ?? 'nobody',
    verdicts,
    mainFile: data.main ?? undefined,
    remappings: Object.entries(data.aliases ?? {}).map(([path, target]) => `${path}=${target}`),
  };
}
