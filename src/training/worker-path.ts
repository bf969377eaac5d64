import { createRequire } from 'node:module';

/** A worker's entry point in the bundle, wherever the caller runs from. */
export function workerPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#bundle/${name}.js`);
}
