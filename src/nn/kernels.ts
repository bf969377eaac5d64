import { readFileSync } from 'node:fs';
import { packageFile } from '../package-file.ts';

/** A byte address in an arena's memory: the `byteOffset` of one of its arrays. */
export type Address = number;

/** The exports of kernels/gemm.ts and kernels/vector.ts, which describe them. */
export interface Kernels {
  firstFreeByte(): Address;
  pack(packed: Address, right: Address, stride: number, transposed: boolean, depth: number, columns: number): void;
  multiplyPacked(
    output: Address,
    outputStride: number,
    left: Address,
    leftStride: number,
    transposed: boolean,
    packed: Address,
    rows: number,
    depth: number,
    columns: number,
    accumulate: boolean,
  ): void;
  multiply(
    output: Address,
    outputStride: number,
    left: Address,
    leftStride: number,
    transposeLeft: boolean,
    right: Address,
    rightStride: number,
    transposeRight: boolean,
    rows: number,
    depth: number,
    columns: number,
    accumulate: boolean,
  ): void;
  clear(target: Address, count: number): void;
  addScaled(target: Address, source: Address, scale: number, count: number): void;
  addToRows(matrix: Address, vector: Address, rows: number, columns: number): void;
  addColumnSums(vector: Address, matrix: Address, rows: number, columns: number): void;
  sumOfSquares(source: Address, count: number): number;
  adamStep(
    values: Address,
    gradients: Address,
    means: Address,
    variances: Address,
    count: number,
    gradientScale: number,
    learningRate: number,
    weightDecay: number,
    step: number,
  ): void;
}

let compiled: WebAssembly.Module | undefined;

export function instantiateKernels<Extra>(memory: WebAssembly.Memory): Kernels & Extra {
  compiled ??= new WebAssembly.Module(readFileSync(packageFile('build/kernels.wasm')));
  return new WebAssembly.Instance(compiled, { env: { memory } }).exports as Kernels & Extra;
}
