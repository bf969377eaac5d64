// Element-wise layers and pooling. Every count and width is a multiple of 4.
import { logistic, logisticSlope } from './logistic';
import { addTo, dropoutFactors, multiplyAdd, nextRandom, seedRandom } from './simd';

/** ReLU, in place. */
export function rectify(values: usize, count: usize): void {
  for (let at = values; at < values + count * 4; at += 16) v128.store(at, f32x4.pmax(v128.load(at), f32x4.splat(0)));
}

export function rectifyBackward(gradients: usize, outputs: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    v128.store(gradients + at, v128.and(v128.load(gradients + at), f32x4.gt(v128.load(outputs + at), f32x4.splat(0))));
  }
}

/** Dropout, in place. Applied to the gradients with the same seed, it is its own backward pass. */
export function dropOut(values: usize, count: usize, rate: f32, seed: i32): void {
  let state = seedRandom(seed);
  for (let at = values; at < values + count * 4; at += 16) {
    state = nextRandom(state);
    v128.store(at, f32x4.mul(v128.load(at), dropoutFactors(state, rate)));
  }
}

/** `output` = ReLU(`signals`) x logistic(`gates`). Both inputs are replaced by their activations. */
export function gateSignals(output: usize, signals: usize, gates: usize, count: usize): void {
  rectify(signals, count);
  for (let at: usize = 0; at < count * 4; at += 16) {
    const gate = logistic(v128.load(gates + at));
    v128.store(gates + at, gate);
    v128.store(output + at, f32x4.mul(v128.load(signals + at), gate));
  }
}

/** Replaces the activations that `gateSignals` left by the gradients of its inputs. */
export function gateSignalsBackward(outputGradient: usize, signals: usize, gates: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    const gradient = v128.load(outputGradient + at);
    const signal = v128.load(signals + at);
    const gate = v128.load(gates + at);
    v128.store(signals + at, v128.and(f32x4.mul(gradient, gate), f32x4.gt(signal, f32x4.splat(0))));
    v128.store(gates + at, f32x4.mul(f32x4.mul(gradient, signal), logisticSlope(gate)));
  }
}

/** The maximum of each column over one row or more. `winners` gets its byte offset in `matrix`. */
export function poolMaximum(pooled: usize, winners: usize, matrix: usize, rows: usize, width: usize): void {
  for (let column: usize = 0; column < width * 4; column += 16) {
    let highest = v128.load(matrix + column);
    let winner = i32x4.splat(<i32>column);
    for (let at = column + width * 4; at < rows * width * 4; at += width * 4) {
      const value = v128.load(matrix + at);
      winner = v128.bitselect(i32x4.splat(<i32>at), winner, f32x4.gt(value, highest));
      highest = f32x4.pmax(highest, value);
    }
    v128.store(pooled + column, highest);
    v128.store(winners + column, i32x4.add(winner, i32x4(0, 4, 8, 12)));
  }
}

/** Writes only the winners' places in `matrixGradient`. */
export function poolMaximumBackward(matrixGradient: usize, pooledGradient: usize, winners: usize, width: usize): void {
  for (let at: usize = 0; at < width * 4; at += 4) {
    store<f32>(matrixGradient + load<usize>(winners + at), load<f32>(pooledGradient + at));
  }
}

/** `moments` gets each column's mean, then each column's variance. */
export function columnMoments(moments: usize, input: usize, rows: usize, width: usize): void {
  const share = f32x4.splat(1 / <f32>rows);
  const end = input + rows * width * 4;
  for (let column: usize = 0; column < width * 4; column += 16) {
    let sum = f32x4.splat(0);
    for (let at = input + column; at < end; at += width * 4) sum = f32x4.add(sum, v128.load(at));
    const mean = f32x4.mul(sum, share);
    let squares = f32x4.splat(0);
    for (let at = input + column; at < end; at += width * 4) {
      const deviation = f32x4.sub(v128.load(at), mean);
      squares = multiplyAdd(deviation, deviation, squares);
    }
    v128.store(moments + column, mean);
    v128.store(moments + width * 4 + column, f32x4.mul(squares, share));
  }
}

// @inline
function inverseSpread(variance: usize): v128 {
  return f32x4.div(f32x4.splat(1), f32x4.sqrt(f32x4.add(v128.load(variance), f32x4.splat(1e-5))));
}

/** Standardises `input` in place by `moments`, and writes it to `output` scaled and shifted. */
export function normalizeColumns(
  output: usize,
  input: usize,
  moments: usize,
  scales: usize,
  shifts: usize,
  rows: usize,
  width: usize,
): void {
  for (let column: usize = 0; column < width * 4; column += 16) {
    const mean = v128.load(moments + column);
    const inverse = inverseSpread(moments + width * 4 + column);
    for (let at = column; at < rows * width * 4; at += width * 4) {
      const standard = f32x4.mul(f32x4.sub(v128.load(input + at), mean), inverse);
      v128.store(input + at, standard);
      v128.store(output + at, multiplyAdd(standard, v128.load(scales + column), v128.load(shifts + column)));
    }
  }
}

/** Turns the output's `gradients` into the input's, where `moments` are those of the batch itself. */
export function normalizeColumnsBackward(
  gradients: usize,
  standardized: usize,
  moments: usize,
  scales: usize,
  scaleGradients: usize,
  shiftGradients: usize,
  rows: usize,
  width: usize,
): void {
  const share = f32x4.splat(1 / <f32>rows);
  for (let column: usize = 0; column < width * 4; column += 16) {
    let sum = f32x4.splat(0);
    let product = sum;
    for (let at = column; at < rows * width * 4; at += width * 4) {
      sum = f32x4.add(sum, v128.load(gradients + at));
      product = multiplyAdd(v128.load(gradients + at), v128.load(standardized + at), product);
    }
    addTo(shiftGradients + column, sum);
    addTo(scaleGradients + column, product);
    const factor = f32x4.mul(v128.load(scales + column), inverseSpread(moments + width * 4 + column));
    for (let at = column; at < rows * width * 4; at += width * 4) {
      const common = f32x4.mul(multiplyAdd(v128.load(standardized + at), product, sum), share);
      v128.store(gradients + at, f32x4.mul(f32x4.sub(v128.load(gradients + at), common), factor));
    }
  }
}
