import type { Random } from '../../core/random.ts';
import { ENTRY_FEATURES } from '../../graph/entry-features.ts';
import { FEATURE } from '../../graph/features.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { Arena } from '../../nn/arena.ts';
import { gemm } from '../../nn/gemm.ts';
import { type Parameter, ParameterSet } from '../../nn/parameters.ts';
import { groupEdges } from './adjacency.ts';
import type { Architecture } from './architecture.ts';
import { GraphLayer } from './graph-layer.ts';
import type { GraphArena } from './kernels.ts';
import { Perceptron, type Training } from './perceptron.ts';

const ENTRY_HIDDEN = [64, 32];
/** Most of an entry point's features are small shares, which a node's normalised vector would drown. */
export const ENTRY_GAIN = 10;

/** What the two heads say, or the gradients of that. `entries` has a row for each entry point. */
export interface Outputs {
  graph: ArrayLike<number>;
  entries: ArrayLike<number>;
}

export interface Example {
  graph: GraphTensors;
  training: Training;
  judge(outputs: Outputs): { loss: number; gradients: Outputs };
}

/**
 * The network of the GasGAT paper and its variants. It takes one graph at a time, so that activations stay in the cache.
 * A graph may have more columns of features than the architecture reads.
 *
 * Nothing non-linear lies between the input projection and the first layer's, so they are multiplied together once for
 * each set of weights. In the paper's network that makes the first layer's products 16 deep instead of 128.
 */
export class GasGat {
  private readonly arena: GraphArena = new Arena();
  readonly parameters = new ParameterSet(this.arena);
  /** The last row is the bias. */
  private readonly input: Parameter;
  private readonly layers: [GraphLayer, ...GraphLayer[]];
  private readonly graphHead: Perceptron;
  private readonly entryHead: Perceptron | undefined;
  private readonly folded: () => Float32Array;

  constructor(readonly architecture: Architecture) {
    const { arena, parameters } = this;
    const { width, features, context, outputs, entryOutputs } = architecture;
    this.input = parameters.add('input', features + 1, width, 'xavier');
    const layer = (name: string, heads: 1 | 4) => new GraphLayer(arena, parameters, name, heads, architecture);
    this.layers = [layer('layer1', 4), layer('layer2', 4), layer('layer3', 1)];
    this.graphHead = new Perceptron(arena, parameters, 'classifier', [2 * width + context, width, width / 2, outputs]);
    const entrySizes = [width + ENTRY_FEATURES, ...ENTRY_HIDDEN, entryOutputs];
    this.entryHead = entryOutputs > 0 ? new Perceptron(arena, parameters, 'entry', entrySizes) : undefined;
    parameters.allocate();
    const folded = arena.floats(this.input.values.length);
    this.folded = parameters.derived(() => {
      const product = { rows: features + 1, depth: width, columns: width };
      gemm(arena, folded, this.input.values, this.layers[0].projection.weight.values, product);
      return folded;
    });
  }

  /** With a head for entry points the outputs are corrections to estimates, and start at none. */
  initialize(random: Random): void {
    this.parameters.initialize(random);
    if (this.entryHead) for (const head of [this.graphHead, this.entryHead]) head.layers.at(-1)?.weight.values.fill(0);
  }

  predict(graph: GraphTensors): { graph: Float32Array; entries: Float32Array } {
    return this.arena.scope(() => {
      const { outputs } = this.forward(graph);
      return { graph: outputs.graph.slice(), entries: outputs.entries.slice() };
    });
  }

  /** For each edge, its share of its target's attention, averaged over heads and layers. */
  edgeAttention(graph: GraphTensors): Float32Array {
    const { arena } = this;
    return arena.scope(() => {
      const { passes, slots } = this.forward(graph);
      const shares = arena.zeros(slots.length);
      for (const { weights } of passes) {
        arena.kernels.addEdgeAttention(
          shares.byteOffset,
          weights.byteOffset,
          slots.byteOffset,
          slots.length,
          1 / passes.length,
        );
      }
      return shares.slice();
    });
  }

  /** Returns the sum of the examples' losses, and adds its gradients to the parameters'. */
  learn(examples: readonly Example[]): number {
    const { arena, input } = this;
    return arena.scope(() => {
      const foldedGradient = arena.zeros(input.values.length);
      let total = 0;
      for (const { graph, training, judge } of examples) {
        arena.scope(() => {
          const { outputs, backward } = this.forward(graph, training);
          const { loss, gradients } = judge(outputs);
          total += loss;
          backward(gradients, foldedGradient);
        });
      }
      const { projection } = this.layers[0];
      projection.accumulate(input.values, foldedGradient, input.rows);
      projection.inputGradient(foldedGradient, input.rows, input.gradients);
      return total;
    });
  }

