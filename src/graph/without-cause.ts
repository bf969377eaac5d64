import { priceEntries, surePerItem } from './entry-features.ts';
import { priceNodes } from './features.ts';
import type { GraphTensors, SemanticGraph } from './types.ts';

/** The graph as it would be without the charges of one cause. Only the rows that they touch are worked out again. */
export function withoutCause(graph: SemanticGraph, cause: number): GraphTensors {
  const touchedNodes = new Uint8Array(graph.nodeCount);
  const touchedEntries = new Uint8Array(graph.entries.length);
  const kept = graph.charges.filter((charge) => {
    if (charge.cause !== cause) return true;
    touchedNodes[charge.node] = touchedNodes[charge.holder] = 1;
    if (charge.entry >= 0) touchedEntries[charge.entry] = 1;
    return false;
  });
  const features = graph.features.slice();
  const entryFeatures = graph.entryFeatures.slice();
  priceNodes(features, kept, touchedNodes);
  priceEntries(entryFeatures, kept, touchedEntries);
  return { ...graph, features, entryFeatures, surePerItem: surePerItem(graph.entries.length, kept) };
}
