import type { GraphTensors } from '../../graph/types.ts';
import type { GraphArena } from './kernels.ts';

/** Edges grouped by target, with a self-loop for each node. */
export interface Adjacency {
  nodeCount: number;
  starts: Int32Array;
  neighbours: Int32Array;
  /** For each edge of the graph, its index in `neighbours`. */
  slots: Int32Array;
}

export function groupEdges(arena: GraphArena, { nodeCount, edgeSources, edgeTargets }: GraphTensors): Adjacency {
  const edgeCount = edgeSources.length;
  const starts = arena.integers(nodeCount + 1);
  const neighbours = arena.integers(nodeCount + edgeCount);
  const slots = arena.integers(edgeCount);
  const sources = arena.integers(edgeCount);
  const targets = arena.integers(edgeCount);
  sources.set(edgeSources);
  targets.set(edgeTargets);
  const valid = arena.kernels.groupEdges(
    starts.byteOffset,
    neighbours.byteOffset,
    slots.byteOffset,
    sources.byteOffset,
    targets.byteOffset,
    nodeCount,
    edgeCount,
  );
  if (!valid) throw new RangeError(`An edge names a node that is not among the graph's ${nodeCount}`);
  return { nodeCount, starts, neighbours, slots };
}
