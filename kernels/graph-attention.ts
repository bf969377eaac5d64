import { addTo, dropoutFactors, exponential, multiplyAdd, nextRandom, seedRandom, sumLanes } from './simd';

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

/**
 * Groups edges by target, with one self-loop first in each group. Node i's neighbours are `neighbours[starts[i]]` up to
 * `neighbours[starts[i + 1]]`, and `slots` gets each edge's index there. False if an edge names a missing node.
 */
export function groupEdges(
  starts: usize,
  neighbours: usize,
  slots: usize,
  sources: usize,
  targets: usize,
  nodes: usize,
  edges: usize,
): bool {
  memory.fill(starts, 0, nodes * 4 + 4);
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const source = load<usize>(sources + at);
    const target = load<usize>(targets + at);
    if (source >= nodes || target >= nodes) return false;
    const count = load<u32>(starts + target * 4, 4) + u32(source !== target);
    store<u32>(starts + target * 4, count, 4);
    store<u32>(slots + at, source === target ? 0 : count);
  }
  for (let node: usize = 0; node < nodes; node++) {
    const start = load<usize>(starts + node * 4);
    store<usize>(neighbours + start * 4, node);
    store<usize>(starts + node * 4, start + 1 + load<usize>(starts + node * 4, 4), 4);
  }
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const slot = load<usize>(slots + at) + load<usize>(starts + load<usize>(targets + at) * 4);
    store<usize>(slots + at, slot);
    store<u32>(neighbours + slot * 4, load<u32>(sources + at));
  }
  return true;
}

// @inline
function product(left: usize, right: usize, at: usize): v128 {
  return f32x4.mul(v128.load(left + at), v128.load(right + at));
}

/** The dot product of two rows within each head. */
function headDots(left: usize, right: usize, singleHead: bool): v128 {
  let first = f32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (let at: usize = 0; at < QUARTER; at += 16) {
    first = f32x4.add(first, product(left, right, at));
    second = f32x4.add(second, product(left, right, at + QUARTER));
    third = f32x4.add(third, product(left, right, at + QUARTER * 2));
    fourth = f32x4.add(fourth, product(left, right, at + QUARTER * 3));
  }
  const low = f32x4.add(f32x4.shuffle(first, second, 0, 4, 1, 5), f32x4.shuffle(first, second, 2, 6, 3, 7));
  const high = f32x4.add(f32x4.shuffle(third, fourth, 0, 4, 1, 5), f32x4.shuffle(third, fourth, 2, 6, 3, 7));
  const dots = f32x4.add(f32x4.shuffle(low, high, 0, 1, 4, 5), f32x4.shuffle(low, high, 2, 3, 6, 7));
  return singleHead ? f32x4.splat(sumLanes(dots)) : dots;
}

// @inline
function addWeightedPair(target: usize, source: usize, factor: v128): void {
  addTo(target, f32x4.mul(factor, v128.load(source)));
  addTo(target + 16, f32x4.mul(factor, v128.load(source, 16)));
}

/** Row `target` += row `source`, each quarter scaled by its float at `weights`. */
function addWeighted(target: usize, source: usize, weights: usize): void {
  for (let at: usize = 0; at < ROW; at += QUARTER) {
    const factor = v128.load32_splat(weights + (at >> 5));
    addWeightedPair(target + at, source + at, factor);
    addWeightedPair(target + at + 32, source + at + 32, factor);
    addWeightedPair(target + at + 64, source + at + 64, factor);
    addWeightedPair(target + at + 96, source + at + 96, factor);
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

/** ELU then dropout, in place, on a multiple of 4 values. `slopes` gets the derivative of each. */
export function activate(values: usize, slopes: usize, count: usize, rate: f32, seed: i32): void {
  const zero = f32x4.splat(0);
  for (let at: usize = 0; at < count * 4; at += 16) {
    const value = v128.load(values + at);
    const slope = exponential(f32x4.pmin(value, zero));
    v128.store(values + at, f32x4.add(f32x4.pmax(value, zero), f32x4.sub(slope, f32x4.splat(1))));
    v128.store(slopes + at, slope);
  }
  if (rate === 0) return;
  let random = seedRandom(seed);
  for (let at: usize = 0; at < count * 4; at += 16) {
    random = nextRandom(random);
    const factors = dropoutFactors(random, rate);
    v128.store(values + at, f32x4.mul(v128.load(values + at), factors));
    v128.store(slopes + at, f32x4.mul(v128.load(slopes + at), factors));
  }
}

export function activateBackward(gradients: usize, slopes: usize, count: usize): void {
  for (let at: usize = 0; at < count * 4; at += 16) v128.store(gradients + at, product(gradients, slopes, at));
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
    for (let at: usize = 0; at < ROW; at += 16) v128.store(row + at, v128.load(vectors + at, BIAS));
    const end = load<usize>(starts + node * 4, 4);
    for (let slot = load<usize>(starts + node * 4); slot < end; slot++) {
      addWeighted(row, messages + load<usize>(neighbours + slot * 4) * ROW, attention + slot * 16);
    }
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