  private forward(tensors: GraphTensors, training?: Training) {
    const { arena, layers } = this;
    const { nodeCount } = tensors;
    const graph = groupEdges(arena, tensors, this.architecture);
    const features = this.listFeatures(tensors);
    let embeddings = features.times(this.input.values);
    const passes = layers.map((layer, depth) => {
      const messages = depth === 0 ? features.times(this.folded()) : layer.projection.forward(embeddings, nodeCount);
      const pass = layer.forward(graph, embeddings, messages, training);
      embeddings = pass.output;
      return pass;
    });
    const whole = this.readGraph(tensors, embeddings, training);
    const entries = this.readEntries(tensors, embeddings, training);

    const backward = (gradients: Outputs, foldedGradient: Float32Array) => {
      const gradient = whole.backward(arena.copy(gradients.graph));
      entries?.backward(arena.copy(gradients.entries), gradient);
      for (const [depth, pass] of [...passes.entries()].reverse()) {
        const messageGradient = pass.backward(gradient);
        const projection = depth === 0 ? undefined : layers[depth]?.projection;
        projection?.accumulate(pass.input, messageGradient, nodeCount);
        projection?.inputGradient(messageGradient, nodeCount, gradient);
        if (!projection) features.accumulate(foldedGradient, messageGradient);
      }
      features.accumulate(this.input.gradients, gradient);
    };
    const outputs = { graph: whole.output, entries: entries?.output ?? arena.floats(0) };
    return { outputs, passes, slots: graph.slots, backward };
  }

  /** The graph's head reads the mean and the maximum of the nodes' vectors, and the context. */
  private readGraph({ nodeCount, context }: GraphTensors, embeddings: Float32Array, training?: Training) {
    const { arena } = this;
    const { width, context: facts } = this.architecture;
    const pooled = arena.floats(2 * width + facts);
    const winners = arena.integers(width).byteOffset;
    arena.kernels.poolNodes(pooled.byteOffset, winners, embeddings.byteOffset, nodeCount, width * 4);
    if (facts > 0) pooled.set(context.subarray(0, facts), 2 * width);
    const pass = this.graphHead.forward(pooled, 1, training);
    const backward = (outputGradient: Float32Array) => {
      const gradient = arena.floats(embeddings.length);
      const pooledGradient = pass.backward(outputGradient).byteOffset;
      arena.kernels.poolNodesBackward(gradient.byteOffset, pooledGradient, winners, nodeCount, width * 4);
      return gradient;
    };
    return { output: pass.output, backward };
  }

  /** The other head reads an entry point's vector and its features. */
  private readEntries({ entryNodes, entryFeatures }: GraphTensors, embeddings: Float32Array, training?: Training) {
    if (!this.entryHead) return undefined;
    const { arena } = this;
    const { width } = this.architecture;
    const columns = width + ENTRY_FEATURES;
    const rows = arena.zeros(entryNodes.length * columns);
    const given = arena.copy(entryFeatures).byteOffset;
    entryNodes.forEach((node, entry) => {
      const row = rows.byteOffset + entry * columns * 4;
      arena.kernels.addScaled(row, embeddings.byteOffset + node * width * 4, 1, width);
      arena.kernels.addScaled(row + width * 4, given + entry * ENTRY_FEATURES * 4, ENTRY_GAIN, ENTRY_FEATURES);
    });
    const pass = this.entryHead.forward(rows, entryNodes.length, training);
    const backward = (outputGradient: Float32Array, sum: Float32Array) => {
      const gradient = pass.backward(outputGradient).byteOffset;
      entryNodes.forEach((node, entry) => {
        arena.kernels.addScaled(sum.byteOffset + node * width * 4, gradient + entry * columns * 4, 1, width);
      });
    };
    return { output: pass.output, backward };
  }

  /** The nodes' features as the left side of products with matrices of the shape of `input`. */
  private listFeatures({ features, nodeCount }: GraphTensors) {
    const { arena } = this;
    const { kernels } = arena;
    const { width, features: depth, positions } = this.architecture;
    const starts = arena.integers(nodeCount + 1).byteOffset;
    const items = arena.integers(2 * nodeCount * (depth + 1)).byteOffset;
    const sizes = [nodeCount, width * 4] as const;
    const stride = features.length / nodeCount;
    arena.scope(() => {
      const rows = arena.copy(features);
      for (let node = 0; !positions && node < nodeCount; node++) rows[node * stride + FEATURE.position] = 0;
      kernels.listFeatures(starts, items, rows.byteOffset, stride, depth, ...sizes);
    });
    return {
      times(matrix: Float32Array): Float32Array {
        const output = arena.floats(nodeCount * width);
        kernels.projectFeatures(output.byteOffset, matrix.byteOffset, starts, ...sizes);
        return output;
      },
      accumulate: (sum: Float32Array, gradient: Float32Array) =>
        kernels.projectFeaturesBackward(sum.byteOffset, gradient.byteOffset, starts, ...sizes),
    };
  }
}
