import { setFlagsFromString } from 'node:v8';

/** Call after the last import: Node's own modules load slowly once a flag has changed. */
function setFlags(...flags: string[]): void {
  // These were measured on Node 20. Later versions of V8 lack some, and complain on standard error.
  if (process.versions.v8.startsWith('11.')) for (const flag of flags) setFlagsFromString(flag);
}

/** A check ends before most optimised code has paid for its compilation, which by default takes half of the CPU time. */
export function tuneForOneProject(): void {
  setFlags(
    '--interrupt-budget=1000000',
    '--semi-space-growth-factor=16',
    '--no-incremental-marking',
    '--no-turbo-inlining',
    '--no-parallel-scavenge',
  );
}
