import { FEATURE_SETS } from '../../graph/features.ts';

export interface Architecture {
  /** How a node weighs its neighbours. The last three are the paper's baselines. */
  layer: 'gat' | 'gatv2' | 'gcn' | 'sage' | 'gin';
  /** The length of a node's vector: a multiple of 32. */
  width: number;
  /** Columns of node features. */
  features: number;
  /** It reads how far down its file a node lies, which changes when the file is only reformatted. */
  positions: boolean;
  /** Messages also flow from effect to cause. */
  reverseEdges: boolean;
  /** Attention has a learned bias for each type and direction of edge. */
  edgeTypes: boolean;
  /** Values of the whole source that the graph's head reads. */
  context: number;
  /** Of the graph's head. */
  outputs: number;
  /** Of the head for entry points; 0 for none. */
  entryOutputs: number;
}

/** Section 3.3.2 of the GasGAT paper. */
export const PAPER: Architecture = {
  layer: 'gat',
  width: 128,
  features: FEATURE_SETS.v2,
  positions: true,
  reverseEdges: false,
  edgeTypes: false,
  context: 0,
  outputs: 2,
  entryOutputs: 0,
};
