import type { Arena } from './arena.ts';

/** op(left) is `rows` x `depth` and op(right) is `depth` x `columns`. */
export interface Product {
  rows: number;
  depth: number;
  columns: number;
  transposeLeft?: boolean;
  transposeRight?: boolean;
  /** Add to the output instead of replacing it. */
  accumulate?: boolean;
  /** Floats from one stored row to the next, for a matrix that is a band of a wider one. */
  outputStride?: number;
  leftStride?: number;
  rightStride?: number;
}

/** `output` (+)= op(`left`) x op(`right`), for row-major arrays of the arena. */
export function gemm(
  arena: Arena,
  output: Float32Array,
  left: Float32Array,
  right: Float32Array,
  product: Product,
): void {
  const { rows, depth, columns, transposeLeft = false, transposeRight = false, accumulate = false } = product;
  arena.kernels.multiply(
    output.byteOffset,
    product.outputStride ?? columns,
    left.byteOffset,
    product.leftStride ?? (transposeLeft ? rows : depth),
    transposeLeft,
    right.byteOffset,
    product.rightStride ?? (transposeRight ? depth : columns),
    transposeRight,
    rows,
    depth,
    columns,
    accumulate,
  );
}

/** A right operand that is packed once and used many times. */
export class PackedMatrix {
  private readonly packed: Float32Array;

  constructor(
    private readonly arena: Arena,
    private readonly depth: number,
    private readonly columns: number,
  ) {
    this.packed = arena.floats(depth * Math.ceil(columns / 8) * 8);
  }

  /** `matrix` is `depth` x `columns`, or the other way round if `transposed`. */
  pack(matrix: Float32Array, transposed: boolean): void {
    const { depth, columns } = this;
    const stride = transposed ? depth : columns;
    this.arena.kernels.pack(this.packed.byteOffset, matrix.byteOffset, stride, transposed, depth, columns);
  }

  /** `output` (+)= `left` x this. */
  multiply(output: Float32Array, left: Float32Array, rows: number, accumulate: boolean): void {
    const { depth, columns } = this;
    this.arena.kernels.multiplyPacked(
      output.byteOffset,
      columns,
      left.byteOffset,
      depth,
      false,
      this.packed.byteOffset,
      rows,
      depth,
      columns,
      accumulate,
    );
  }
}
