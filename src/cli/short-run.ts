import { setFlagsFromString } from 'node:v8';

/**
 * A check ends before most optimised code has paid for its compilation, which by default takes half of the CPU time.
 * Call this after the last import: Node's own modules load slowly once a flag has changed.
 */
export function tuneForShortRun(): void {
  // Later versions of V8 lack the first flag, and complain of it on standard error.
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString('--interrupt-budget=1000000');
  setFlagsFromString('--no-turbo-inlining');
}
