import { Linear } from '../../nn/linear.ts';
import type { Parameter, ParameterSet } from '../../nn/parameters.ts';
import type { Adjacency } from './adjacency.ts';
import type { Architecture } from './architecture.ts';
import type { GraphArena } from './kernels.ts';
import { activate, type Training } from './perceptron.ts';
import { attention, fixedWeighing, type Weighing } from './weighing.ts';

export interface LayerPass {
  input: Float32Array;
  output: Float32Array;
  /** Four for each slot. */
  weights: Float32Array;
  /** Turns `gradient` from the output's into the input's, less what flows through the messages, and returns theirs. */
  backward(gradient: Float32Array): Float32Array;
}

/** A weighted sum of the neighbours' messages, then ELU, dropout, a residual connection and LayerNorm. */
export class GraphLayer {
  /** Turns a node's vector into its message. The network applies it, because it has a shortcut for the first layer. */
  readonly projection: Linear;
  private readonly weigh: Weighing;
  private readonly bias: Parameter;
  /** The shift follows it, and the kernels find it from there. */
  private readonly gain: Parameter;
  /** GraphSAGE's weights for the node itself. */
  private readonly own: Linear | undefined;
  /** The second layer of GIN's perceptron. The first is `projection`, which commutes with the sum. */
  private readonly second: Linear | undefined;

  constructor(
    private readonly arena: GraphArena,
    parameters: ParameterSet,
    name: string,
    heads: 1 | 4,
    architecture: Architecture,
  ) {
    const { layer, width } = architecture;
    this.projection = new Linear(parameters, name, width, width, { bias: false });
    const attends = layer === 'gat' || layer === 'gatv2';
    this.weigh = attends ? attention(arena, parameters, name, heads, architecture) : fixedWeighing(arena, layer);
    this.bias = parameters.add(`${name}.bias`, 1, width, 0);
    this.gain = parameters.add(`${name}.gain`, 1, width, 1);
    parameters.add(`${name}.shift`, 1, width, 0);
    this.own = layer === 'sage' ? new Linear(parameters, `${name}.own`, width, width, { bias: false }) : undefined;
    this.second = layer === 'gin' ? new Linear(parameters, `${name}.second`, width, width) : undefined;
  }

  /** Without `training`, the output overwrites `input`. */
  forward(graph: Adjacency, input: Float32Array, messages: Float32Array, training?: Training): LayerPass {
    const { arena, bias, gain, own, second } = this;
    const { kernels } = arena;
    const { nodeCount, shape } = graph;
    const weights = this.weigh(graph, messages);
    const mixed = arena.floats(input.length);
    kernels.sumMessages(
      mixed.byteOffset,
      messages.byteOffset,
      weights.values.byteOffset,
      bias.values.byteOffset,
      ...shape,
    );
    if (own) kernels.addScaled(mixed.byteOffset, own.forward(input, nodeCount).byteOffset, 1, mixed.length);
    const deactivate = second && activate(arena, mixed);
    const sums = second?.forward(mixed, nodeCount) ?? mixed;

    const slopes = arena.floats(training ? input.length : bias.columns);
    const deviations = arena.floats(nodeCount).byteOffset;
    const output = training ? arena.floats(input.length) : input;
    const rest = [gain.values.byteOffset, nodeCount, bias.values.byteLength] as const;
    kernels.finishRows(
      output.byteOffset,
      sums.byteOffset,
      slopes.byteOffset,
      deviations,
      training !== undefined,
      input.byteOffset,
      ...rest,
      training?.dropout ?? 0,
      training?.random.uint32() ?? 0,
    );

    const backward = (gradient: Float32Array) => {
      const learned = gain.gradients.byteOffset;
      kernels.finishRowsBackward(gradient.byteOffset, slopes.byteOffset, learned, sums.byteOffset, deviations, ...rest);
      second?.accumulate(mixed, slopes, nodeCount);
      const mixedGradient = second?.inputGradient(slopes, nodeCount) ?? slopes;
      deactivate?.(mixedGradient);
      own?.accumulate(input, mixedGradient, nodeCount);
      own?.inputGradient(mixedGradient, nodeCount, gradient);
      kernels.addColumnSums(bias.gradients.byteOffset, mixedGradient.byteOffset, nodeCount, bias.columns);
      // No longer needed, and still in the cache.
      const messageGradient = sums;
      kernels.sumMessagesBackward(sums.byteOffset, mixedGradient.byteOffset, weights.values.byteOffset, ...shape);
      weights.backward?.(mixedGradient, messageGradient);
      return messageGradient;
    };
    return { input, output, weights: weights.values, backward };
  }
}
