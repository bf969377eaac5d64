import { exponential, nextRandom, seedRandom } from './simd';

const ONE = memory.data<f32>([1]);

// @inline
function activateVector(values: usize, slopes: usize, factors: v128): void {
  const zero = f32x4.splat(0);
  const value = v128.load(values);
  const slope = exponential(f32x4.pmin(value, zero));
  const activated = f32x4.add(f32x4.pmax(value, zero), f32x4.sub(slope, v128.load32_splat(ONE)));
  v128.store(values, f32x4.mul(activated, factors));
  v128.store(slopes, f32x4.mul(slope, factors));
}

/** ELU then dropout, in place, on a multiple of 8 values. `slopes` gets the derivative of each. */
export function activate(values: usize, slopes: usize, count: usize, rate: f32, seed: i32): void {
  const scale = f32x4.splat(1 / (1 - rate));
  // Sixteen random bits decide each value.
  const threshold = i16x8.splat(<i16>(<i32>(rate * 65536) - 32768));
  let random = seedRandom(seed);
  for (let at: usize = 0; at < count * 4; at += 32) {
    random = nextRandom(random);
    const dropped = i16x8.lt_s(random, threshold);
    activateVector(values + at, slopes + at, v128.andnot(scale, i32x4.extend_low_i16x8_s(dropped)));
    activateVector(values + at + 16, slopes + at + 16, v128.andnot(scale, i32x4.extend_high_i16x8_s(dropped)));
  }
}

export function activateBackward(gradients: usize, slopes: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) {
    v128.store(gradients + at, f32x4.mul(v128.load(gradients + at), v128.load(slopes + at)));
  }
}
