import type { Arena } from '../../nn/arena.ts';
import type { Address } from '../../nn/kernels.ts';

export type GraphArena = Arena<GraphKernels>;

/** The grouped edges, and the size of a node's vector in bytes. */
export type Shape = [starts: Address, neighbours: Address, nodes: number, row: number];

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
  listFeatures(
    starts: Address,
    items: Address,
    features: Address,
    stride: number,
    depth: number,
    nodes: number,
    row: number,
  ): void;
  projectFeatures(outputs: Address, matrix: Address, starts: Address, nodes: number, row: number): void;
  projectFeaturesBackward(sum: Address, gradients: Address, starts: Address, nodes: number, row: number): void;
  scoreStatically(
    scores: Address,
    terms: Address,
    messages: Address,
    vectors: Address,
    ...rest: [...Shape, singleHead: boolean]
  ): void;
  scoreStaticallyBackward(
    messageGradients: Address,
    vectorGradients: Address,
    termGradients: Address,
    scoreGradients: Address,
    terms: Address,
    messages: Address,
    vectors: Address,
    ...shape: Shape
  ): void;
  scoreDynamically(scores: Address, messages: Address, vector: Address, ...rest: [...Shape, singleHead: boolean]): void;
  scoreDynamicallyBackward(
    messageGradients: Address,
    vectorGradient: Address,
    scoreGradients: Address,
    messages: Address,
    vector: Address,
    ...shape: Shape
  ): void;
  addEdgeBiases(scores: Address, biases: Address, kinds: Address, slots: number, singleHead: boolean): void;
  addEdgeBiasesBackward(
    biasGradients: Address,
    scoreGradients: Address,
    kinds: Address,
    slots: number,
    singleHead: boolean,
  ): void;
  attend(scores: Address, starts: Address, nodes: number): void;
  attendBackward(
    scoreGradients: Address,
    sumGradients: Address,
    attention: Address,
    messages: Address,
    ...rest: [...Shape, singleHead: boolean]
  ): void;
  addEdgeAttention(weights: Address, attention: Address, slots: Address, edges: number, scale: number): void;
  sumMessages(sums: Address, messages: Address, weights: Address, bias: Address, ...shape: Shape): void;
  sumMessagesBackward(messageGradients: Address, sumGradients: Address, weights: Address, ...shape: Shape): void;
  finishRows(
    outputs: Address,
    sums: Address,
    slopes: Address,
    inverseDeviations: Address,
    keep: boolean,
    inputs: Address,
    vectors: Address,
    nodes: number,
    row: number,
    rate: number,
    seed: number,
  ): void;
  finishRowsBackward(
    gradients: Address,
    slopes: Address,
    vectorGradients: Address,
    normalized: Address,
    inverseDeviations: Address,
    vectors: Address,
    nodes: number,
    row: number,
  ): void;
  activate(values: Address, slopes: Address, count: number, rate: number, seed: number): void;
  activateBackward(gradients: Address, slopes: Address, count: number): void;
  poolNodes(pooled: Address, winners: Address, rows: Address, nodes: number, row: number): void;
  poolNodesBackward(gradients: Address, pooledGradient: Address, winners: Address, nodes: number, row: number): void;
}
