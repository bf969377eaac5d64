import type { Arena } from './arena.ts';
import { gemm, PackedMatrix } from './gemm.ts';
import type { Parameter, ParameterSet } from './parameters.ts';

/** output = input x weight + bias, for any number of rows. Results are allocated in the arena. */
export class Linear {
  /** `inputs` x `outputs`. */
  readonly weight: Parameter;
  readonly bias: Parameter | undefined;
  private readonly arena: Arena;
  private readonly packed: () => PackedMatrix;
  private readonly packedTranspose: () => PackedMatrix;

  constructor(
    parameters: ParameterSet,
    name: string,
    readonly inputs: number,
    readonly outputs: number,
    { bias = true } = {},
  ) {
    this.arena = parameters.arena;
    this.weight = parameters.add(`${name}.weight`, inputs, outputs, 'xavier');
    this.bias = bias ? parameters.add(`${name}.bias`, 1, outputs, 0) : undefined;
    const packing = (matrix: PackedMatrix, transposed: boolean) =>
      parameters.derived(() => {
        matrix.pack(this.weight.values, transposed);
        return matrix;
      });
    this.packed = packing(new PackedMatrix(this.arena, inputs, outputs), false);
    this.packedTranspose = packing(new PackedMatrix(this.arena, outputs, inputs), true);
  }

  forward(input: Float32Array, rows: number): Float32Array {
    const output = this.arena.floats(rows * this.outputs);
    this.packed().multiply(output, input, rows, false);
    if (this.bias) this.arena.kernels.addToRows(output.byteOffset, this.bias.values.byteOffset, rows, this.outputs);
    return output;
  }

  /** Adds to the gradients of the weight and the bias. */
  accumulate(input: Float32Array, outputGradient: Float32Array, rows: number): void {
    const { arena, inputs, outputs, bias } = this;
    const product = { rows: inputs, depth: rows, columns: outputs, transposeLeft: true, accumulate: true };
    gemm(arena, this.weight.gradients, input, outputGradient, product);
    if (bias) arena.kernels.addColumnSums(bias.gradients.byteOffset, outputGradient.byteOffset, rows, outputs);
  }

  /** The gradient of the input, added to `sum` if that is given. */
  inputGradient(outputGradient: Float32Array, rows: number, sum?: Float32Array): Float32Array {
    const gradient = sum ?? this.arena.floats(rows * this.inputs);
    this.packedTranspose().multiply(gradient, outputGradient, rows, sum !== undefined);
    return gradient;
  }
}
