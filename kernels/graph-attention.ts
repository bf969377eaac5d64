import { headDots, sumHeads } from './graph-rows';
import { addTo, exponential, multiplyAdd, sumLanes } from './simd';

// `vectors` holds two rows for GAT, which weigh a node as a source and as a target, and one for GATv2.
const LEAK = memory.data<f32>([0.2]);

// @inline
function leaky(value: v128): v128 {
  return f32x4.pmax(value, f32x4.mul(value, v128.load32_splat(LEAK)));
}

// @inline
function throughLeak(gradient: v128, value: v128): v128 {
  return v128.bitselect(gradient, f32x4.mul(gradient, v128.load32_splat(LEAK)), f32x4.gt(value, f32x4.splat(0)));
}

// @inline
function rawScore(terms: usize, source: usize, target: usize): v128 {
  return f32x4.add(v128.load(terms + source * 32), v128.load(terms + target * 32, 16));
}

/** GAT's score for each slot. `terms` keeps each node's part as a source, then as a target. */
export function scoreStatically(
  scores: usize,
  terms: usize,
  messages: usize,
  vectors: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
  singleHead: bool,
): void {
  for (let node: usize = 0; node < nodes; node++) {
    v128.store(terms + node * 32, headDots(messages + node * row, vectors, row, singleHead));
    v128.store(terms + node * 32, headDots(messages + node * row, vectors + row, row, singleHead), 16);
  }
  for (let node: usize = 0; node < nodes; node++) {
    for (let slot = load<usize>(starts + node * 4); slot < load<usize>(starts + node * 4, 4); slot++) {
      v128.store(scores + slot * 16, leaky(rawScore(terms, load<usize>(neighbours + slot * 4), node)));
    }
  }
}

/** Adds to the gradients of the messages and vectors. `termGradients` is scratch of the size of `terms`. */
export function scoreStaticallyBackward(
  messageGradients: usize,
  vectorGradients: usize,
  termGradients: usize,
  scoreGradients: usize,
  terms: usize,
  messages: usize,
  vectors: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
): void {
  memory.fill(termGradients, 0, nodes * 32);
  for (let node: usize = 0; node < nodes; node++) {
    for (let slot = load<usize>(starts + node * 4); slot < load<usize>(starts + node * 4, 4); slot++) {
      const source = load<usize>(neighbours + slot * 4);
      const gradient = throughLeak(v128.load(scoreGradients + slot * 16), rawScore(terms, source, node));
      addTo(termGradients + source * 32, gradient);
      addTo(termGradients + node * 32 + 16, gradient);
    }
  }
  // Down each column, so that the vectors and their gradients stay in registers.
  for (let at: usize = 0; at < row; at += 32) {
    const head = termGradients + (at / (row >> 2)) * 4;
    const sourceLow = v128.load(vectors + at);
    const sourceHigh = v128.load(vectors + at, 16);
    const targetLow = v128.load(vectors + row + at);
    const targetHigh = v128.load(vectors + row + at, 16);
    let sourceLowSum = f32x4.splat(0);
    let sourceHighSum = sourceLowSum;
    let targetLowSum = sourceLowSum;
    let targetHighSum = sourceLowSum;
    for (let node: usize = 0; node < nodes; node++) {
      const asSource = v128.load32_splat(head + node * 32);
      const asTarget = v128.load32_splat(head + node * 32, 16);
      const place = node * row + at;
      const low = v128.load(messages + place);
      const high = v128.load(messages + place, 16);
      sourceLowSum = multiplyAdd(asSource, low, sourceLowSum);
      sourceHighSum = multiplyAdd(asSource, high, sourceHighSum);
      targetLowSum = multiplyAdd(asTarget, low, targetLowSum);
      targetHighSum = multiplyAdd(asTarget, high, targetHighSum);
      addTo(messageGradients + place, multiplyAdd(asSource, sourceLow, f32x4.mul(asTarget, targetLow)));
      addTo(messageGradients + place + 16, multiplyAdd(asSource, sourceHigh, f32x4.mul(asTarget, targetHigh)));
    }
    addTo(vectorGradients + at, sourceLowSum);
    addTo(vectorGradients + at + 16, sourceHighSum);
    addTo(vectorGradients + row + at, targetLowSum);
    addTo(vectorGradients + row + at + 16, targetHighSum);
  }
}

// @inline
function addDynamic(source: usize, target: usize, vector: usize, at: usize, sum: v128): v128 {
  return multiplyAdd(leaky(f32x4.add(v128.load(source + at), v128.load(target + at))), v128.load(vector + at), sum);
}

