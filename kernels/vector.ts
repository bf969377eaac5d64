import { addTo, multiplyAdd } from './simd';

export function clear(target: usize, count: usize): void {
  memory.fill(target, 0, count * 4);
}

/** `target` += `scale` x `source`. */
export function addScaled(target: usize, source: usize, scale: f32, count: usize): void {
  const factor = f32x4.splat(scale);
  let at: usize = 0;
  for (; at + 16 <= count * 4; at += 16) addTo(target + at, f32x4.mul(v128.load(source + at), factor));
  for (; at < count * 4; at += 4) store<f32>(target + at, load<f32>(target + at) + load<f32>(source + at) * scale);
}

export function addToRows(matrix: usize, vector: usize, rows: usize, columns: usize): void {
  for (let row: usize = 0; row < rows; row++) addScaled(matrix + row * columns * 4, vector, 1, columns);
}

export function addColumnSums(vector: usize, matrix: usize, rows: usize, columns: usize): void {
  for (let row: usize = 0; row < rows; row++) addScaled(vector, matrix + row * columns * 4, 1, columns);
}

export function sumOfSquares(source: usize, count: usize): f64 {
  let sum: f64 = 0;
  for (let at: usize = 0; at < count * 4; at += 4) {
    const value = <f64>load<f32>(source + at);
    sum += value * value;
  }
  return sum;
}

/** Weight decay drives unused values towards subnormal numbers, on which some processors are very slow. */
// @inline
function flushTiny(value: v128): v128 {
  return v128.andnot(value, f32x4.lt(f32x4.abs(value), f32x4.splat(1e-25)));
}

/** One step of Adam with L2 weight decay. `count` is a multiple of 4, and `step` starts at 1. */
export function adamStep(
  values: usize,
  gradients: usize,
  means: usize,
  variances: usize,
  count: usize,
  gradientScale: f32,
  learningRate: f64,
  weightDecay: f32,
  step: f64,
): void {
  const stepSize = f32x4.splat(<f32>(learningRate / (1 - 0.9 ** step)));
  const correction = f32x4.splat(<f32>(1 / Math.sqrt(1 - 0.999 ** step)));
  for (let at: usize = 0; at < count * 4; at += 16) {
    const value = v128.load(values + at);
    const decay = f32x4.mul(value, f32x4.splat(weightDecay));
    const gradient = multiplyAdd(v128.load(gradients + at), f32x4.splat(gradientScale), decay);
    const mean = multiplyAdd(v128.load(means + at), f32x4.splat(0.9), f32x4.mul(gradient, f32x4.splat(0.1)));
    const square = f32x4.mul(f32x4.mul(gradient, gradient), f32x4.splat(0.001));
    const variance = multiplyAdd(v128.load(variances + at), f32x4.splat(0.999), square);
    const spread = multiplyAdd(f32x4.sqrt(variance), correction, f32x4.splat(1e-8));
    v128.store(means + at, flushTiny(mean));
    v128.store(variances + at, flushTiny(variance));
    v128.store(values + at, flushTiny(f32x4.sub(value, f32x4.div(f32x4.mul(stepSize, mean), spread))));
  }
}
