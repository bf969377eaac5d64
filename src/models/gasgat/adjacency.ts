import { EDGE_TYPES, type GraphTensors } from '../../graph/types.ts';
import type { Architecture } from './architecture.ts';
import type { GraphArena, Shape } from './kernels.ts';

/** The self-loop, then each type of edge, then each reversed. */
export const EDGE_KINDS = 1 + 2 * EDGE_TYPES.length;

/** Edges grouped by target, with a self-loop first for each node. A place in `neighbours` is a slot. */
export interface Adjacency {
  nodeCount: number;
  starts: Int32Array;
  neighbours: Int32Array;
  /** The slot of each edge of the graph. */
  slots: Int32Array;
  /** For each slot, its place among the `EDGE_KINDS`, if the architecture has edge types. */
  kinds: Int32Array;
  shape: Shape;
}

export function groupEdges(arena: GraphArena, graph: GraphTensors, architecture: Architecture): Adjacency {
  const { nodeCount, edgeSources, edgeTargets, edgeTypes } = graph;
  const given = edgeSources.length;
  const edgeCount = architecture.reverseEdges ? 2 * given : given;
  const starts = arena.integers(nodeCount + 1);
  const neighbours = arena.integers(nodeCount + edgeCount);
  const slots = arena.integers(edgeCount);
  // Sources, targets, sources: the reversed edges' sources and targets are then the same lists, one place on.
  const ends = arena.integers(3 * given);
  ends.set(edgeSources);
  ends.set(edgeTargets, given);
  ends.set(edgeSources, 2 * given);
  const valid = arena.kernels.groupEdges(
    starts.byteOffset,
    neighbours.byteOffset,
    slots.byteOffset,
    ends.byteOffset,
    ends.byteOffset + given * ends.BYTES_PER_ELEMENT,
    nodeCount,
    edgeCount,
  );
  if (!valid) throw new RangeError(`An edge names a node that is not among the graph's ${nodeCount}`);
  const kinds = arena.integers(neighbours.length).fill(0);
  for (let edge = 0; architecture.edgeTypes && edge < edgeCount; edge++) {
    kinds[slots[edge] ?? 0] = 1 + (edgeTypes[edge % given] ?? 0) + (edge < given ? 0 : EDGE_TYPES.length);
  }
  const shape: Shape = [starts.byteOffset, neighbours.byteOffset, nodeCount, architecture.width * 4];
  return { nodeCount, starts, neighbours, slots: slots.subarray(0, given), kinds, shape };
}
