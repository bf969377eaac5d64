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

/** Errors beyond this count linearly, because a workload can take an unusual path. */
export const HUBER_WIDTH = 0.3;
/** About how many measured entry points a contract has. */
const ENTRIES_PER_GRAPH = 10;
/** Few contracts have measured savings. The others count this much as saying that the rules' estimate is right. */
const UNMEASURED_WEIGHT = 0.03;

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
  const slope = (error: number, share: number) => {
    if (!Number.isFinite(error)) return 0;
    const clipped = Math.max(-1, Math.min(error / HUBER_WIDTH, 1));
    loss += weight * share * clipped * (error - (clipped * HUBER_WIDTH) / 2);
    return weight * share * clipped;
  };
  const isOptimized = !Number.isNaN(target.recoverable);
  const estimates = estimatesOf(graph);
  const entries = estimates.flatMap((estimate, entry) =>
    QUANTITIES.map(({ name, floor }, column) => {
      const at = entry * QUANTITIES.length + column;
      const output = outputs.entries[at] ?? 0;
      if (name === 'recoverable' && !isOptimized) return slope(output, UNMEASURED_WEIGHT / ENTRIES_PER_GRAPH);
      return slope(output - correction(target.entries[at], estimate[name], floor), 1 / ENTRIES_PER_GRAPH);
    }),
  );
  const output = logits[0] ?? 0;
  // The graph's head corrects what the other head predicts, and does not train it.
  const pooled = () => pooledShare(forecast(estimates, outputs).entries.filter(({ isPaid }) => isPaid));
  const whole = isOptimized
    ? slope(output - correction(target.recoverable, pooled(), SHARE_FLOOR), 1)
    : slope(output, UNMEASURED_WEIGHT);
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
