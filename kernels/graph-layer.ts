import { activate } from './activation';
import { addWeighted, storePair } from './graph-rows';
import { addTo, multiplyAdd, sumLanes } from './simd';

/** Each row of `sums` = `bias` + the `messages` of the node's neighbours, each by its slot's `weights`. */
export function sumMessages(
  sums: usize,
  messages: usize,
  weights: usize,
  bias: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
): void {
  const quarter = row >> 2;
  for (let node: usize = 0; node < nodes; node++) {
    const start = load<usize>(starts + node * 4);
    const end = load<usize>(starts + node * 4, 4);
    // Two vectors of each quarter at a time, which fit in registers.
    for (let at: usize = 0; at < quarter; at += 32) {
      let low0 = v128.load(bias + at);
      let high0 = v128.load(bias + at, 16);
      let low1 = v128.load(bias + at + quarter);
      let high1 = v128.load(bias + at + quarter, 16);
      let low2 = v128.load(bias + at + quarter * 2);
      let high2 = v128.load(bias + at + quarter * 2, 16);
      let low3 = v128.load(bias + at + quarter * 3);
      let high3 = v128.load(bias + at + quarter * 3, 16);
      for (let slot = start; slot < end; slot++) {
        let message = messages + load<usize>(neighbours + slot * 4) * row + at;
        let weight = v128.load32_splat(weights + slot * 16, 0);
        low0 = multiplyAdd(weight, v128.load(message), low0);
        high0 = multiplyAdd(weight, v128.load(message, 16), high0);
        message += quarter;
        weight = v128.load32_splat(weights + slot * 16, 4);
        low1 = multiplyAdd(weight, v128.load(message), low1);
        high1 = multiplyAdd(weight, v128.load(message, 16), high1);
        message += quarter;
        weight = v128.load32_splat(weights + slot * 16, 8);
        low2 = multiplyAdd(weight, v128.load(message), low2);
        high2 = multiplyAdd(weight, v128.load(message, 16), high2);
        message += quarter;
        weight = v128.load32_splat(weights + slot * 16, 12);
        low3 = multiplyAdd(weight, v128.load(message), low3);
        high3 = multiplyAdd(weight, v128.load(message, 16), high3);
      }
      const sum = sums + node * row + at;
      storePair(sum, low0, high0);
      storePair(sum + quarter, low1, high1);
      storePair(sum + quarter * 2, low2, high2);
      storePair(sum + quarter * 3, low3, high3);
    }
  }
}

/** Sets the gradients of the messages. */
export function sumMessagesBackward(
  messageGradients: usize,
  sumGradients: usize,
  weights: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
): void {
  memory.fill(messageGradients, 0, nodes * row);
  for (let node: usize = 0; node < nodes; node++) {
    for (let slot = load<usize>(starts + node * 4); slot < load<usize>(starts + node * 4, 4); slot++) {
      const source = messageGradients + load<usize>(neighbours + slot * 4) * row;
      addWeighted(source, sumGradients + node * row, weights + slot * 16, row);
    }
  }
}

/**
 * `outputs` = LayerNorm(`inputs` + dropout(ELU(`sums`))), and may be `inputs` itself. `sums` is left normalised.
 * `vectors` holds the gain, then the shift. With `keep`, `slopes` has a row for each node; without it, one scratch row.
 */
export function finishRows(
  outputs: usize,
  sums: usize,
  slopes: usize,
  inverseDeviations: usize,
  keep: bool,
  inputs: usize,
  vectors: usize,
  nodes: usize,
  row: usize,
  rate: f32,
  seed: i32,
): void {
  const width = <f32>(row >> 2);
  for (let node: usize = 0; node < nodes; node++) {
    const values = sums + node * row;
    activate(values, slopes + (keep ? node * row : 0), row >> 2, rate, seed + <i32>node);

    const input = inputs + node * row;
    let sum = f32x4.splat(0);
    for (let at: usize = 0; at < row; at += 32) {
      const low = f32x4.add(v128.load(values + at), v128.load(input + at));
      const high = f32x4.add(v128.load(values + at, 16), v128.load(input + at, 16));
      storePair(values + at, low, high);
      sum = f32x4.add(sum, f32x4.add(low, high));
    }
    const mean = f32x4.splat(sumLanes(sum) / width);
    let squares = f32x4.splat(0);
    for (let at: usize = 0; at < row; at += 32) {
      const low = f32x4.sub(v128.load(values + at), mean);
      const high = f32x4.sub(v128.load(values + at, 16), mean);
      squares = f32x4.add(squares, multiplyAdd(low, low, f32x4.mul(high, high)));
    }
    const inverseDeviation: f32 = 1 / sqrt<f32>(sumLanes(squares) / width + 1e-5);
    store<f32>(inverseDeviations + node * 4, inverseDeviation);
    const scale = f32x4.splat(inverseDeviation);
    const output = outputs + node * row;
    for (let at: usize = 0; at < row; at += 32) {
      const low = f32x4.mul(f32x4.sub(v128.load(values + at), mean), scale);
      const high = f32x4.mul(f32x4.sub(v128.load(values + at, 16), mean), scale);
      storePair(values + at, low, high);
      v128.store(output + at, multiplyAdd(low, v128.load(vectors + at), v128.load(vectors + row + at)));
      v128.store(output + at, multiplyAdd(high, v128.load(vectors + at, 16), v128.load(vectors + row + at, 16)), 16);
    }
  }
}

/** `gradients` turns from the outputs' into the residual inputs', and `slopes` into the gradients of the sums. */
export function finishRowsBackward(
  gradients: usize,
  slopes: usize,
  vectorGradients: usize,
  normalized: usize,
  inverseDeviations: usize,
  vectors: usize,
  nodes: usize,
  row: usize,
): void {
  const width = <f32>(row >> 2);
  for (let node: usize = 0; node < nodes; node++) {
    const gradient = gradients + node * row;
    const values = normalized + node * row;
    const slope = slopes + node * row;
    let sum = f32x4.splat(0);
    let dot = sum;
    for (let at: usize = 0; at < row; at += 16) {
      const incoming = v128.load(gradient + at);
      const value = v128.load(values + at);
      addTo(vectorGradients + at, f32x4.mul(incoming, value));
      addTo(vectorGradients + row + at, incoming);
      const scaled = f32x4.mul(incoming, v128.load(vectors + at));
      v128.store(gradient + at, scaled);
      sum = f32x4.add(sum, scaled);
      dot = multiplyAdd(scaled, value, dot);
    }
    const mean = f32x4.splat(sumLanes(sum) / width);
    const meanDot = f32x4.splat(sumLanes(dot) / width);
    const scale = v128.load32_splat(inverseDeviations + node * 4);
    for (let at: usize = 0; at < row; at += 32) {
      const low = f32x4.mul(
        f32x4.sub(v128.load(gradient + at), multiplyAdd(v128.load(values + at), meanDot, mean)),
        scale,
      );
      const high = f32x4.mul(
        f32x4.sub(v128.load(gradient + at, 16), multiplyAdd(v128.load(values + at, 16), meanDot, mean)),
        scale,
      );
      storePair(gradient + at, low, high);
      storePair(slope + at, f32x4.mul(low, v128.load(slope + at)), f32x4.mul(high, v128.load(slope + at, 16)));
    }
  }
}
