import { multiplyAdd, sumLanes } from './simd';

// A node's row is a multiple of 32 floats, `row` bytes in all, in four quarters. A score or a weight is one vector, with
// a lane for each quarter. With four heads a quarter is a head; with a single head all lanes hold the same value.

/** The sum of each vector's lanes, or with a single head the sum of all. */
// @inline
export function sumHeads(first: v128, second: v128, third: v128, fourth: v128, singleHead: bool): v128 {
  const low = f32x4.add(f32x4.shuffle(first, second, 0, 4, 1, 5), f32x4.shuffle(first, second, 2, 6, 3, 7));
  const high = f32x4.add(f32x4.shuffle(third, fourth, 0, 4, 1, 5), f32x4.shuffle(third, fourth, 2, 6, 3, 7));
  const sums = f32x4.add(f32x4.shuffle(low, high, 0, 1, 4, 5), f32x4.shuffle(low, high, 2, 3, 6, 7));
  return singleHead ? f32x4.splat(sumLanes(sums)) : sums;
}

// @inline
function addProducts(left: usize, right: usize, sum: v128): v128 {
  const low = f32x4.mul(v128.load(left), v128.load(right));
  return f32x4.add(sum, multiplyAdd(v128.load(left, 16), v128.load(right, 16), low));
}

/** The dot product of two rows within each head. */
export function headDots(left: usize, right: usize, row: usize, singleHead: bool): v128 {
  const quarter = row >> 2;
  let first = f32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let at: usize = 0; at < quarter; at += 32) {
    first = addProducts(left + at, right + at, first);
    second = addProducts(left + at + quarter, right + at + quarter, second);
    third = addProducts(left + at + quarter * 2, right + at + quarter * 2, third);
    fourth = addProducts(left + at + quarter * 3, right + at + quarter * 3, fourth);
  }
  return sumHeads(first, second, third, fourth, singleHead);
}

// @inline
export function storePair(to: usize, low: v128, high: v128): void {
  v128.store(to, low);
  v128.store(to, high, 16);
}

// @inline
export function addPair(to: usize, from: usize, weight: v128): void {
  v128.store(to, multiplyAdd(weight, v128.load(from), v128.load(to)));
  v128.store(to, multiplyAdd(weight, v128.load(from, 16), v128.load(to, 16)), 16);
}

/** Row `target` += row `source`, each quarter scaled by its float at `weights`. */
export function addWeighted(target: usize, source: usize, weights: usize, row: usize): void {
  const quarter = row >> 2;
  const first = v128.load32_splat(weights);
  const second = v128.load32_splat(weights, 4);
  const third = v128.load32_splat(weights, 8);
  const fourth = v128.load32_splat(weights, 12);
  for (let at: usize = 0; at < quarter; at += 32) {
    addPair(target + at, source + at, first);
    addPair(target + at + quarter, source + at + quarter, second);
    addPair(target + at + quarter * 2, source + at + quarter * 2, third);
    addPair(target + at + quarter * 3, source + at + quarter * 3, fourth);
  }
}
