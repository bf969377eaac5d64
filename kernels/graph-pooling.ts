import { addTo, multiplyAdd, sumLanes } from './simd';

const ROW: usize = 512;

/** `pooled` gets the mean row, then the maximum row, whose nodes go into `winners`. All zeros without nodes. */
export function poolNodes(pooled: usize, winners: usize, rows: usize, nodes: usize): void {
  memory.fill(pooled, 0, ROW * 2);
  if (nodes === 0) return;
  memory.fill(winners, 0, ROW);
  memory.copy(pooled + ROW, rows, ROW);
  for (let node: usize = 0; node < nodes; node++) {
    for (let at: usize = 0; at < ROW; at += 16) {
      const value = v128.load(rows + node * ROW + at);
      const highest = v128.load(pooled + at, ROW);
      addTo(pooled + at, value);
      v128.store(pooled + at, f32x4.pmax(highest, value), ROW);
      const wins = f32x4.gt(value, highest);
      v128.store(winners + at, v128.bitselect(i32x4.splat(<i32>node), v128.load(winners + at), wins));
    }
  }
  for (let at: usize = 0; at < ROW; at += 16) {
    v128.store(pooled + at, f32x4.div(v128.load(pooled + at), f32x4.splat(<f32>nodes)));
  }
}

export function poolNodesBackward(gradients: usize, pooledGradient: usize, winners: usize, nodes: usize): void {
  if (nodes === 0) return;
  const share = f32x4.splat(1 / <f32>nodes);
  for (let row = gradients; row < gradients + nodes * ROW; row += ROW) {
    for (let at: usize = 0; at < ROW; at += 16) v128.store(row + at, f32x4.mul(v128.load(pooledGradient + at), share));
  }
  for (let at: usize = 0; at < ROW; at += 4) {
    const winner = gradients + load<usize>(winners + at) * ROW + at;
    store<f32>(winner, load<f32>(winner) + load<f32>(pooledGradient + at, ROW));
  }
}

/** For each node, gradient . (row - `mean`): to first order, the output lost if it were an average node. */
export function nodeDrives(drives: usize, gradients: usize, rows: usize, mean: usize, nodes: usize): void {
  for (let node: usize = 0; node < nodes; node++) {
    let sum = f32x4.splat(0);
    for (let at: usize = 0; at < ROW; at += 16) {
      const excess = f32x4.sub(v128.load(rows + node * ROW + at), v128.load(mean + at));
      sum = multiplyAdd(excess, v128.load(gradients + node * ROW + at), sum);
    }
    store<f32>(drives + node * 4, sumLanes(sum));
  }
}
