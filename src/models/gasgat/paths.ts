import type { GraphTensors } from '../../graph/types.ts';

const MAXIMUM_PATHS = 3;
const MAXIMUM_EDGES = 5;
const USED = -1;

export interface WeightedPath {
  /** At most 1, which is all that drives the output, passed on with full attention. */
  weight: number;
  /** From cause to effect. */
  nodes: number[];
}

/** The heaviest walk of some length to `node`, as a list linked backwards. */
interface Walk {
  weight: number;
  node: number;
  edge: number;
  before: Walk | undefined;
}

/**
 * Up to three paths with no edge in common, heaviest first, in time linear in the graph. Each ends at a node that
 * `canEnd` accepts.
 *
 * Attention alone misleads, as it is high wherever a node has few neighbours. So an edge weighs its attention times its
 * two nodes' mean share of all that drives the output up, and a path weighs the sum of its edges.
 */
export function heaviestPaths(
  graph: GraphTensors,
  attention: Float32Array,
  drives: Float32Array,
  canEnd: (node: number) => boolean,
): WeightedPath[] {
  const { edgeSources, edgeTargets } = graph;
  let total = 0;
  for (const drive of drives) total += Math.max(drive, 0);
  if (total === 0) return [];
  const weights = new Float32Array(attention.length);
  for (let edge = 0; edge < weights.length; edge++) {
    const drive = Math.max(drives[edgeSources[edge] ?? 0] ?? 0, 0) + Math.max(drives[edgeTargets[edge] ?? 0] ?? 0, 0);
    weights[edge] = ((attention[edge] ?? 0) * drive) / (2 * total);
  }

  const paths: WeightedPath[] = [];
  while (paths.length < MAXIMUM_PATHS) {
    const heaviest = heaviestWalk(graph, weights, canEnd);
    if (!heaviest) break;
    const nodes: number[] = [];
    for (let walk: Walk | undefined = heaviest; walk; walk = walk.before) {
      nodes.unshift(walk.node);
      if (walk.before) weights[walk.edge] = USED;
    }
    paths.push({ weight: heaviest.weight, nodes });
  }
  return paths.sort((left, right) => right.weight - left.weight);
}

function heaviestWalk(
  { nodeCount, edgeSources, edgeTargets }: GraphTensors,
  weights: Float32Array,
  canEnd: (node: number) => boolean,
): Walk | undefined {
  let heaviest: Walk | undefined;
  let shorter: (Walk | undefined)[] = [];
  for (let length = 1; length <= MAXIMUM_EDGES; length++) {
    const longer = new Array<Walk | undefined>(nodeCount);
    for (let edge = 0; edge < weights.length; edge++) {
      const added = weights[edge] ?? 0;
      if (added === USED) continue;
      const source = edgeSources[edge] ?? 0;
      const before = length === 1 ? { weight: 0, node: source, edge: -1, before: undefined } : shorter[source];
      if (!before) continue;
      const node = edgeTargets[edge] ?? 0;
      const weight = before.weight + added;
      if (weight <= (longer[node]?.weight ?? 0) || visits(before, node)) continue;
      longer[node] = { weight, node, edge, before };
      if (weight > (heaviest?.weight ?? 0) && canEnd(node)) heaviest = longer[node];
    }
    shorter = longer;
  }
  return heaviest;
}

function visits(walk: Walk | undefined, node: number): boolean {
  return walk !== undefined && (walk.node === node || visits(walk.before, node));
}
