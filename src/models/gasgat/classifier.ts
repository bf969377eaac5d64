import { Linear } from '../../nn/linear.ts';
import type { ParameterSet } from '../../nn/parameters.ts';
import type { Training } from './attention-layer.ts';
import { type GraphArena, WIDTH } from './kernels.ts';

export interface ClassifierPass {
  /** Each layer with its input, and the derivatives of the activation that follows it. */
  steps: { layer: Linear; input: Float32Array; slopes?: Float32Array }[];
  /** The log-odds of the inefficient class. */
  margin: number;
}

/** 256, 128, 64 and 2 units, with ELU and dropout between them. */
export class Classifier {
  private readonly hidden: Linear[];
  private readonly last: Linear;

  constructor(
    private readonly arena: GraphArena,
    parameters: ParameterSet,
  ) {
    this.hidden = [
      new Linear(parameters, 'classifier1', 2 * WIDTH, 128),
      new Linear(parameters, 'classifier2', 128, 64),
    ];
    this.last = new Linear(parameters, 'classifier3', 64, 2);
  }

  forward(pooled: Float32Array, training?: Training): ClassifierPass {
    const steps: ClassifierPass['steps'] = [];
    let input = pooled;
    for (const layer of this.hidden) {
      const output = layer.forward(input, 1);
      const slopes = this.arena.floats(output.length);
      const seed = training?.random.uint32() ?? 0;
      this.arena.kernels.activate(output.byteOffset, slopes.byteOffset, output.length, training?.dropout ?? 0, seed);
      steps.push({ layer, input, slopes });
      input = output;
    }
    steps.push({ layer: this.last, input });
    const [efficient = 0, inefficient = 0] = this.last.forward(input, 1);
    return { steps, margin: inefficient - efficient };
  }

  /** Returns the gradient of the pooled vector. With `learn`, also adds to the gradients of the parameters. */
  backward(pass: ClassifierPass, marginGradient: number, learn: boolean): Float32Array {
    let gradient = this.arena.copy([-marginGradient, marginGradient]);
    for (const { layer, input, slopes } of pass.steps.toReversed()) {
      if (slopes) this.arena.kernels.activateBackward(gradient.byteOffset, slopes.byteOffset, slopes.length);
      if (learn) layer.accumulate(input, gradient, 1);
      gradient = layer.inputGradient(gradient, 1);
    }
    return gradient;
  }
}
