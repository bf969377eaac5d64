import type { Random } from '../../core/random.ts';
import { Linear } from '../../nn/linear.ts';
import type { ParameterSet } from '../../nn/parameters.ts';
import type { GraphArena } from './kernels.ts';

/** Given to a forward pass that a backward pass will follow. */
export interface Training {
  dropout: number;
  random: Random;
}

export interface PerceptronPass {
  output: Float32Array;
  /** Adds to the gradients of the parameters, and returns the input's. */
  backward(outputGradient: Float32Array): Float32Array;
}

/** ELU and dropout in place. Returns what multiplies a gradient by their derivatives. */
export function activate(arena: GraphArena, values: Float32Array, training?: Training) {
  const slopes = arena.floats(values.length).byteOffset;
  const seed = training?.random.uint32() ?? 0;
  arena.kernels.activate(values.byteOffset, slopes, values.length, training?.dropout ?? 0, seed);
  return (gradient: Float32Array) => arena.kernels.activateBackward(gradient.byteOffset, slopes, values.length);
}

/** Linear layers with ELU and dropout between them. */
export class Perceptron {
  readonly layers: Linear[];

  constructor(
    private readonly arena: GraphArena,
    parameters: ParameterSet,
    name: string,
    sizes: number[],
  ) {
    this.layers = sizes.slice(1).map((size, at) => new Linear(parameters, `${name}${at + 1}`, sizes[at] ?? 0, size));
  }

  forward(first: Float32Array, rows: number, training?: Training): PerceptronPass {
    let output = first;
    const steps = this.layers.map((layer) => {
      const input = output;
      output = layer.forward(input, rows);
      return {
        layer,
        input,
        deactivate: layer === this.layers.at(-1) ? undefined : activate(this.arena, output, training),
      };
    });
    const backward = (outputGradient: Float32Array) =>
      steps.reduceRight((gradient, { layer, input, deactivate }) => {
        deactivate?.(gradient);
        layer.accumulate(input, gradient, rows);
        return layer.inputGradient(gradient, rows);
      }, outputGradient);
    return { output, backward };
  }
}
