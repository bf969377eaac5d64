import type { Arena } from '../../nn/arena.ts';
import type { Address } from '../../nn/kernels.ts';

/** The exports of kernels/units.ts, kernels/lstm.ts and kernels/softmax.ts, which describe them. */
export interface RiskKernels {
  rectify(values: Address, count: number): void;
  rectifyBackward(gradients: Address, outputs: Address, count: number): void;
  dropOut(values: Address, count: number, rate: number, seed: number): void;
  gateSignals(output: Address, signals: Address, gates: Address, count: number): void;
  gateSignalsBackward(outputGradient: Address, signals: Address, gates: Address, count: number): void;
  poolMaximum(pooled: Address, winners: Address, matrix: Address, rows: number, width: number): void;
  poolMaximumBackward(matrixGradient: Address, pooledGradient: Address, winners: Address, width: number): void;
  columnMoments(moments: Address, input: Address, rows: number, width: number): void;
  normalizeColumns(
    output: Address,
    input: Address,
    moments: Address,
    scales: Address,
    shifts: Address,
    rows: number,
    width: number,
  ): void;
  normalizeColumnsBackward(
    gradients: Address,
    standardized: Address,
    moments: Address,
    scales: Address,
    scaleGradients: Address,
    shiftGradients: Address,
    rows: number,
    width: number,
  ): void;
  lstmForward(
    outputs: Address,
    cells: Address,
    gates: Address,
    recurrent: Address,
    steps: number,
    size: number,
    reversed: boolean,
  ): void;
  lstmBackward(
    outputGradients: Address,
    cells: Address,
    gates: Address,
    recurrentTranspose: Address,
    carried: Address,
    steps: number,
    size: number,
    reversed: boolean,
  ): void;
  maskedSoftmax(scores: Address, steps: number, stride: number, scale: number): void;
  maskedSoftmaxBackward(gradients: Address, weights: Address, steps: number, stride: number, scale: number): void;
}

export type RiskArena = Arena<RiskKernels>;

/** A layer's result, in the arena. */
export interface Pass<InputGradient = Float32Array> {
  output: Float32Array;
  /** Adds to the parameters' gradients. Call it at most once: it overwrites its argument and what the pass kept. */
  backward(outputGradient: Float32Array): InputGradient;
}