/** GATv2's score for each slot, with one projection for both ends: `vector` . LeakyReLU(source + target). */
export function scoreDynamically(
  scores: usize,
  messages: usize,
  vector: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
  singleHead: bool,
): void {
  const quarter = row >> 2;
  for (let node: usize = 0; node < nodes; node++) {
    const target = messages + node * row;
    for (let slot = load<usize>(starts + node * 4); slot < load<usize>(starts + node * 4, 4); slot++) {
      const source = messages + load<usize>(neighbours + slot * 4) * row;
      let first = f32x4.splat(0);
      let second = first;
      let third = first;
      let fourth = first;
      for (let at: usize = 0; at < quarter; at += 16) {
        first = addDynamic(source, target, vector, at, first);
        second = addDynamic(source, target, vector, at + quarter, second);
        third = addDynamic(source, target, vector, at + quarter * 2, third);
        fourth = addDynamic(source, target, vector, at + quarter * 3, fourth);
      }
      v128.store(scores + slot * 16, sumHeads(first, second, third, fourth, singleHead));
    }
  }
}

/** Adds to the gradients of the messages and the vector. */
export function scoreDynamicallyBackward(
  messageGradients: usize,
  vectorGradient: usize,
  scoreGradients: usize,
  messages: usize,
  vector: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
): void {
  const quarter = row >> 2;
  for (let node: usize = 0; node < nodes; node++) {
    const target = node * row;
    for (let slot = load<usize>(starts + node * 4); slot < load<usize>(starts + node * 4, 4); slot++) {
      const source = load<usize>(neighbours + slot * 4) * row;
      for (let head: usize = 0; head < 4; head++) {
        const gradient = v128.load32_splat(scoreGradients + slot * 16 + head * 4);
        for (let at = head * quarter; at < (head + 1) * quarter; at += 16) {
          const sum = f32x4.add(v128.load(messages + source + at), v128.load(messages + target + at));
          const passed = throughLeak(gradient, sum);
          addTo(vectorGradient + at, f32x4.mul(passed, sum));
          const sumGradient = f32x4.mul(passed, v128.load(vector + at));
          addTo(messageGradients + source + at, sumGradient);
          addTo(messageGradients + target + at, sumGradient);
        }
      }
    }
  }
}

/** Adds to each slot's score the vector of its kind of edge. A single head reads the first lane. */
export function addEdgeBiases(scores: usize, biases: usize, kinds: usize, slots: usize, singleHead: bool): void {
  for (let slot: usize = 0; slot < slots; slot++) {
    const bias = biases + load<usize>(kinds + slot * 4) * 16;
    addTo(scores + slot * 16, singleHead ? v128.load32_splat(bias) : v128.load(bias));
  }
}

export function addEdgeBiasesBackward(
  biasGradients: usize,
  scoreGradients: usize,
  kinds: usize,
  slots: usize,
  singleHead: bool,
): void {
  const lanes = singleHead ? f32x4(1, 0, 0, 0) : f32x4.splat(1);
  for (let slot: usize = 0; slot < slots; slot++) {
    addTo(biasGradients + load<usize>(kinds + slot * 4) * 16, f32x4.mul(v128.load(scoreGradients + slot * 16), lanes));
  }
}

/** Turns scores into attention: a softmax over each node's neighbours. */
export function attend(scores: usize, starts: usize, nodes: usize): void {
  for (let node: usize = 0; node < nodes; node++) {
    const start = scores + load<usize>(starts + node * 4) * 16;
    const end = scores + load<usize>(starts + node * 4, 4) * 16;
    let highest = v128.load(start);
    for (let at = start + 16; at < end; at += 16) highest = f32x4.pmax(highest, v128.load(at));
    let total = f32x4.splat(0);
    for (let at = start; at < end; at += 16) {
      const weight = exponential(f32x4.sub(v128.load(at), highest));
      v128.store(at, weight);
      total = f32x4.add(total, weight);
    }
    for (let at = start; at < end; at += 16) v128.store(at, f32x4.div(v128.load(at), total));
  }
}

/** From the gradients of the weighted sums of messages to those of the scores. */
export function attendBackward(
  scoreGradients: usize,
  sumGradients: usize,
  attention: usize,
  messages: usize,
  starts: usize,
  neighbours: usize,
  nodes: usize,
  row: usize,
  singleHead: bool,
): void {
  for (let node: usize = 0; node < nodes; node++) {
    const start = load<usize>(starts + node * 4);
    const end = load<usize>(starts + node * 4, 4);
    let expected = f32x4.splat(0);
    for (let slot = start; slot < end; slot++) {
      const message = messages + load<usize>(neighbours + slot * 4) * row;
      const dots = headDots(sumGradients + node * row, message, row, singleHead);
      v128.store(scoreGradients + slot * 16, dots);
      expected = multiplyAdd(dots, v128.load(attention + slot * 16), expected);
    }
    for (let at = start * 16; at < end * 16; at += 16) {
      const excess = f32x4.sub(v128.load(scoreGradients + at), expected);
      v128.store(scoreGradients + at, f32x4.mul(excess, v128.load(attention + at)));
    }
  }
}

/** Adds to `weights` each edge's attention, averaged over the heads and scaled. */
export function addEdgeAttention(weights: usize, attention: usize, slots: usize, edges: usize, scale: f32): void {
  for (let at: usize = 0; at < edges * 4; at += 4) {
    const mean = sumLanes(v128.load(attention + load<usize>(slots + at) * 16)) / 4;
    store<f32>(weights + at, load<f32>(weights + at) + mean * scale);
  }
}
