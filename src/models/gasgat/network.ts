import { FEATURE_COUNT, type GraphTensors } from '../../graph/types.ts';
import { Arena } from '../../nn/arena.ts';
import type { Format } from '../../nn/array-file.ts';
import { gemm } from '../../nn/gemm.ts';
import { ParameterSet } from '../../nn/parameters.ts';
import { sigmoid, softplus } from '../../nn/sigmoid.ts';
import { type Adjacency, groupEdges } from './adjacency.ts';
import { AttentionLayer, type LayerPass, type Training } from './attention-layer.ts';
import { Classifier, type ClassifierPass } from './classifier.ts';
import { type GraphArena, WIDTH } from './kernels.ts';

export const GASGAT: Format = { name: 'gasgat', version: 1 };

export interface Example {
  graph: GraphTensors;
  inefficient: boolean;
  /** Multiplies its cross-entropy. */
  weight: number;
  training: Training;
}

/** Valid only inside the callback that receives it. */
export interface Inspection {
  /** That the graph is inefficient. */
  probability: number;
  /** For each edge, its share of its target's attention, averaged over heads and layers. */
  edgeAttention(): Float32Array;
  /** For each node, how much more than an average node it raises the log-odds. */
  nodeDrives(): Float32Array;
}

interface Pass {
  graph: Adjacency;
  features: Float32Array;
  layers: { layer: AttentionLayer; pass: LayerPass }[];
  embeddings: Float32Array;
  pooled: Float32Array;
  winners: Int32Array;
  classifier: ClassifierPass;
}

/**
 * The network of the GasGAT paper, section 3.3.2. It takes one graph at a time, so that activations stay in the cache.
 *
 * Nothing non-linear lies between the input projection and the first layer's, so they are multiplied together once for
 * each set of weights. That makes the first layer's products 16 deep instead of 128.
 */
export class GasGat {
  private readonly arena: GraphArena = new Arena();
  readonly parameters = new ParameterSet(this.arena);
  /** The last row is the bias. */
  private readonly input = this.parameters.add('input', FEATURE_COUNT + 1, WIDTH, 'xavier');
  private readonly first = new AttentionLayer(this.arena, this.parameters, 'layer1', 4);
  private readonly layers = [
    this.first,
    new AttentionLayer(this.arena, this.parameters, 'layer2', 4),
    new AttentionLayer(this.arena, this.parameters, 'layer3', 1),
  ];
  private readonly classifier = new Classifier(this.arena, this.parameters);
  private readonly folded: () => Float32Array;

  constructor() {
    this.parameters.allocate();
    const { rows } = this.input;
    const folded = this.arena.floats(rows * WIDTH);
    this.folded = this.parameters.derived(() => {
      gemm(this.arena, folded, this.input.values, this.first.projection.weight.values, {
        rows,
        depth: WIDTH,
        columns: WIDTH,
      });
      return folded;
    });
  }

  inspect<Result>(graph: GraphTensors, read: (inspection: Inspection) => Result): Result {
    return this.arena.scope(() => {
      const pass = this.forward(graph);
      return read({
        probability: sigmoid(pass.classifier.margin),
        edgeAttention: () => this.edgeAttention(pass),
        nodeDrives: () => this.nodeDrives(pass),
      });
    });
  }

  /** Returns the weighted cross-entropy of the examples, and adds its gradients to the parameters'. */
  learn(examples: readonly Example[]): number {
    const { arena, input } = this;
    return arena.scope(() => {
      const foldedGradient = arena.zeros(input.values.length);
      let loss = 0;
      for (const { graph, inefficient, weight, training } of examples) {
        arena.scope(() => {
          const pass = this.forward(graph, training);
          const { margin } = pass.classifier;
          loss += weight * softplus(inefficient ? -margin : margin);
          this.backward(pass, weight * (sigmoid(margin) - Number(inefficient)), foldedGradient);
        });
      }
      this.first.projection.accumulate(input.values, foldedGradient, input.rows);
      this.first.projection.inputGradient(foldedGradient, input.rows, input.gradients);
      return loss;
    });
  }

