import { statSync } from 'node:fs';
import { attempt, InputError } from '../core/errors.ts';

/** Throws if writing `out` would destroy one of `inputs`, under whatever name or link. */
export function refuseToOverwrite(out: string, inputs: Iterable<string>): void {
  const written = identity(out);
  if (written === undefined) return;
  for (const input of inputs) {
    if (identity(input) === written)
      throw new InputError(`the output ${out} is the input ${input}; choose another file`);
  }
}

function identity(path: string): string | undefined {
  const stats = attempt(() => statSync(path, { bigint: true }));
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}
