import { activate } from './activation';
import { addTo, exponential, multiplyAdd, sumLanes } from './simd';

// A node's row is 128 floats: four quarters of 32. A score or an attention weight is one vector, with a lane for each
// quarter. With four heads a quarter is a head; with a single head all lanes hold the same value.
const WIDTH: f32 = 128;
const ROW: usize = 512;
const QUARTER: usize = 128;
const LEAK: f32 = 0.2;

// The rows of a layer's `vectors`, and of their gradients.
const SOURCE: usize = 0;
const TARGET: usize = ROW;
const BIAS: usize = ROW * 2;
const GAIN: usize = ROW * 3;
const SHIFT: usize = ROW * 4;

/** The dot product of two rows within each head. */
function headDots(left: usize, right: usize, singleHead: bool): v128 {
  let first = f32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let at: usize = 0; at < QUARTER; at += 16) {
    first = multiplyAdd(v128.load(left + at, 0), v128.load(right + at, 0), first);
    second = multiplyAdd(v128.load(left + at, QUARTER), v128.load(right + at, QUARTER), second);
    third = multiplyAdd(v128.load(left + at, QUARTER * 2), v128.load(right + at, QUARTER * 2), third);
    fourth = multiplyAdd(v128.load(left + at, QUARTER * 3), v128.load(right + at, QUARTER * 3), fourth);
  }
  const low = f32x4.add(f32x4.shuffle(first, second, 0, 4, 1, 5), f32x4.shuffle(first, second, 2, 6, 3, 7));
  const high = f32x4.add(f32x4.shuffle(third, fourth, 0, 4, 1, 5), f32x4.shuffle(third, fourth, 2, 6, 3, 7));
  const dots = f32x4.add(f32x4.shuffle(low, high, 0, 1, 4, 5), f32x4.shuffle(low, high, 2, 3, 6, 7));
  return singleHead ? f32x4.splat(sumLanes(dots)) : dots;
}

/** Row `sum` = row `bias` + the `messages` of the neighbours in slots `start` to `end`, weighted by `attention`. */
function sumMessages(
  sum: usize,
  bias: usize,
  messages: usize,
  attention: usize,
  neighbours: usize,
  start: usize,
  end: usize,
): void {
  // A quarter is eight vectors, which fit in registers.
  for (let at: usize = 0; at < ROW; at += QUARTER) {
    let part0 = v128.load(bias + at, 0);
    let part1 = v128.load(bias + at, 16);
    let part2 = v128.load(bias + at, 32);
    let part3 = v128.load(bias + at, 48);
    let part4 = v128.load(bias + at, 64);
    let part5 = v128.load(bias + at, 80);
    let part6 = v128.load(bias + at, 96);
    let part7 = v128.load(bias + at, 112);
    for (let slot = start; slot < end; slot++) {
      const weight = v128.load32_splat(attention + slot * 16 + (at >> 5));
      const message = messages + load<usize>(neighbours + slot * 4) * ROW + at;
      part0 = multiplyAdd(weight, v128.load(message, 0), part0);
      part1 = multiplyAdd(weight, v128.load(message, 16), part1);
      part2 = multiplyAdd(weight, v128.load(message, 32), part2);
      part3 = multiplyAdd(weight, v128.load(message, 48), part3);
      part4 = multiplyAdd(weight, v128.load(message, 64), part4);
      part5 = multiplyAdd(weight, v128.load(message, 80), part5);
      part6 = multiplyAdd(weight, v128.load(message, 96), part6);
      part7 = multiplyAdd(weight, v128.load(message, 112), part7);
    }
    v128.store(sum + at, part0, 0);
    v128.store(sum + at, part1, 16);
    v128.store(sum + at, part2, 32);
    v128.store(sum + at, part3, 48);
    v128.store(sum + at, part4, 64);
    v128.store(sum + at, part5, 80);
    v128.store(sum + at, part6, 96);
    v128.store(sum + at, part7, 112);
  }
}

