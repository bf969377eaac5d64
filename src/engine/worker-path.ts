import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFile } from '../package-file.ts';

/** A worker's entry point in the bundle, wherever the caller runs from. */
export function workerPath(name: string): string {
  return packageFile(`dist/${name}.js`);
}

/** Changes with the code that the worker runs, so that what it made is not used after a change to the program. */
export function hashWorker(path: string): string {
  const hash = createHash('sha256');
  const files = new Set([path]);
  for (const file of files) {
    const text = readFileSync(file, 'utf8');
    hash.update(text);
    for (const [, name = ''] of text.matchAll(/"\.\/(chunk-\w+\.js)"/g)) files.add(join(dirname(path), name));
  }
  return hash.digest('hex');
}
