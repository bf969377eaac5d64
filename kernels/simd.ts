// `// @inline` stands for the decorator, which the build restores: TypeScript tools reject it on a function.

// @inline
export function sumLanes(value: v128): f32 {
  const pairs = f32x4.add(value, f32x4.shuffle(value, value, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

// @inline
export function multiplyAdd(left: v128, right: v128, addend: v128): v128 {
  return f32x4.add(f32x4.mul(left, right), addend);
}

// @inline
export function addTo(address: usize, value: v128): void {
  v128.store(address, f32x4.add(v128.load(address), value));
}

/** e^x within a few units in the last place. Arguments are clamped to ±60, so no result is infinite or subnormal. */
// @inline
export function exponential(x: v128): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-60)), f32x4.splat(60));
  // Adding 1.5 * 2^23 rounds to a whole number, which then sits in the low bits.
  const rounder = f32x4.splat(12582912);
  const shifted = multiplyAdd(clamped, f32x4.splat(<f32>Math.LOG2E), rounder);
  const rest = f32x4.sub(clamped, f32x4.mul(f32x4.sub(shifted, rounder), f32x4.splat(<f32>Math.LN2)));
  let series = multiplyAdd(rest, f32x4.splat(1.0 / 720), f32x4.splat(1.0 / 120));
  series = multiplyAdd(rest, series, f32x4.splat(1.0 / 24));
  series = multiplyAdd(rest, series, f32x4.splat(1.0 / 6));
  series = multiplyAdd(rest, series, f32x4.splat(0.5));
  series = multiplyAdd(rest, series, f32x4.splat(1));
  series = multiplyAdd(rest, series, f32x4.splat(1));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** Four xorshift generators, for `nextRandom`. */
export function seedRandom(seed: i32): v128 {
  let state = i32x4.mul(i32x4.add(i32x4.splat(seed << 2), i32x4(0, 1, 2, 3)), i32x4.splat(0x7feb352d));
  state = i32x4.mul(v128.xor(state, i32x4.shr_u(state, 15)), i32x4.splat(0x2c1b3c6d));
  return v128.or(v128.xor(state, i32x4.shr_u(state, 16)), i32x4.splat(1));
}

// @inline
export function nextRandom(state: v128): v128 {
  let next = v128.xor(state, i32x4.shl(state, 13));
  next = v128.xor(next, i32x4.shr_u(next, 17));
  return v128.xor(next, i32x4.shl(next, 5));
}

/** Dropout's factor for each lane of a random state: 0 with probability `rate`, otherwise 1 / (1 - rate). */
// @inline
export function dropoutFactors(state: v128, rate: f32): v128 {
  const dropped = i32x4.lt_s(i32x4.shr_u(state, 8), i32x4.splat(<i32>(rate * 16777216)));
  return v128.andnot(f32x4.splat(1 / (1 - rate)), dropped);
}
