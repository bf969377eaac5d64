import { multiplyAdd } from './simd';

// The right operand is packed into panels of 8 columns. A 4x8 tile is the largest that V8 keeps in registers.
const DEPTH_BLOCK: usize = 256;
const COLUMN_BLOCK: usize = 128;

const EDGE_ROW: usize = (__heap_base + 63) & ~63;
const LEFT_TILE: usize = EDGE_ROW + 64;
const RIGHT_BLOCK: usize = LEFT_TILE + DEPTH_BLOCK * 16;

/** Memory below this address is the kernels' own. */
export function firstFreeByte(): usize {
  return RIGHT_BLOCK + DEPTH_BLOCK * COLUMN_BLOCK * 4;
}

/** Packs op(`right`), `depth` x `columns`, into `depth` x (`columns` rounded up to 8) floats. Strides count floats. */
export function pack(packed: usize, right: usize, stride: usize, transposed: bool, depth: usize, columns: usize): void {
  const depthStep: usize = transposed ? 4 : stride * 4;
  const columnStep: usize = transposed ? stride * 4 : 4;
  let to = packed;
  for (let column: usize = 0; column < columns; column += 8) {
    const width = min<usize>(8, columns - column);
    let from = right + column * columnStep;
    for (let level: usize = 0; level < depth; level++, from += depthStep, to += 32) {
      if (width < 8) {
        for (let lane: usize = 0; lane < 8; lane++) {
          store<f32>(to + lane * 4, lane < width ? load<f32>(from + lane * columnStep) : 0);
        }
      } else if (transposed) {
        v128.store(to, gather(from, columnStep));
        v128.store(to, gather(from + columnStep * 4, columnStep), 16);
      } else {
        v128.store(to, v128.load(from));
        v128.store(to, v128.load(from, 16), 16);
      }
    }
  }
}

// @inline
function gather(from: usize, step: usize): v128 {
  return f32x4(load<f32>(from), load<f32>(from + step), load<f32>(from + step * 2), load<f32>(from + step * 3));
}

function storeEdge(to: usize, low: v128, high: v128, width: usize, accumulate: bool): void {
  v128.store(EDGE_ROW, low);
  v128.store(EDGE_ROW, high, 16);
  for (let at: usize = 0; at < width * 4; at += 4) {
    store<f32>(to + at, load<f32>(EDGE_ROW + at) + (accumulate ? load<f32>(to + at) : 0));
  }
}

// @inline
function storeRow(to: usize, low: v128, high: v128, accumulate: bool): void {
  v128.store(to, accumulate ? f32x4.add(low, v128.load(to)) : low);
  v128.store(to, accumulate ? f32x4.add(high, v128.load(to, 16)) : high, 16);
}

/** Four rows by whole panels. Steps count bytes. */
function multiplyFourRows(
  output: usize,
  outputStep: usize,
  left: usize,
  rowStep: usize,
  depthStep: usize,
  packed: usize,
  depth: usize,
  panels: usize,
  accumulate: bool,
): void {
  let panel = packed;
  for (let to = output; to < output + panels * 32; to += 32) {
    let low0 = f32x4.splat(0);
    let high0 = low0;
    let low1 = low0;
    let high1 = low0;
    let low2 = low0;
    let high2 = low0;
    let low3 = low0;
    let high3 = low0;
    const end = panel + depth * 32;
    for (let from = left; panel < end; panel += 32, from += depthStep) {
      const low = v128.load(panel);
      const high = v128.load(panel, 16);
      let factor = v128.load32_splat(from);
      low0 = multiplyAdd(factor, low, low0);
      high0 = multiplyAdd(factor, high, high0);
      factor = v128.load32_splat(from + rowStep);
      low1 = multiplyAdd(factor, low, low1);
      high1 = multiplyAdd(factor, high, high1);
      factor = v128.load32_splat(from + rowStep * 2);
      low2 = multiplyAdd(factor, low, low2);
      high2 = multiplyAdd(factor, high, high2);
      factor = v128.load32_splat(from + rowStep * 3);
      low3 = multiplyAdd(factor, low, low3);
      high3 = multiplyAdd(factor, high, high3);
    }
    storeRow(to, low0, high0, accumulate);
    storeRow(to + outputStep, low1, high1, accumulate);
    storeRow(to + outputStep * 2, low2, high2, accumulate);
    storeRow(to + outputStep * 3, low3, high3, accumulate);
  }
}

