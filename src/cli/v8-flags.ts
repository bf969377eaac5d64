import { setFlagsFromString } from 'node:v8';

/** The kernels of a check run for milliseconds in all. */
const LATE_WASM = '--wasm-tiering-budget=50000000';
const WITH_MAGLEV = ['--invocation-count-for-maglev=3000', '--invocation-count-for-turbofan=60000', LATE_WASM];

/** By V8's major version, for Node 20, 22 and 24. Another gets none, since it complains of a flag that it lacks. */
const FLAGS: Partial<Record<number, string[]>> = {
  11: [
    '--interrupt-budget=1000000',
    '--no-turbo-inlining',
    '--semi-space-growth-factor=16',
    '--no-incremental-marking',
    '--no-parallel-scavenge',
    LATE_WASM,
  ],
  12: WITH_MAGLEV,
  13: WITH_MAGLEV,
};

/**
 * A check ends before most optimised code has paid for its compilation, which by default takes a third to a half of
 * the CPU time. Call after the last import: Node's own modules load slowly once a flag has changed.
 */
export function tuneForOneProject(): void {
  for (const flag of FLAGS[Number.parseInt(process.versions.v8, 10)] ?? []) setFlagsFromString(flag);
  // Once all is written, the system frees the heap sooner than V8 does.
  process.once('beforeExit', () => process.exit());
}
