import type { ParameterSet } from './parameters.ts';

export interface AdamOptions {
  learningRate: number;
  /** Added to the gradient after clipping, as PyTorch's `Adam` does. */
  weightDecay: number;
  /** Gradients are scaled down to this norm. */
  maximumNorm: number;
}

export class Adam {
  learningRate: number;
  steps = 0;
  readonly means: Float32Array;
  readonly variances: Float32Array;

  constructor(
    private readonly parameters: ParameterSet,
    private readonly options: AdamOptions,
  ) {
    this.learningRate = options.learningRate;
    this.means = parameters.arena.zeros(parameters.values.length);
    this.variances = parameters.arena.zeros(parameters.values.length);
  }

  /** Updates the values and clears the gradients. */
  step(): void {
    const { arena, values, gradients } = this.parameters;
    const norm = Math.sqrt(arena.kernels.sumOfSquares(gradients.byteOffset, gradients.length));
    if (!Number.isFinite(norm))
      throw new Error(`Training diverged: a gradient is not finite at step ${this.steps + 1}`);
    arena.kernels.adamStep(
      values.byteOffset,
      gradients.byteOffset,
      this.means.byteOffset,
      this.variances.byteOffset,
      values.length,
      Math.min(1, this.options.maximumNorm / (norm + 1e-6)),
      this.learningRate,
      this.options.weightDecay,
      ++this.steps,
    );
    this.parameters.revision++;
    this.parameters.clearGradients();
  }
}
