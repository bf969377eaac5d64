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

// V8 rebuilds a vector literal with three instructions at every use, even in a loop. A load takes one.
const LIMITS = memory.data<f32>([-60, 60]);
const LOG2_E = memory.data<f32>([<f32>Math.LOG2E]);
/** Adding 1.5 * 2^23 rounds to a whole number, which then sits in the low bits. */
const ROUNDER = memory.data<f32>([12582912]);
/** The minimax polynomial for 2^x on [-0.5, 0.5] that is exact at 0, from the constant term up. */
const SERIES = memory.data<f32>([1, 0.693146978, 0.240222421, 0.0555073374, 0.00967151266, 0.00132647269]);

/** e^x, within about 2e-7 (1 + |x|) of its size. Arguments are clamped to ±60, so no result is infinite or subnormal. */
// @inline
export function exponential(x: v128): v128 {
  const clamped = f32x4.pmin(f32x4.pmax(x, v128.load32_splat(LIMITS)), v128.load32_splat(LIMITS, 4));
  const power = f32x4.mul(clamped, v128.load32_splat(LOG2_E));
  const rounder = v128.load32_splat(ROUNDER);
  const shifted = f32x4.add(power, rounder);
  const rest = f32x4.sub(power, f32x4.sub(shifted, rounder));
  const square = f32x4.mul(rest, rest);
  const low = multiplyAdd(rest, v128.load32_splat(SERIES, 4), v128.load32_splat(SERIES));
  const middle = multiplyAdd(rest, v128.load32_splat(SERIES, 12), v128.load32_splat(SERIES, 8));
  const high = multiplyAdd(rest, v128.load32_splat(SERIES, 20), v128.load32_splat(SERIES, 16));
  return i32x4.add(multiplyAdd(square, multiplyAdd(square, high, middle), low), i32x4.shl(shifted, 23));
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
