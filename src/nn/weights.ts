import { join } from 'node:path';
import { writeAtomically } from '../core/replace-files.ts';
import { packageFile } from '../package-file.ts';
import { type ArrayFile, type Format, FormatError, writeArrayFile } from './array-file.ts';
import type { ParameterSet } from './parameters.ts';

const MANIFEST_VERSION = 1;

/** Where a model's weights came from. Saved beside them, for people to read. */
export interface Manifest {
  command: string;
  seed: number;
  data: object;
  training: object;
  scores: object;
}

/** Writes `<model name>.weights` and `<model name>.json`. `metadata` is what inference needs besides the parameters. */
export function saveWeights(
  folder: string,
  model: Format,
  parameters: ParameterSet,
  manifest: Manifest,
  metadata: unknown = null,
  extra: ArrayFile['arrays'] = {},
): void {
  const arrays = Object.fromEntries(parameters.list.map(({ name, values }) => [name, values]));
  writeArrayFile(join(folder, `${model.name}.weights`), model, { metadata, arrays: { ...arrays, ...extra } });
  const described = { version: MANIFEST_VERSION, model, ...manifest };
  writeAtomically(join(folder, `${model.name}.json`), `${JSON.stringify(described, null, 2)}\n`);
}

/** Fills `parameters` from the arrays of the file at `path`. */
export function assignWeights(
  path: string,
  model: Format,
  parameters: ParameterSet,
  arrays: ArrayFile['arrays'],
): void {
  for (const { name, values } of parameters.list) {
    const stored = arrays[name];
    if (stored?.length !== values.length) {
      throw new FormatError(`${path} does not fit ${model.name}: it needs ${values.length} values for ${name}`);
    }
    values.set(stored);
  }
  parameters.revision++;
}

export function shippedWeights(model: Format): string {
  return packageFile(`weights/${model.name}.weights`);
}
