import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { GasGat } from '../../src/models/gasgat/network.ts';
import { heaviestPaths } from '../../src/models/gasgat/paths.ts';
import { Arena } from '../../src/nn/arena.ts';
import { graphOf, randomGraph } from './graphs.ts';

const model = new GasGat();
const noise = new Random(1);
model.parameters.initialize(noise);
// Biases of 0 and gains of 1 would hide mistakes.
model.parameters.assign(model.parameters.values.map((value) => value + (noise.next() - 0.5) * 0.05));
const probability = (graph) => model.inspect(graph, (inspection) => inspection.probability);

/** The paper's equations in double precision, with no fusing or folding. */
function reference(graph, values = model.parameters.values) {
  const vector = (name) => {
    const { byteOffset, length } = model.parameters.list.find((parameter) => parameter.name === name).values;
    const start = (byteOffset - model.parameters.values.byteOffset) / 4;
    return values.subarray(start, start + length);
  };
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const times = (row, matrix) => {
    const result = new Array(matrix.length / row.length).fill(0);
    for (let at = 0; at < matrix.length; at++)
      result[at % result.length] += row[Math.floor(at / result.length)] * matrix[at];
    return result;
  };
  const elu = (value) => (value > 0 ? value : Math.expm1(value));
  const edges = [...graph.edgeSources].map((source, edge) => [source, graph.edgeTargets[edge]]);
  const attention = edges.map(() => 0);
  let rows = Array.from({ length: graph.nodeCount }, (_, node) =>
    times([...graph.features.subarray(node * 16, node * 16 + 16), 1], vector('input')),
  );
  for (const [name, heads] of [
    ['layer1', 4],
    ['layer2', 4],
    ['layer3', 1],
  ]) {
    const [weight, source, target, bias, gain, shift] = ['weight', 'source', 'target', 'bias', 'gain', 'shift'].map(
      (part) => vector(`${name}.${part}`),
    );
    const messages = rows.map((row) => times(row, weight));
    const headOf = (at) => Math.floor((at * heads) / 128);
    const dot = (node, other, head) =>
      sum(messages[node].map((value, at) => (headOf(at) === head ? value * other[at] : 0)));
    rows = rows.map((row, node) => {
      const neighbours = [node, ...edges.filter(([from, to]) => to === node && from !== node).map(([from]) => from)];
      const shares = Array.from({ length: heads }, (_, head) => {
        const scores = neighbours.map((from) => dot(from, source, head) + dot(node, target, head));
        const powers = scores.map((score) => Math.exp(Math.max(score, 0.2 * score)));
        return powers.map((power) => power / sum(powers));
      });
      for (const [edge, [from, to]] of edges.entries()) {
        if (to === node) attention[edge] += sum(shares.map((share) => share[neighbours.indexOf(from)])) / heads / 3;
      }
      const added = row.map(
        (value, at) =>
          value + elu(bias[at] + sum(neighbours.map((from, index) => shares[headOf(at)][index] * messages[from][at]))),
      );
      const mean = sum(added) / 128;
      const deviation = Math.sqrt(sum(added.map((value) => (value - mean) ** 2)) / 128 + 1e-5);
      return added.map((value, at) => ((value - mean) / deviation) * gain[at] + shift[at]);
    });
  }
  const columns = Array.from({ length: 128 }, (_, at) => (rows.length ? rows.map((row) => row[at]) : [0]));
  const dense = (row, name) =>
    times(row, vector(`${name}.weight`)).map((value, at) => value + vector(`${name}.bias`)[at]);
  const pooled = [
    ...columns.map((column) => sum(column) / column.length),
    ...columns.map((column) => Math.max(...column)),
  ];
  const logits = dense(dense(dense(pooled, 'classifier1').map(elu), 'classifier2').map(elu), 'classifier3');
  return { probability: 1 / (1 + Math.exp(logits[0] - logits[1])), attention };
}

const smallGraphs = fc
  .tuple(fc.integer(), fc.nat(9), fc.nat(20))
  .map(([seed, nodes, edges]) => randomGraph(new Random(seed), nodes, nodes && edges));

function learn(examples, dropout) {
  model.parameters.clearGradients();
  return model.learn(examples.map((example) => ({ ...example, training: { dropout, random: new Random(5) } })));
}

/** Checks the slope along a direction within each parameter. */
function expectGradients(examples, dropout, lossAt, step, tolerance) {
  const { values, list } = model.parameters;
  const start = Float64Array.from(values);
  learn(examples, dropout);
  const all = list.map((parameter) => ({ ...parameter, gradients: [...parameter.gradients] }));
  for (const { name, gradients, values: own } of all) {
    const norm = Math.hypot(...gradients);
    const direction = gradients.map((gradient) => gradient / norm + (noise.next() - 0.5) / Math.sqrt(own.length));
    const offset = (own.byteOffset - values.byteOffset) / 4;
    const moved = (distance) => lossAt(start.map((value, at) => value + distance * (direction[at - offset] ?? 0)));
    const numerical = (moved(step) - moved(-step)) / (2 * step);
    const analytic = gradients.reduce((sum, gradient, at) => sum + gradient * direction[at], 0);
    expect(Math.abs(numerical / analytic - 1), name).toBeLessThan(tolerance);
  }
  model.parameters.assign(start);
}