function multiplyRow(
  output: usize,
  left: usize,
  depthStep: usize,
  packed: usize,
  depth: usize,
  columns: usize,
  accumulate: bool,
): void {
  const panelStep = depth * 32;
  let column: usize = 0;
  // Three panels at a time, because each sum waits for the one before it.
  for (; column + 24 <= columns; column += 24) {
    let low0 = f32x4.splat(0);
    let high0 = low0;
    let low1 = low0;
    let high1 = low0;
    let low2 = low0;
    let high2 = low0;
    const start = packed + column * depth * 4;
    for (let from = left, panel = start; panel < start + panelStep; panel += 32, from += depthStep) {
      const factor = v128.load32_splat(from);
      low0 = multiplyAdd(factor, v128.load(panel), low0);
      high0 = multiplyAdd(factor, v128.load(panel, 16), high0);
      low1 = multiplyAdd(factor, v128.load(panel + panelStep), low1);
      high1 = multiplyAdd(factor, v128.load(panel + panelStep, 16), high1);
      low2 = multiplyAdd(factor, v128.load(panel + panelStep * 2), low2);
      high2 = multiplyAdd(factor, v128.load(panel + panelStep * 2, 16), high2);
    }
    storeRow(output + column * 4, low0, high0, accumulate);
    storeRow(output + column * 4 + 32, low1, high1, accumulate);
    storeRow(output + column * 4 + 64, low2, high2, accumulate);
  }
  for (let panel = packed + column * depth * 4; column < columns; column += 8) {
    let low = f32x4.splat(0);
    let high = low;
    const end = panel + depth * 32;
    for (let from = left; panel < end; panel += 32, from += depthStep) {
      const factor = v128.load32_splat(from);
      low = multiplyAdd(factor, v128.load(panel), low);
      high = multiplyAdd(factor, v128.load(panel, 16), high);
    }
    if (column + 8 <= columns) storeRow(output + column * 4, low, high, accumulate);
    else storeEdge(output + column * 4, low, high, columns - column, accumulate);
  }
}

/** `output` (+)= op(`left`) x `packed`, where op(`left`) is `rows` x `depth`. Strides count floats. */
export function multiplyPacked(
  output: usize,
  outputStride: usize,
  left: usize,
  leftStride: usize,
  transposed: bool,
  packed: usize,
  rows: usize,
  depth: usize,
  columns: usize,
  accumulate: bool,
): void {
  const rowStep: usize = transposed ? 4 : leftStride * 4;
  const depthStep: usize = transposed ? leftStride * 4 : 4;
  const outputStep = outputStride * 4;
  const panels = columns >> 3;
  const tiledRows = rows & ~3;
  for (let row: usize = 0; row < tiledRows; row += 4) {
    const to = output + row * outputStep;
    const from = left + row * rowStep;
    if (transposed && depth <= DEPTH_BLOCK) {
      // Addresses a whole row apart fall into the same few cache sets.
      for (let level: usize = 0; level < depth; level++) {
        v128.store(LEFT_TILE + level * 16, v128.load(from + level * depthStep));
      }
      multiplyFourRows(to, outputStep, LEFT_TILE, 4, 16, packed, depth, panels, accumulate);
    } else {
      multiplyFourRows(to, outputStep, from, rowStep, depthStep, packed, depth, panels, accumulate);
    }
  }
  for (let row: usize = 0; row < rows; row++) {
    const done: usize = row < tiledRows ? panels * 8 : 0;
    if (done === columns) continue;
    const to = output + row * outputStep + done * 4;
    multiplyRow(to, left + row * rowStep, depthStep, packed + done * depth * 4, depth, columns - done, accumulate);
  }
}

/** `output` (+)= op(`left`) x op(`right`), of sizes `rows` x `depth` and `depth` x `columns`. Strides count floats. */
export function multiply(
  output: usize,
  outputStride: usize,
  left: usize,
  leftStride: usize,
  transposeLeft: bool,
  right: usize,
  rightStride: usize,
  transposeRight: bool,
  rows: usize,
  depth: usize,
  columns: usize,
  accumulate: bool,
): void {
  for (let column: usize = 0; column < columns; column += COLUMN_BLOCK) {
    const width = min(COLUMN_BLOCK, columns - column);
    // Runs once at depth 0, where the product is all zeros.
    for (let level: usize = 0; level === 0 || level < depth; level += DEPTH_BLOCK) {
      const height = min(DEPTH_BLOCK, depth - level);
      const block = right + (transposeRight ? column * rightStride + level : level * rightStride + column) * 4;
      pack(RIGHT_BLOCK, block, rightStride, transposeRight, height, width);
      const from = left + (transposeLeft ? level * leftStride : level) * 4;
      const to = output + column * 4;
      const adds = accumulate || level > 0;
      multiplyPacked(to, outputStride, from, leftStride, transposeLeft, RIGHT_BLOCK, rows, height, width, adds);
    }
  }
}