/** Row `target` += row `source`, each quarter scaled by its float at `weights`. */
function addWeighted(target: usize, source: usize, weights: usize): void {
  for (let quarter: usize = 0; quarter < 4; quarter++) {
    const weight = v128.load32_splat(weights + quarter * 4);
    const to = target + quarter * QUARTER;
    const from = source + quarter * QUARTER;
    v128.store(to, multiplyAdd(weight, v128.load(from, 0), v128.load(to, 0)), 0);
    v128.store(to, multiplyAdd(weight, v128.load(from, 16), v128.load(to, 16)), 16);
    v128.store(to, multiplyAdd(weight, v128.load(from, 32), v128.load(to, 32)), 32);
    v128.store(to, multiplyAdd(weight, v128.load(from, 48), v128.load(to, 48)), 48);
    v128.store(to, multiplyAdd(weight, v128.load(from, 64), v128.load(to, 64)), 64);
    v128.store(to, multiplyAdd(weight, v128.load(from, 80), v128.load(to, 80)), 80);
    v128.store(to, multiplyAdd(weight, v128.load(from, 96), v128.load(to, 96)), 96);
    v128.store(to, multiplyAdd(weight, v128.load(from, 112), v128.load(to, 112)), 112);
  }
}

// @inline
function rawScore(scores: usize, source: usize, target: usize): v128 {
  return f32x4.add(v128.load(scores + source * 32), v128.load(scores + target * 32, 16));
}

/** Fills `scores` (each node as a source, then as a target) and `attention` (a softmax over each node's neighbours). */
export function attend(
  attention: usize,
  scores: usize,
  messages: usize,
  vectors: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  singleHead: bool,
): void {
  for (let node: usize = 0; node < nodes; node++) {
    v128.store(scores + node * 32, headDots(messages + node * ROW, vectors + SOURCE, singleHead));
    v128.store(scores + node * 32, headDots(messages + node * ROW, vectors + TARGET, singleHead), 16);
  }
  for (let node: usize = 0; node < nodes; node++) {
    const start = load<usize>(starts + node * 4);
    const end = load<usize>(starts + node * 4, 4);
    let highest = f32x4.splat(f32.NEGATIVE_INFINITY);
    for (let slot = start; slot < end; slot++) {
      const raw = rawScore(scores, load<usize>(neighbours + slot * 4), node);
      const score = f32x4.pmax(raw, f32x4.mul(raw, f32x4.splat(LEAK)));
      v128.store(attention + slot * 16, score);
      highest = f32x4.pmax(highest, score);
    }
    let total = f32x4.splat(0);
    for (let at = attention + start * 16; at < attention + end * 16; at += 16) {
      const weight = exponential(f32x4.sub(v128.load(at), highest));
      v128.store(at, weight);
      total = f32x4.add(total, weight);
    }
    for (let at = attention + start * 16; at < attention + end * 16; at += 16) {
      v128.store(at, f32x4.div(v128.load(at), total));
    }
  }
}

/**
 * `outputs` = LayerNorm(`inputs` + dropout(ELU(attention-weighted `messages` + bias))), a node at a time; it may be
 * `inputs` itself. With `keep`, `slopes` and `normalized` hold a row for each node; without it, one scratch row.
 */
export function aggregate(
  outputs: usize,
  slopes: usize,
  normalized: usize,
  inverseDeviations: usize,
  keep: bool,
  inputs: usize,
  messages: usize,
  attention: usize,
  vectors: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  rate: f32,
  seed: i32,
): void {
  for (let node: usize = 0; node < nodes; node++) {
    const kept: usize = keep ? node * ROW : 0;
    const row = normalized + kept;
    sumMessages(
      row,
      vectors + BIAS,
      messages,
      attention,
      neighbours,
      load<usize>(starts + node * 4),
      load<usize>(starts + node * 4, 4),
    );
    activate(row, slopes + kept, <usize>WIDTH, rate, seed + <i32>node);

    const input = inputs + node * ROW;
    let sum = f32x4.splat(0);
    for (let at: usize = 0; at < ROW; at += 16) {
      const value = f32x4.add(v128.load(row + at), v128.load(input + at));
      v128.store(row + at, value);
      sum = f32x4.add(sum, value);
    }
    const mean = f32x4.splat(sumLanes(sum) / WIDTH);
    let squares = f32x4.splat(0);
    for (let at: usize = 0; at < ROW; at += 16) {
      const centred = f32x4.sub(v128.load(row + at), mean);
      squares = multiplyAdd(centred, centred, squares);
    }
    const inverseDeviation: f32 = 1 / sqrt<f32>(sumLanes(squares) / WIDTH + 1e-5);
    store<f32>(inverseDeviations + node * 4, inverseDeviation);
    const output = outputs + node * ROW;
    for (let at: usize = 0; at < ROW; at += 16) {
      const value = f32x4.mul(f32x4.sub(v128.load(row + at), mean), f32x4.splat(inverseDeviation));
      v128.store(row + at, value);
      v128.store(output + at, multiplyAdd(value, v128.load(vectors + at, GAIN), v128.load(vectors + at, SHIFT)));
    }
  }
}

