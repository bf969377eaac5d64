import { gemm } from '../../nn/gemm.ts';
import { Linear } from '../../nn/linear.ts';
import type { ParameterSet } from '../../nn/parameters.ts';
import type { Pass, RiskArena } from './kernels.ts';

/** Multi-head self-attention over one sequence, added to its input. */
export class SelfAttention {
  /** Makes a row of queries, keys and values, each with its heads side by side. */
  private readonly projection: Linear;
  private readonly merge: Linear;

  constructor(
    private readonly arena: RiskArena,
    parameters: ParameterSet,
    private readonly width: number,
    private readonly heads: number,
  ) {
    this.projection = new Linear(parameters, 'attention.projection', width, 3 * width);
    this.merge = new Linear(parameters, 'attention.merge', width, width);
  }

  forward(input: Float32Array, steps: number): Pass {
    const { arena, width } = this;
    const size = width / this.heads;
    const scale = 1 / Math.sqrt(size);
    const wide = 3 * width;
    const padded = Math.ceil(steps / 4) * 4;
    const partsOf = (rows: Float32Array, head: number) => ({
      queries: rows.subarray(head * size),
      keys: rows.subarray(width + head * size),
      values: rows.subarray(2 * width + head * size),
    });
    // The two shapes of product: every step against every step, and a weighted sum of steps.
    const pairs = {
      rows: steps,
      depth: size,
      columns: steps,
      transposeRight: true,
      outputStride: padded,
      rightStride: wide,
    };
    const sums = {
      rows: steps,
      depth: steps,
      columns: size,
      leftStride: padded,
      rightStride: wide,
      outputStride: wide,
    };

    const projected = this.projection.forward(input, steps);
    const mixed = arena.floats(steps * width);
    const attention = Array.from({ length: this.heads }, (_, head) => {
      const { queries, keys, values } = partsOf(projected, head);
      const weights = arena.floats(steps * padded);
      gemm(arena, weights, queries, keys, { ...pairs, leftStride: wide });
      arena.kernels.maskedSoftmax(weights.byteOffset, steps, padded, scale);
      gemm(arena, mixed.subarray(head * size), weights, values, { ...sums, outputStride: width });
      return weights;
    });
    const output = this.merge.forward(mixed, steps);
    arena.kernels.addScaled(output.byteOffset, input.byteOffset, 1, output.length);

    const backward = (gradient: Float32Array) => {
      this.merge.accumulate(mixed, gradient, steps);
      const mixedGradient = this.merge.inputGradient(gradient, steps);
      const projectedGradient = arena.floats(steps * wide);
      const scores = arena.floats(steps * padded);
      for (const [head, weights] of attention.entries()) {
        const { queries, keys, values } = partsOf(projected, head);
        const gradients = partsOf(projectedGradient, head);
        const headGradient = mixedGradient.subarray(head * size);
        gemm(arena, gradients.values, weights, headGradient, { ...sums, transposeLeft: true, rightStride: width });
        gemm(arena, scores, headGradient, values, { ...pairs, leftStride: width });
        arena.kernels.maskedSoftmaxBackward(scores.byteOffset, weights.byteOffset, steps, padded, scale);
        gemm(arena, gradients.queries, scores, keys, sums);
        gemm(arena, gradients.keys, scores, queries, { ...sums, transposeLeft: true });
      }
      this.projection.accumulate(input, projectedGradient, steps);
      return this.projection.inputGradient(projectedGradient, steps, gradient);
    };
    return { output, backward };
  }
}
