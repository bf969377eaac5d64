// Square matrices of `steps` rows, each padded to `stride` floats, a multiple of 4. The padding is masked.
import { exponential, multiplyAdd, sumLanes } from './simd';

// @inline
function isReal(column: usize, steps: usize): v128 {
  return i32x4.lt_s(i32x4.add(i32x4.splat(<i32>column), i32x4(0, 1, 2, 3)), i32x4.splat(<i32>steps));
}

/** Replaces each row by the softmax of `scale` times it. */
export function maskedSoftmax(scores: usize, steps: usize, stride: usize, scale: f32): void {
  for (let row = scores; row < scores + steps * stride * 4; row += stride * 4) {
    let highest = f32x4.splat(-Infinity);
    for (let column: usize = 0; column < stride; column += 4) {
      highest = f32x4.pmax(highest, v128.bitselect(v128.load(row + column * 4), highest, isReal(column, steps)));
    }
    highest = f32x4.pmax(highest, f32x4.shuffle(highest, highest, 2, 3, 0, 1));
    highest = f32x4.pmax(highest, f32x4.shuffle(highest, highest, 1, 0, 3, 2));
    let sum = f32x4.splat(0);
    for (let column: usize = 0; column < stride; column += 4) {
      const real = isReal(column, steps);
      const excess = v128.and(f32x4.sub(v128.load(row + column * 4), highest), real);
      const weight = v128.and(exponential(f32x4.mul(excess, f32x4.splat(scale))), real);
      v128.store(row + column * 4, weight);
      sum = f32x4.add(sum, weight);
    }
    const share = f32x4.splat(1 / sumLanes(sum));
    for (let at = row; at < row + stride * 4; at += 16) v128.store(at, f32x4.mul(v128.load(at), share));
  }
}

/** Turns the `gradients` of the `weights` into those of the scores. */
export function maskedSoftmaxBackward(gradients: usize, weights: usize, steps: usize, stride: usize, scale: f32): void {
  for (let row: usize = 0; row < steps * stride * 4; row += stride * 4) {
    let sum = f32x4.splat(0);
    for (let column: usize = 0; column < stride; column += 4) {
      const gradient = v128.and(v128.load(gradients + row + column * 4), isReal(column, steps));
      sum = multiplyAdd(gradient, v128.load(weights + row + column * 4), sum);
    }
    const mean = f32x4.splat(sumLanes(sum));
    for (let at = row; at < row + stride * 4; at += 16) {
      const weight = f32x4.mul(v128.load(weights + at), f32x4.splat(scale));
      v128.store(gradients + at, f32x4.mul(f32x4.sub(v128.load(gradients + at), mean), weight));
    }
  }
}