/**
 * The reverse of `aggregate` down to the weighted sums. `gradients` turns from the outputs' into the residual inputs',
 * and `slopes` into the gradients of the sums.
 */
export function aggregateBackward(
  gradients: usize,
  slopes: usize,
  vectorGradients: usize,
  normalized: usize,
  inverseDeviations: usize,
  vectors: usize,
  nodes: usize,
): void {
  for (let node: usize = 0; node < nodes; node++) {
    const gradient = gradients + node * ROW;
    const row = normalized + node * ROW;
    const slope = slopes + node * ROW;
    let sum = f32x4.splat(0);
    let dot = sum;
    for (let at: usize = 0; at < ROW; at += 16) {
      const incoming = v128.load(gradient + at);
      const value = v128.load(row + at);
      addTo(vectorGradients + at + GAIN, f32x4.mul(incoming, value));
      addTo(vectorGradients + at + SHIFT, incoming);
      const scaled = f32x4.mul(incoming, v128.load(vectors + at, GAIN));
      v128.store(gradient + at, scaled);
      sum = f32x4.add(sum, scaled);
      dot = multiplyAdd(scaled, value, dot);
    }
    const mean = f32x4.splat(sumLanes(sum) / WIDTH);
    const meanDot = f32x4.splat(sumLanes(dot) / WIDTH);
    const inverseDeviation = v128.load32_splat(inverseDeviations + node * 4);
    for (let at: usize = 0; at < ROW; at += 16) {
      const centred = f32x4.sub(v128.load(gradient + at), multiplyAdd(v128.load(row + at), meanDot, mean));
      const residual = f32x4.mul(centred, inverseDeviation);
      const weightedSum = f32x4.mul(residual, v128.load(slope + at));
      v128.store(gradient + at, residual);
      v128.store(slope + at, weightedSum);
      addTo(vectorGradients + at + BIAS, weightedSum);
    }
  }
}

/** From the gradients of the weighted sums to those of the messages. `scratch` takes 8 floats a node and 4 a slot. */
export function attendBackward(
  messageGradients: usize,
  vectorGradients: usize,
  scratch: usize,
  sumGradients: usize,
  attention: usize,
  scores: usize,
  messages: usize,
  vectors: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  singleHead: bool,
): void {
  const scoreGradients = scratch;
  const attentionGradients = scratch + nodes * 32;
  memory.fill(scoreGradients, 0, nodes * 32);
  memory.fill(messageGradients, 0, nodes * ROW);
  for (let node: usize = 0; node < nodes; node++) {
    const gradient = sumGradients + node * ROW;
    const start = load<usize>(starts + node * 4);
    const end = load<usize>(starts + node * 4, 4);
    let expected = f32x4.splat(0);
    for (let slot = start; slot < end; slot++) {
      const source = load<usize>(neighbours + slot * 4) * ROW;
      const dots = headDots(gradient, messages + source, singleHead);
      v128.store(attentionGradients + slot * 16, dots);
      expected = multiplyAdd(dots, v128.load(attention + slot * 16), expected);
      addWeighted(messageGradients + source, gradient, attention + slot * 16);
    }
    for (let slot = start; slot < end; slot++) {
      const source = load<usize>(neighbours + slot * 4);
      const excess = f32x4.sub(v128.load(attentionGradients + slot * 16), expected);
      const positive = f32x4.gt(rawScore(scores, source, node), f32x4.splat(0));
      const leak = v128.bitselect(f32x4.splat(1), f32x4.splat(LEAK), positive);
      const scoreGradient = f32x4.mul(f32x4.mul(excess, v128.load(attention + slot * 16)), leak);
      addTo(scoreGradients + source * 32, scoreGradient);
      addTo(scoreGradients + node * 32 + 16, scoreGradient);
    }
  }
  for (let node: usize = 0; node < nodes; node++) {
    const asSource = scoreGradients + node * 32;
    addWeighted(messageGradients + node * ROW, vectors + SOURCE, asSource);
    addWeighted(messageGradients + node * ROW, vectors + TARGET, asSource + 16);
    addWeighted(vectorGradients + SOURCE, messages + node * ROW, asSource);
    addWeighted(vectorGradients + TARGET, messages + node * ROW, asSource + 16);
  }
}

/** Adds to `weights` each edge's attention, averaged over the heads and scaled. */
export function addEdgeAttention(weights: usize, attention: usize, slots: usize, edges: usize, scale: f32): void {
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const mean = sumLanes(v128.load(attention + load<usize>(slots + at) * 16)) / 4;
    store<f32>(weights + at, load<f32>(weights + at) + mean * scale);
  }
}
