import type { Random } from '../../core/random.ts';
import { Linear } from '../../nn/linear.ts';
import type { Parameter, ParameterSet } from '../../nn/parameters.ts';
import type { Adjacency } from './adjacency.ts';
import { type GraphArena, WIDTH } from './kernels.ts';

/** Given to a forward pass that a backward pass will follow. */
export interface Training {
  dropout: number;
  random: Random;
}

/** Without `Training`, only `output` and `attention` are meaningful. */
export interface LayerPass {
  input: Float32Array;
  messages: Float32Array;
  scores: Float32Array;
  attention: Float32Array;
  slopes: Float32Array;
  normalized: Float32Array;
  inverseDeviations: Float32Array;
  output: Float32Array;
}

/** Graph attention, ELU, dropout, a residual connection and LayerNorm. */
export class AttentionLayer {
  /** Turns a node's vector into its message. The network applies it, because it has a shortcut for the first layer. */
  readonly projection: Linear;
  /** The first of five adjacent parameters, which the kernels address from it. */
  private readonly vectors: Parameter;

  constructor(
    private readonly arena: GraphArena,
    parameters: ParameterSet,
    name: string,
    private readonly heads: 1 | 4,
  ) {
    this.projection = new Linear(parameters, name, WIDTH, WIDTH, { bias: false });
    this.vectors = parameters.add(`${name}.source`, heads, WIDTH / heads, 'xavier');
    parameters.add(`${name}.target`, heads, WIDTH / heads, 'xavier');
    parameters.add(`${name}.bias`, 1, WIDTH, 0);
    parameters.add(`${name}.gain`, 1, WIDTH, 1);
    parameters.add(`${name}.shift`, 1, WIDTH, 0);
  }

  /** Without `training`, the output overwrites `input`. */
  forward(graph: Adjacency, input: Float32Array, messages: Float32Array, training?: Training): LayerPass {
    const { arena } = this;
    const { nodeCount, starts, neighbours } = graph;
    const kept = training ? nodeCount * WIDTH : WIDTH;
    const scores = arena.floats(nodeCount * 8);
    const attention = arena.floats(neighbours.length * 4);
    const slopes = arena.floats(kept);
    const normalized = arena.floats(kept);
    const inverseDeviations = arena.floats(nodeCount);
    const output = training ? arena.floats(kept) : input;
    const vectors = this.vectors.values.byteOffset;
    arena.kernels.attend(
      attention.byteOffset,
      scores.byteOffset,
      messages.byteOffset,
      vectors,
      starts.byteOffset,
      neighbours.byteOffset,
      nodeCount,
      this.heads === 1,
    );
    arena.kernels.aggregate(
      output.byteOffset,
      slopes.byteOffset,
      normalized.byteOffset,
      inverseDeviations.byteOffset,
      training !== undefined,
      input.byteOffset,
      messages.byteOffset,
      attention.byteOffset,
      vectors,
      starts.byteOffset,
      neighbours.byteOffset,
      nodeCount,
      training?.dropout ?? 0,
      training?.random.uint32() ?? 0,
    );
    return { input, messages, scores, attention, slopes, normalized, inverseDeviations, output };
  }

  /** Turns `gradient` from the output's into the residual input's, and returns the messages'. Spends `pass`. */
  backward(graph: Adjacency, pass: LayerPass, gradient: Float32Array): Float32Array {
    const { arena } = this;
    const { nodeCount, starts, neighbours } = graph;
    const vectors = this.vectors.values.byteOffset;
    const vectorGradients = this.vectors.gradients.byteOffset;
    arena.kernels.aggregateBackward(
      gradient.byteOffset,
      pass.slopes.byteOffset,
      vectorGradients,
      pass.normalized.byteOffset,
      pass.inverseDeviations.byteOffset,
      vectors,
      nodeCount,
    );
    // No longer needed, and still in the cache.
    const messageGradient = pass.normalized;
    const scratch = arena.floats(pass.scores.length + pass.attention.length);
    arena.kernels.attendBackward(
      messageGradient.byteOffset,
      vectorGradients,
      scratch.byteOffset,
      pass.slopes.byteOffset,
      pass.attention.byteOffset,
      pass.scores.byteOffset,
      pass.messages.byteOffset,
      vectors,
      starts.byteOffset,
      neighbours.byteOffset,
      nodeCount,
      this.heads === 1,
    );
    return messageGradient;
  }
}
