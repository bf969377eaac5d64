import { FEATURE_SETS } from '../../../graph/features.ts';
import { EDGE_TYPES, type GraphTensors } from '../../../graph/types.ts';
import { type Architecture, PAPER } from '../../../models/gasgat/architecture.ts';
import { CROSS_COUNTS } from '../cross-counts.ts';
import { PAPER_RECIPE, type Recipe } from '../fit.ts';
import { PAPER_FLAT_FEATURES } from '../flat-features.ts';

export interface Network {
  name: string;
  architecture: Architecture;
  /** It also reads the flat features, but for so many at their end. */
  context?: { without: number };
  /** Without one, the paper's. */
  recipe?: Recipe;
  callsOnly?: boolean;
}

/** Boosted trees on the first so many flat features. With none, they answer the commonest class, or the mean. */
export interface Trees {
  name: string;
  columns: number;
}

export type Contender = Network | Trees;

const LAYER_NAMES = { gat: 'GasGAT', gatv2: 'GATv2', gcn: 'GCN', sage: 'GraphSAGE', gin: 'GIN' };

/** The paper's network or one of its baselines. */
export function paperNetwork(layer: Architecture['layer'], variant?: 'features v1' | 'calls only'): Network {
  return {
    name: variant ? `${LAYER_NAMES[layer]}, ${variant}` : LAYER_NAMES[layer],
    architecture: { ...PAPER, layer, features: variant === 'features v1' ? FEATURE_SETS.v1 : FEATURE_SETS.v2 },
    callsOnly: variant === 'calls only',
  };
}

export const GASGAT = paperNetwork('gat');
export const IMPROVED: Network = {
  name: 'GasGAT, improved',
  architecture: { ...PAPER, width: 32, features: FEATURE_SETS.rich, reverseEdges: true, edgeTypes: true },
  context: { without: 0 },
  recipe: { ...PAPER_RECIPE, dropout: 0.05, learningRate: 3e-3, epochs: 20, anneals: true },
};
export const IMPROVED_GRAPH: Network = { ...IMPROVED, name: 'GasGAT, improved, graph alone', context: undefined };
export const IMPROVED_PLAIN: Network = {
  ...IMPROVED,
  name: 'GasGAT, improved, without cross counts',
  context: { without: CROSS_COUNTS },
};
export const PAPER_TREES: Trees = { name: "Trees, the paper's 12 features", columns: PAPER_FLAT_FEATURES };
export const ALL_TREES: Trees = { name: 'Trees, all flat features', columns: Number.MAX_SAFE_INTEGER };
export const SIZE: Trees = { name: 'Source size alone', columns: 1 };
export const CONSTANT: Trees = { name: 'A constant answer', columns: 0 };

/** As in section 5.5.2, the nodes stay. */
export function callsOnly(graph: GraphTensors): GraphTensors {
  const isCall = (_: number, edge: number) => EDGE_TYPES[graph.edgeTypes[edge] ?? 0] === 'call';
  return {
    ...graph,
    edgeSources: graph.edgeSources.filter(isCall),
    edgeTargets: graph.edgeTargets.filter(isCall),
    edgeTypes: graph.edgeTypes.filter(isCall),
  };
}
