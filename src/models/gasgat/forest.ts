import { ENTRY_FEATURES, estimatesOf } from '../../graph/entry-features.ts';
import { FEATURE, FEATURE_SETS } from '../../graph/features.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { type Forest, predictForest } from '../../nn/forest.ts';
import { QUANTITIES } from './forecast.ts';

/** What trees read of each entry point: its features, and those of its node but for its place in the file. */
export function forestRows({ entryNodes, entryFeatures, features }: GraphTensors): Float32Array[] {
  return Array.from(entryNodes, (node, entry) => {
    const row = new Float32Array(ENTRY_FEATURES + FEATURE_SETS.all);
    row.set(entryFeatures.subarray(entry * ENTRY_FEATURES, (entry + 1) * ENTRY_FEATURES));
    row.set(features.subarray(node * FEATURE_SETS.all, (node + 1) * FEATURE_SETS.all), ENTRY_FEATURES);
    row[ENTRY_FEATURES + FEATURE.position] = 0;
    return row;
  });
}

/** As the network's head for entry points gives them, from a forest for each of the `QUANTITIES`. */
export function forestOutputs(graph: GraphTensors, forests: readonly Forest[]): Float32Array {
  const estimates = estimatesOf(graph);
  const outputs = new Float32Array(estimates.length * QUANTITIES.length);
  forestRows(graph).forEach((row, entry) => {
    const { perItem, isPaid } = estimates[entry] ?? {};
    // Most entry points have no loop, and a forecast ignores the savings of queries.
    const isUsed = { gas: true, perItem, recoverable: isPaid };
    QUANTITIES.forEach(({ name }, column) => {
      const forest = forests[column];
      if (forest && isUsed[name]) outputs[entry * QUANTITIES.length + column] = predictForest(forest, row);
    });
  });
  return outputs;
}
