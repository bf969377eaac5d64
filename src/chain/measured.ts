import type { Outcome, Replay, Workload } from './workload.ts';

/** The successful calls whose gas counts, by signature. */
export function measuredCalls({ sequences }: Workload, replay: Replay): Map<string, Outcome[]> {
  const calls = new Map<string, Outcome[]>();
  sequences.forEach((transactions, sequence) => {
    transactions.forEach(({ purpose, signature }, step) => {
      const outcome = replay.sequences[sequence]?.[step];
      if (purpose !== 'measure' || signature === undefined || !outcome?.succeeded) return;
      calls.set(signature, [...(calls.get(signature) ?? []), outcome]);
    });
  });
  return calls;
}

export function meanGas(outcomes: readonly Outcome[]): number {
  return outcomes.reduce((sum, { executionGas }) => sum + executionGas, 0) / outcomes.length;
}

/** Sequences share their beginnings, and each such transaction is here once. */
export function outcomesOf({ deployment, sequences }: Replay): Outcome[] {
  return [...new Set([deployment, ...sequences.flat()])];
}
