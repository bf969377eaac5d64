import { addTo } from './simd';

/** `pooled` gets the mean row, then the maximum row, whose nodes go into `winners`. All zeros without nodes. */
export function poolNodes(pooled: usize, winners: usize, rows: usize, nodes: usize, row: usize): void {
  memory.fill(pooled, 0, row * 2);
  if (nodes === 0) return;
  memory.fill(winners, 0, row);
  memory.copy(pooled + row, rows, row);
  for (let node: usize = 0; node < nodes; node++) {
    for (let at: usize = 0; at < row; at += 16) {
      const value = v128.load(rows + node * row + at);
      const highest = v128.load(pooled + row + at);
      addTo(pooled + at, value);
      v128.store(pooled + row + at, f32x4.pmax(highest, value));
      const wins = f32x4.gt(value, highest);
      v128.store(winners + at, v128.bitselect(i32x4.splat(<i32>node), v128.load(winners + at), wins));
    }
  }
  for (let at: usize = 0; at < row; at += 16) {
    v128.store(pooled + at, f32x4.div(v128.load(pooled + at), f32x4.splat(<f32>nodes)));
  }
}

export function poolNodesBackward(
  gradients: usize,
  pooledGradient: usize,
  winners: usize,
  nodes: usize,
  row: usize,
): void {
  if (nodes === 0) return;
  const share = f32x4.splat(1 / <f32>nodes);
  for (let to = gradients; to < gradients + nodes * row; to += row) {
    for (let at: usize = 0; at < row; at += 16) v128.store(to + at, f32x4.mul(v128.load(pooledGradient + at), share));
  }
  for (let at: usize = 0; at < row; at += 4) {
    const winner = gradients + load<usize>(winners + at) * row + at;
    store<f32>(winner, load<f32>(winner) + load<f32>(pooledGradient + row + at));
  }
}