  private forward(tensors: GraphTensors, training?: Training): Pass {
    const { arena } = this;
    const { nodeCount } = tensors;
    const graph = groupEdges(arena, tensors);
    const features = arena.copy(tensors.features);
    let embeddings = this.project(features, this.input.values, nodeCount);
    const layers = this.layers.map((layer) => {
      const messages =
        layer === this.first
          ? this.project(features, this.folded(), nodeCount)
          : layer.projection.forward(embeddings, nodeCount);
      const pass = layer.forward(graph, embeddings, messages, training);
      embeddings = pass.output;
      return { layer, pass };
    });
    const pooled = arena.floats(2 * WIDTH);
    const winners = arena.integers(WIDTH);
    arena.kernels.poolNodes(pooled.byteOffset, winners.byteOffset, embeddings.byteOffset, nodeCount);
    return {
      graph,
      features,
      layers,
      embeddings,
      pooled,
      winners,
      classifier: this.classifier.forward(pooled, training),
    };
  }

  private backward(whole: Pass, marginGradient: number, foldedGradient: Float32Array): void {
    const { graph, features } = whole;
    const gradient = this.embeddingGradient(whole, marginGradient, true);
    for (const { layer, pass } of whole.layers.toReversed()) {
      const messageGradient = layer.backward(graph, pass, gradient);
      if (layer === this.first) {
        this.projectBackward(foldedGradient, features, messageGradient, graph.nodeCount);
      } else {
        layer.projection.accumulate(pass.input, messageGradient, graph.nodeCount);
        layer.projection.inputGradient(messageGradient, graph.nodeCount, gradient);
      }
    }
    this.projectBackward(this.input.gradients, features, gradient, graph.nodeCount);
  }

  /** `matrix` has the shape of `input`. */
  private project(features: Float32Array, matrix: Float32Array, rows: number): Float32Array {
    const output = this.arena.floats(rows * WIDTH);
    gemm(this.arena, output, features, matrix, { rows, depth: FEATURE_COUNT, columns: WIDTH });
    this.arena.kernels.addToRows(output.byteOffset, biasAddress(matrix), rows, WIDTH);
    return output;
  }

  private projectBackward(sum: Float32Array, features: Float32Array, gradient: Float32Array, rows: number): void {
    const product = { rows: FEATURE_COUNT, depth: rows, columns: WIDTH, transposeLeft: true, accumulate: true };
    gemm(this.arena, sum, features, gradient, product);
    this.arena.kernels.addColumnSums(biasAddress(sum), gradient.byteOffset, rows, WIDTH);
  }

  private embeddingGradient(
    { graph, classifier, winners }: Pass,
    marginGradient: number,
    learn: boolean,
  ): Float32Array {
    const pooled = this.classifier.backward(classifier, marginGradient, learn);
    const gradient = this.arena.floats(graph.nodeCount * WIDTH);
    this.arena.kernels.poolNodesBackward(gradient.byteOffset, pooled.byteOffset, winners.byteOffset, graph.nodeCount);
    return gradient;
  }

  private edgeAttention({ graph: { slots }, layers }: Pass): Float32Array {
    const weights = this.arena.zeros(slots.length);
    for (const { pass } of layers) {
      this.arena.kernels.addEdgeAttention(
        weights.byteOffset,
        pass.attention.byteOffset,
        slots.byteOffset,
        slots.length,
        1 / layers.length,
      );
    }
    return weights.slice();
  }

  private nodeDrives(pass: Pass): Float32Array {
    const { graph, embeddings, pooled } = pass;
    const gradient = this.embeddingGradient(pass, 1, false);
    const drives = this.arena.floats(graph.nodeCount);
    this.arena.kernels.nodeDrives(
      drives.byteOffset,
      gradient.byteOffset,
      embeddings.byteOffset,
      pooled.byteOffset,
      drives.length,
    );
    return drives.slice();
  }
}

function biasAddress(matrix: Float32Array): number {
  return matrix.byteOffset + FEATURE_COUNT * WIDTH * matrix.BYTES_PER_ELEMENT;
}
