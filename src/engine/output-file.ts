import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, failingAs, InputError } from '../core/errors.ts';

/** Throws if writing `out` would destroy one of `inputs`, under whatever name or link. */
export function refuseToOverwrite(out: string, inputs: Iterable<string>): void {
  const written = identity(out);
  if (written === undefined) return;
  for (const input of inputs) {
    if (identity(input) === written)
      throw new InputError(`the output ${out} is the input ${input}; choose another file`);
  }
}

/** Throws if no file can be written at `path`, so that this is known before a long run. */
export function requireWritable(path: string): void {
  failingAs(`cannot write ${path}`, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    accessSync(stats ? path : dirname(path), constants.W_OK);
    // A file is replaced by a new one beside it.
    if (stats?.isFile()) accessSync(dirname(realpathSync(path)), constants.W_OK);
  });
}

function identity(path: string): string | undefined {
  const stats = attempt(() => statSync(path, { bigint: true }));
  return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}
