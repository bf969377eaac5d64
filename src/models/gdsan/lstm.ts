import { gemm } from '../../nn/gemm.ts';
import { Linear } from '../../nn/linear.ts';
import type { Parameter, ParameterSet } from '../../nn/parameters.ts';
import type { Pass, RiskArena } from './kernels.ts';

/** Reads a sequence both ways. An output row is the forward state, then the backward state. */
export class BidirectionalLstm {
  private readonly directions: Direction[];

  constructor(
    private readonly arena: RiskArena,
    parameters: ParameterSet,
    inputs: number,
    private readonly size: number,
  ) {
    this.directions = [false, true].map((reversed) => new Direction(arena, parameters, inputs, size, reversed));
  }

  /** The backward pass adds to `inputGradient`, if that is given. */
  forward(input: Float32Array, steps: number, inputGradient?: Float32Array): Pass<void> {
    const output = this.arena.floats(steps * 2 * this.size);
    const backwards = this.directions.map((direction, index) =>
      direction.forward(output.subarray(index * this.size), input, steps, inputGradient),
    );
    return {
      output,
      backward: (gradient) => {
        for (const [index, backward] of backwards.entries()) backward(gradient.subarray(index * this.size));
      },
    };
  }
}

/** One direction, which fills one half of each row. */
export class Direction {
  private readonly projection: Linear;
  private readonly recurrent: Parameter;
  private readonly packed: () => Float32Array;
  private readonly packedTranspose: () => Float32Array;

  /** `size` is a multiple of 8, the width of a packed panel. */
  constructor(
    private readonly arena: RiskArena,
    parameters: ParameterSet,
    inputs: number,
    private readonly size: number,
    private readonly reversed: boolean,
  ) {
    const name = reversed ? 'lstm.backward' : 'lstm.forward';
    const gates = 4 * size;
    this.projection = new Linear(parameters, name, inputs, gates);
    this.recurrent = parameters.add(`${name}.recurrent`, size, gates, 'xavier');
    const packing = (transposed: boolean, depth: number, columns: number) => {
      const packed = arena.floats(depth * columns);
      return parameters.derived(() => {
        arena.kernels.pack(packed.byteOffset, this.recurrent.values.byteOffset, gates, transposed, depth, columns);
        return packed;
      });
    };
    this.packed = packing(false, size, gates);
    this.packedTranspose = packing(true, gates, size);
  }

  /** Fills this direction's half of each row of `output`, and returns the backward pass. */
  forward(
    output: Float32Array,
    input: Float32Array,
    steps: number,
    inputGradient?: Float32Array,
  ): (gradient: Float32Array) => void {
    const { arena, size, reversed } = this;
    const gates = this.projection.forward(input, steps);
    const cells = arena.floats(steps * size);
    arena.kernels.lstmForward(
      output.byteOffset,
      cells.byteOffset,
      gates.byteOffset,
      this.packed().byteOffset,
      steps,
      size,
      reversed,
    );
    return (gradient) => {
      const carried = arena.floats(size);
      arena.kernels.lstmBackward(
        gradient.byteOffset,
        cells.byteOffset,
        gates.byteOffset,
        this.packedTranspose().byteOffset,
        carried.byteOffset,
        steps,
        size,
        reversed,
      );
      this.projection.accumulate(input, gates, steps);
      if (inputGradient) this.projection.inputGradient(gates, steps, inputGradient);
      // Each step's gates were fed by the state of the step that was read before it.
      const [states, fed] = reversed ? [output.subarray(2 * size), gates] : [output, gates.subarray(4 * size)];
      gemm(arena, this.recurrent.gradients, states, fed, {
        rows: size,
        depth: steps - 1,
        columns: 4 * size,
        leftStride: 2 * size,
        transposeLeft: true,
        accumulate: true,
      });
    };
  }
}
