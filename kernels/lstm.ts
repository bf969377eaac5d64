// One direction of an LSTM over one sequence. A row of `gates` holds the input, forget, candidate and output
// parts, each `size` floats wide, a multiple of 4. A row of `outputs` holds both directions, so it is twice as wide.
import { multiplyPacked } from './gemm';
import { logistic, logisticSlope } from './logistic';
import { multiplyAdd } from './simd';

// @inline
function tanh(x: v128): v128 {
  return multiplyAdd(logistic(f32x4.add(x, x)), f32x4.splat(2), f32x4.splat(-1));
}

// @inline
function tanhSlope(value: v128): v128 {
  return f32x4.sub(f32x4.splat(1), f32x4.mul(value, value));
}

/** `gates` arrives as the input's contribution and leaves as the activations. `recurrent` is packed. */
export function lstmForward(
  outputs: usize,
  cells: usize,
  gates: usize,
  recurrent: usize,
  steps: usize,
  size: usize,
  reversed: bool,
): void {
  const part = size * 4;
  for (let turn: usize = 0; turn < steps; turn++) {
    const step = reversed ? steps - 1 - turn : turn;
    const before = reversed ? step + 1 : step - 1;
    const row = gates + step * part * 4;
    if (turn > 0) multiplyPacked(row, 0, outputs + before * part * 2, 0, false, recurrent, 1, size, size * 4, true);
    for (let at: usize = 0; at < part; at += 16) {
      const input = logistic(v128.load(row + at));
      const forget = logistic(v128.load(row + part + at));
      const candidate = tanh(v128.load(row + part * 2 + at));
      const output = logistic(v128.load(row + part * 3 + at));
      const earlier = turn > 0 ? v128.load(cells + before * part + at) : f32x4.splat(0);
      const cell = multiplyAdd(forget, earlier, f32x4.mul(input, candidate));
      v128.store(row + at, input);
      v128.store(row + part + at, forget);
      v128.store(row + part * 2 + at, candidate);
      v128.store(row + part * 3 + at, output);
      v128.store(cells + step * part + at, cell);
      v128.store(outputs + step * part * 2 + at, f32x4.mul(output, tanh(cell)));
    }
  }
}

/**
 * Replaces the activations in `gates` by the gradients of what went into them, and spends `outputGradients`.
 * `carried` is room for one cell row.
 */
export function lstmBackward(
  outputGradients: usize,
  cells: usize,
  gates: usize,
  recurrentTranspose: usize,
  carried: usize,
  steps: usize,
  size: usize,
  reversed: bool,
): void {
  const part = size * 4;
  memory.fill(carried, 0, part);
  for (let left = steps; left > 0; left--) {
    const step = reversed ? steps - left : left - 1;
    const before = reversed ? step + 1 : step - 1;
    const row = gates + step * part * 4;
    for (let at: usize = 0; at < part; at += 16) {
      const input = v128.load(row + at);
      const forget = v128.load(row + part + at);
      const candidate = v128.load(row + part * 2 + at);
      const output = v128.load(row + part * 3 + at);
      const earlier = left > 1 ? v128.load(cells + before * part + at) : f32x4.splat(0);
      const squashed = tanh(v128.load(cells + step * part + at));
      const gradient = v128.load(outputGradients + step * part * 2 + at);
      const cellGradient = multiplyAdd(f32x4.mul(gradient, output), tanhSlope(squashed), v128.load(carried + at));
      v128.store(row + at, f32x4.mul(f32x4.mul(cellGradient, candidate), logisticSlope(input)));
      v128.store(row + part + at, f32x4.mul(f32x4.mul(cellGradient, earlier), logisticSlope(forget)));
      v128.store(row + part * 2 + at, f32x4.mul(f32x4.mul(cellGradient, input), tanhSlope(candidate)));
      v128.store(row + part * 3 + at, f32x4.mul(f32x4.mul(gradient, squashed), logisticSlope(output)));
      v128.store(carried + at, f32x4.mul(cellGradient, forget));
    }
    if (left > 1) {
      const earlierGradient = outputGradients + before * part * 2;
      multiplyPacked(earlierGradient, 0, row, 0, false, recurrentTranspose, 1, size * 4, size, true);
    }
  }
}
