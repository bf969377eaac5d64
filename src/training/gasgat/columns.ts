import type { GraphTensors } from '../../graph/types.ts';
import { FEATURE_COUNT } from '../../graph/types.ts';

/** Many graphs end to end: the form in which they are stored, and shared between threads. */
export type GraphColumns = {
  nodeCounts: Int32Array;
  edgeCounts: Int32Array;
  features: Float32Array;
  edgeSources: Int32Array;
  edgeTargets: Int32Array;
  edgeTypes: Uint8Array;
};

/** The large columns lie in shared memory. */
export function toColumns(graphs: readonly GraphTensors[]): GraphColumns {
  const joined = (field: 'features' | 'edgeSources' | 'edgeTargets' | 'edgeTypes') => {
    const bytes = new Uint8Array(
      new SharedArrayBuffer(graphs.reduce((sum, graph) => sum + graph[field].byteLength, 0)),
    );
    let start = 0;
    for (const graph of graphs) {
      const { buffer, byteOffset, byteLength } = graph[field];
      bytes.set(new Uint8Array(buffer, byteOffset, byteLength), start);
      start += byteLength;
    }
    return bytes.buffer;
  };
  return {
    nodeCounts: Int32Array.from(graphs, (graph) => graph.nodeCount),
    edgeCounts: Int32Array.from(graphs, (graph) => graph.edgeSources.length),
    features: new Float32Array(joined('features')),
    edgeSources: new Int32Array(joined('edgeSources')),
    edgeTargets: new Int32Array(joined('edgeTargets')),
    edgeTypes: new Uint8Array(joined('edgeTypes')),
  };
}

/** The graphs are views of the columns. */
export function fromColumns(columns: GraphColumns): GraphTensors[] {
  let node = 0;
  let edge = 0;
  return Array.from(columns.nodeCounts, (nodeCount, index) => {
    const [firstNode, firstEdge] = [node, edge];
    node += nodeCount;
    edge += columns.edgeCounts[index] ?? 0;
    return {
      nodeCount,
      features: columns.features.subarray(firstNode * FEATURE_COUNT, node * FEATURE_COUNT),
      edgeSources: columns.edgeSources.subarray(firstEdge, edge),
      edgeTargets: columns.edgeTargets.subarray(firstEdge, edge),
      edgeTypes: columns.edgeTypes.subarray(firstEdge, edge),
    };
  });
}
