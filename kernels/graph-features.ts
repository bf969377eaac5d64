import { addPair, storePair } from './graph-rows';
import { multiplyAdd } from './simd';

// Most of a node's features are zero, so they are multiplied as a list of the others. An item of the list is 8 bytes: the
// offset of the feature's row in a matrix, then its value. `starts` has the address of each node's first, and the end.

/** Lists the first `depth` features of each node, and then a 1 for the row of the bias. `stride` counts floats. */
export function listFeatures(
  starts: usize,
  items: usize,
  features: usize,
  stride: usize,
  depth: usize,
  nodes: usize,
  row: usize,
): void {
  let item = items;
  for (let node: usize = 0; node < nodes; node++) {
    store<usize>(starts + node * 4, item);
    for (let feature: usize = 0; feature < depth; feature++) {
      const value = load<f32>(features + (node * stride + feature) * 4);
      store<usize>(item, feature * row);
      store<f32>(item, value, 4);
      item += <usize>(value !== 0) * 8;
    }
    store<usize>(item, depth * row);
    store<f32>(item, 1, 4);
    item += 8;
  }
  store<usize>(starts + nodes * 4, item);
}

/** `outputs` = the listed features x `matrix`. */
export function projectFeatures(outputs: usize, matrix: usize, starts: usize, nodes: usize, row: usize): void {
  for (let node: usize = 0; node < nodes; node++) {
    const end = load<usize>(starts + node * 4, 4);
    for (let at: usize = 0; at < row; at += 128) {
      let low0 = f32x4.splat(0);
      let high0 = low0;
      let low1 = low0;
      let high1 = low0;
      let low2 = low0;
      let high2 = low0;
      let low3 = low0;
      let high3 = low0;
      for (let item = load<usize>(starts + node * 4); item < end; item += 8) {
        const from = matrix + load<usize>(item) + at;
        const value = v128.load32_splat(item, 4);
        low0 = multiplyAdd(value, v128.load(from), low0);
        high0 = multiplyAdd(value, v128.load(from, 16), high0);
        low1 = multiplyAdd(value, v128.load(from, 32), low1);
        high1 = multiplyAdd(value, v128.load(from, 48), high1);
        low2 = multiplyAdd(value, v128.load(from, 64), low2);
        high2 = multiplyAdd(value, v128.load(from, 80), high2);
        low3 = multiplyAdd(value, v128.load(from, 96), low3);
        high3 = multiplyAdd(value, v128.load(from, 112), high3);
      }
      const to = outputs + node * row + at;
      storePair(to, low0, high0);
      storePair(to + 32, low1, high1);
      storePair(to + 64, low2, high2);
      storePair(to + 96, low3, high3);
    }
  }
}

/** Adds to the gradient of the matrix. */
export function projectFeaturesBackward(sum: usize, gradients: usize, starts: usize, nodes: usize, row: usize): void {
  for (let node: usize = 0; node < nodes; node++) {
    const from = gradients + node * row;
    for (let item = load<usize>(starts + node * 4); item < load<usize>(starts + node * 4, 4); item += 8) {
      const to = sum + load<usize>(item);
      const value = v128.load32_splat(item, 4);
      for (let at: usize = 0; at < row; at += 64) {
        addPair(to + at, from + at, value);
        addPair(to + at + 32, from + at + 32, value);
      }
    }
  }
}
