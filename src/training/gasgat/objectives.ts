import { estimatesOf } from '../../graph/entry-features.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { forecast, pooledShare, QUANTITIES, SHARE_FLOOR } from '../../models/gasgat/forecast.ts';
import type { Outputs } from '../../models/gasgat/network.ts';

/** For each entry point, the `QUANTITIES` as they were measured, and then the contract's share. NaN is unknown. */
export interface Measured {
  entries: number[];
  recoverable: number;
}

/** Plain data, so that it can be sent to a thread. */
export type Target = { label: number } | { value: number } | Measured;

/** Errors beyond a tenth count linearly, because a workload can take an unusual path. */
const HUBER_WIDTH = 0.1;
/** About how many measured entry points a contract has. */
const ENTRIES_PER_GRAPH = 10;

/** The weighted loss, with its gradients. */
export function judge(
  target: Target,
  weight: number,
  graph: GraphTensors,
  outputs: Outputs,
): { loss: number; gradients: Outputs } {
  const logits = Array.from(outputs.graph);
  if ('label' in target) {
    const shares = softmax(logits);
    const gradients = shares.map((share, label) => weight * (share - Number(label === target.label)));
    return { loss: -weight * Math.log(shares[target.label] ?? 0), gradients: { graph: gradients, entries: [] } };
  }
  if ('value' in target) {
    const error = (logits[0] ?? 0) - target.value;
    return { loss: weight * error * error, gradients: { graph: [2 * weight * error], entries: [] } };
  }

  let loss = 0;
  const slope = (output: number, measured: number | undefined, estimate: number, floor: number, share: number) => {
    const error = output - correction(measured, estimate, floor);
    if (!Number.isFinite(error)) return 0;
    const clipped = Math.max(-1, Math.min(error / HUBER_WIDTH, 1));
    loss += share * clipped * (error - (clipped * HUBER_WIDTH) / 2);
    return share * clipped;
  };
  const estimates = estimatesOf(graph);
  const entries = estimates.flatMap((estimate, entry) =>
    QUANTITIES.map(({ name, floor }, column) => {
      const at = entry * QUANTITIES.length + column;
      return slope(outputs.entries[at] ?? 0, target.entries[at], estimate[name], floor, weight / ENTRIES_PER_GRAPH);
    }),
  );
  // The graph's head corrects what the other head predicts, and does not train it.
  const paid = Number.isNaN(target.recoverable)
    ? []
    : forecast(estimates, outputs).entries.filter(({ isPaid }) => isPaid);
  const whole = slope(logits[0] ?? 0, target.recoverable, pooledShare(paid), SHARE_FLOOR, weight);
  return { loss, gradients: { graph: [whole], entries } };
}

/** The output that would turn `estimate` into `measured`. It is not finite if that is unknown. */
export function correction(measured: number | undefined, estimate: number, floor: number): number {
  return Math.log((Math.max(measured ?? Number.NaN, 0) + floor) / (estimate + floor));
}

function softmax(logits: number[]): number[] {
  const highest = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - highest));
  const total = powers.reduce((sum, power) => sum + power, 0);
  return powers.map((power) => power / total);
}
