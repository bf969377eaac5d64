import { ENTRY_FEATURES } from '../../graph/entry-features.ts';
import { FEATURE_SETS } from '../../graph/features.ts';
import type { GraphTensors } from '../../graph/types.ts';

/** What trees read of each entry point: its features, and those of its node. */
export function forestRows({ entryNodes, entryFeatures, features }: GraphTensors): Float32Array[] {
  return Array.from(entryNodes, (node, entry) => {
    const row = new Float32Array(ENTRY_FEATURES + FEATURE_SETS.all);
    row.set(entryFeatures.subarray(entry * ENTRY_FEATURES, (entry + 1) * ENTRY_FEATURES));
    row.set(features.subarray(node * FEATURE_SETS.all, (node + 1) * FEATURE_SETS.all), ENTRY_FEATURES);
    return row;
  });
}
