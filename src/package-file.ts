import { join } from 'node:path';

/**
 * A file that ships with the package, such as `weights/gasgat.weights`. This module lies one folder below the root,
 * as every bundle does. Asking Node's resolver instead would be a twentieth of a small check.
 */
export function packageFile(name: string): string {
  return join(import.meta.dirname, '..', name);
}
