import type { Arena } from '../../nn/arena.ts';
import type { Address } from '../../nn/kernels.ts';

/** The length of a node's vector, which is fixed in the kernels. */
export const WIDTH = 128;

export type GraphArena = Arena<GraphKernels>;

/** The exports of kernels/graph-*.ts and kernels/activation.ts, which describe them. */
export interface GraphKernels {
  groupEdges(
    starts: Address,
    neighbours: Address,
    slots: Address,
    sources: Address,
    targets: Address,
    nodes: number,
    edges: number,
  ): number;
  attend(
    attention: Address,
    scores: Address,
    messages: Address,
    vectors: Address,
    starts: Address,
    neighbours: Address,
    nodes: number,
    singleHead: boolean,
  ): void;
  attendBackward(
    messageGradients: Address,
    vectorGradients: Address,
    scratch: Address,
    sumGradients: Address,
    attention: Address,
    scores: Address,
    messages: Address,
    vectors: Address,
    starts: Address,
    neighbours: Address,
    nodes: number,
    singleHead: boolean,
  ): void;
  activate(values: Address, slopes: Address, count: number, rate: number, seed: number): void;
  activateBackward(gradients: Address, slopes: Address, count: number): void;
  aggregate(
    outputs: Address,
    slopes: Address,
    normalized: Address,
    inverseDeviations: Address,
    keep: boolean,
    inputs: Address,
    messages: Address,
    attention: Address,
    vectors: Address,
    starts: Address,
    neighbours: Address,
    nodes: number,
    rate: number,
    seed: number,
  ): void;
  aggregateBackward(
    gradients: Address,
    slopes: Address,
    vectorGradients: Address,
    normalized: Address,
    inverseDeviations: Address,
    vectors: Address,
    nodes: number,
  ): void;
  addEdgeAttention(weights: Address, attention: Address, slots: Address, edges: number, scale: number): void;
  poolNodes(pooled: Address, winners: Address, rows: Address, nodes: number): void;
  poolNodesBackward(gradients: Address, pooledGradient: Address, winners: Address, nodes: number): void;
  nodeDrives(drives: Address, gradients: Address, rows: Address, mean: Address, nodes: number): void;
}