// Where all of a node's scores have one sign, the softmax cancels the target's term. Unlike nodes keep signs mixed.
const varied = randomGraph(noise, 12, 16);
varied.features = varied.features.map((value) => (value - 0.5) * 6);
const examples = [
  { graph: varied, inefficient: true, weight: 2 },
  { graph: randomGraph(noise, 1, 0), inefficient: false, weight: 0.5 },
  { graph: randomGraph(noise, 0, 0), inefficient: false, weight: 1 },
];

test('has the parameters of the paper', () => {
  expect(model.parameters.list.reduce((sum, { values }) => sum + values.length, 0)).toBe(94_530);
});

test('output and attention equal the equations of the paper', () => {
  const property = fc.property(smallGraphs, (graph) => {
    const expected = reference(graph);
    expect(probability(graph)).toBeCloseTo(expected.probability, 5);
    const attention = model.inspect(graph, (inspection) => inspection.edgeAttention());
    expect([...attention]).toEqual(expected.attention.map((share) => expect.closeTo(share, 5)));
    expect(learn([{ graph, inefficient: true, weight: 1 }], 0)).toBeCloseTo(-Math.log(expected.probability), 4);
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('gradients equal numerical ones of the equations', () => {
  const lossAt = (values) =>
    examples.reduce((sum, { graph, inefficient, weight }) => {
      const { probability } = reference(graph, values);
      return sum - weight * Math.log(inefficient ? probability : 1 - probability);
    }, 0);
  expectGradients(examples, 0, lossAt, 1e-6, 1e-4);
});

test('gradients equal numerical ones under dropout', () => {
  const lossAt = (values) => {
    model.parameters.assign(values);
    return learn(examples, 0.3);
  };
  expectGradients(examples, 0.3, lossAt, 3e-3, 0.03);
});

test('dropout drops its share of every unit and keeps the mean', () => {
  const arena = new Arena();
  const [values, slopes] = [arena.floats(128), arena.floats(128)];
  const sums = new Float64Array(128);
  let dropped = 0;
  for (let seed = 0; seed < 4000; seed++) {
    arena.kernels.activate(values.fill(1).byteOffset, slopes.byteOffset, 128, 0.3, seed);
    for (const [at, value] of values.entries()) {
      sums[at] += value / 4000;
      if (value === 0) dropped++;
    }
  }
  expect(dropped / 4000 / 128).toBeCloseTo(0.3, 2);
  for (const mean of sums) expect(mean).toBeCloseTo(1, 1);
});

test('100,000 nodes, as copies of one graph, give the answer of that graph', () => {
  const one = randomGraph(noise, 10, 25);
  const edges = Array.from({ length: 250_000 }, (_, edge) =>
    [one.edgeSources, one.edgeTargets].map((ends) => ends[edge % 25] + Math.floor(edge / 25) * 10),
  );
  const many = graphOf(100_000, edges);
  for (let copy = 0; copy < 10_000; copy++) many.features.set(one.features, copy * 160);
  expect(probability(many)).toBeCloseTo(probability(one), 3);
  const [small, large] = [one, many].map((graph) => {
    learn([{ graph, inefficient: true, weight: 1 }], 0);
    return model.parameters.gradients.slice();
  });
  expect(Math.hypot(...large.map((value, at) => value - small[at])) / Math.hypot(...small)).toBeLessThan(0.01);
});

test('refuses an edge to a missing node', () => {
  expect(() => probability(graphOf(2, [[0, 2]]))).toThrow('An edge names a node');
  expect(() => probability(graphOf(2, [[-1, 0]]))).toThrow('An edge names a node');
});

test('a path through nodes that drive the output beats one with more attention', () => {
  const graph = graphOf(6, [
    [0, 1],
    [1, 2],
    [3, 4],
    [4, 5],
  ]);
  const paths = heaviestPaths(graph, Float32Array.of(0.5, 0.5, 1, 1), Float32Array.of(2, 2, 3, 0, -4, 1), () => true);
  expect(paths).toEqual([
    { weight: 9 / 32, nodes: [0, 1, 2] },
    { weight: 1 / 16, nodes: [4, 5] },
  ]);
});

test('paths follow edges, repeat no node and come heaviest first', () => {
  const property = fc.property(smallGraphs, (graph) => {
    const paths = model.inspect(graph, (seen) =>
      heaviestPaths(graph, seen.edgeAttention(), seen.nodeDrives(), (node) => node % 2 === 0),
    );
    const edges = [...graph.edgeSources].map((source, edge) => `${source} ${graph.edgeTargets[edge]}`);
    expect(paths.length).toBeLessThanOrEqual(3);
    for (const [index, { nodes, weight }] of paths.entries()) {
      expect(nodes.at(-1) % 2).toBe(0);
      expect(new Set(nodes).size).toBe(nodes.length);
      expect(weight).toBeLessThanOrEqual(paths[index - 1]?.weight ?? 1);
      for (let at = 1; at < nodes.length; at++) expect(edges).toContain(`${nodes[at - 1]} ${nodes[at]}`);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
