import { FEATURE_COUNT } from '../../src/graph/types.ts';

export function graphOf(nodeCount, edges, feature = () => 0) {
  return {
    nodeCount,
    features: Float32Array.from({ length: nodeCount * FEATURE_COUNT }, (_, at) => feature(at % FEATURE_COUNT)),
    edgeSources: Int32Array.from(edges, (edge) => edge[0]),
    edgeTargets: Int32Array.from(edges, (edge) => edge[1]),
    edgeTypes: new Uint8Array(edges.length),
  };
}

/** Self-loops and repeated edges occur. */
export function randomGraph(random, nodeCount, edgeCount) {
  const edges = Array.from({ length: edgeCount }, () => [random.below(nodeCount), random.below(nodeCount)]);
  return graphOf(nodeCount, edges, () => random.next());
}
