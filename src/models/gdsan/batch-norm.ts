import type { Parameter, ParameterSet } from '../../nn/parameters.ts';
import type { Pass, RiskArena } from './kernels.ts';

/** As in the kernels. */
const EPSILON = 1e-5;

export class BatchNorm {
  /** Running means, then running variances. Not parameters: the optimiser must leave them alone. */
  readonly moments: Float32Array;
  private readonly scale: Parameter;
  private readonly shift: Parameter;

  constructor(
    private readonly arena: RiskArena,
    parameters: ParameterSet,
    private readonly width: number,
    private readonly momentum = 0.02,
  ) {
    this.scale = parameters.add('norm.scale', 1, width, 1);
    this.shift = parameters.add('norm.shift', 1, width, 0);
    this.moments = arena.zeros(2 * width).fill(1, width);
  }

  /** Overwrites `input`. A training pass uses the batch's own moments. */
  forward(input: Float32Array, rows: number, isTraining: boolean): Pass {
    const { arena, width, scale, shift } = this;
    const { kernels } = arena;
    const moments = isTraining ? this.observe(input, rows) : this.moments;
    const output = arena.floats(input.length);
    kernels.normalizeColumns(
      output.byteOffset,
      input.byteOffset,
      moments.byteOffset,
      scale.values.byteOffset,
      shift.values.byteOffset,
      rows,
      width,
    );
    return {
      output,
      backward: (gradient) => {
        if (!isTraining) return this.scaled(gradient);
        kernels.normalizeColumnsBackward(
          gradient.byteOffset,
          input.byteOffset,
          moments.byteOffset,
          scale.values.byteOffset,
          scale.gradients.byteOffset,
          shift.gradients.byteOffset,
          rows,
          width,
        );
        return gradient;
      },
    };
  }

  /** With fixed moments it is a scaling of each column. */
  private scaled(gradient: Float32Array): Float32Array {
    const { width, moments } = this;
    const factors = this.scale.values.map((scale, at) => scale / Math.sqrt((moments[width + at] ?? 1) + EPSILON));
    for (let at = 0; at < gradient.length; at++) gradient[at] = (gradient[at] ?? 0) * (factors[at % width] ?? 0);
    return gradient;
  }

  private observe(input: Float32Array, rows: number): Float32Array {
    const moments = this.arena.floats(2 * this.width);
    this.arena.kernels.columnMoments(moments.byteOffset, input.byteOffset, rows, this.width);
    this.moments.set(this.moments.map((running, at) => running + this.momentum * ((moments[at] ?? 0) - running)));
    return moments;
  }
}
