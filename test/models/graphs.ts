const FEATURE_COUNT = 16;

export function graphOf(nodeCount, edges, feature = () => 0) {
  return {
    nodeCount,
    features: Float32Array.from({ length: nodeCount * FEATURE_COUNT }, (_, at) => feature(at % FEATURE_COUNT)),
    edgeSources: Int32Array.from(edges, (edge) => edge[0]),
    edgeTargets: Int32Array.from(edges, (edge) => edge[1]),
    edgeTypes: Uint8Array.from(edges, (edge) => edge[2] ?? 0),
    entryNodes: new Int32Array(0),
    entryFeatures: new Float32Array(0),
    surePerItem: new Float32Array(0),
    context: new Float32Array(0),
  };
}

/** Self-loops and repeated edges occur. */
export function randomGraph(random, nodeCount, edgeCount) {
  const edges = Array.from({ length: edgeCount }, () => [
    random.below(nodeCount),
    random.below(nodeCount),
    random.below(4),
  ]);
  return graphOf(nodeCount, edges, () => random.next());
}
