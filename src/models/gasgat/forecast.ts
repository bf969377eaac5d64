import { GAS } from '../../core/gas.ts';
import type { Estimate } from '../../graph/entry-features.ts';
import type { Outputs } from './network.ts';

/**
 * The network corrects the static estimates: each output is the logarithm of a ratio to one of them. The floor, added
 * to both sides, lets an estimate of zero be corrected and keeps trifles from counting as large errors.
 */
export const QUANTITIES = [
  { name: 'gas', floor: 0 },
  { name: 'perItem', floor: 50 },
  { name: 'recoverable', floor: 0.01 },
] as const;
export const SHARE_FLOOR = QUANTITIES[2].floor;

/** The recoverable share at which the score is a half. */
const EVEN_SHARE = 0.02;
/** An entry point's loops count on a logarithmic scale, on which a new slot for each item is 1. */
const loopWeight = (perItem: number) => Math.log1p(perItem / 50) / Math.log1p(GAS.newSlot / 50);
/** Whatever its inputs, the network moves no estimate by more than this factor. */
const LARGEST_CORRECTION = 50;

export interface Forecast {
  entries: Estimate[];
  /** The share of the gas of all paid calls, one of each, that rewrites would save. */
  recoverable: number;
  score: number;
}

function corrected(estimate: number, floor: number, output = 0): number {
  const factor = Math.min(Math.max(Math.exp(output), 1 / LARGEST_CORRECTION), LARGEST_CORRECTION);
  return Math.max((estimate + floor) * factor - floor, 0);
}

/** Without outputs, the static estimates themselves. */
export function forecast(estimates: readonly Estimate[], outputs: Outputs = { graph: [], entries: [] }): Forecast {
  const entries = estimates.map((estimate, entry) => {
    const [gas = 0, perItem = 0, recoverable = 0] = QUANTITIES.map(({ name, floor }, column) =>
      corrected(estimate[name], floor, outputs.entries[entry * QUANTITIES.length + column]),
    );
    // Nearly all measured functions that fill a slot for each item also check their caller, and the model halves the
    // EVM's price for those that do not.
    const growth = estimate.perItem > 0 ? Math.max(perItem, estimate.surePerItem) / estimate.perItem : 0;
    return {
      gas,
      perItem: estimate.perItem * growth,
      avoidablePerItem: estimate.avoidablePerItem * growth,
      surePerItem: estimate.surePerItem,
      recoverable: Math.min(recoverable, 1),
      isPaid: estimate.isPaid,
    };
  });
  const paid = entries.filter(({ isPaid }) => isPaid);
  const recoverable = paid.length > 0 ? Math.min(corrected(pooledShare(paid), SHARE_FLOOR, outputs.graph[0]), 1) : 0;
  const loops = paid.reduce((sum, { avoidablePerItem }) => sum + loopWeight(avoidablePerItem), 0);
  // Loops alone can make a contract moderate, and never inefficient: each item may need its slot.
  const odds = recoverable / EVEN_SHARE + (2 * loops) / (1 + loops);
  return { entries, recoverable, score: odds / (1 + odds) };
}

export function pooledShare(calls: readonly { gas: number; recoverable: number }[]): number {
  const total = calls.reduce((sum, { gas }) => sum + gas, 0);
  return calls.reduce((sum, { gas, recoverable }) => sum + (gas * recoverable) / total, 0);
}
