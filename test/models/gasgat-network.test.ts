import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { ENTRY_FEATURES } from '../../src/graph/entry-features.ts';
import { PAPER } from '../../src/models/gasgat/architecture.ts';
import { GasGat } from '../../src/models/gasgat/network.ts';
import { Arena } from '../../src/nn/arena.ts';
import { judge } from '../../src/training/gasgat/objectives.ts';
import { reference } from './gasgat-reference.ts';
import { graphOf, randomGraph } from './graphs.ts';

const noise = new Random(1);
const noisy = (length) => Float32Array.from({ length }, () => noise.next());

function modelOf(changes) {
  const model = new GasGat({ ...PAPER, ...changes });
  model.parameters.initialize(noise);
  // Biases of 0 and gains of 1 would hide mistakes.
  model.parameters.assign(model.parameters.values.map((value) => value + (noise.next() - 0.5) * 0.05));
  return model;
}

function learn(model, examples, dropout) {
  model.parameters.clearGradients();
  return model.learn(
    examples.map(({ graph, target, weight }) => ({
      graph,
      training: { dropout, random: new Random(5) },
      judge: (outputs) => judge(target, weight, graph, outputs),
    })),
  );
}

/** Checks the slope along a direction within each parameter. */
function expectGradients(model, examples, dropout, lossAt, step, tolerance) {
  const { values, list } = model.parameters;
  const start = Float64Array.from(values);
  learn(model, examples, dropout);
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
Object.assign(varied, {
  features: varied.features.map((value) => (value - 0.5) * 6),
  edgeTargets: varied.edgeTargets.map((target, edge) =>
    target === varied.edgeSources[edge] ? (target + 1) % 12 : target,
  ),
  entryNodes: Int32Array.of(7, 2),
  entryFeatures: noisy(2 * ENTRY_FEATURES),
  context: noisy(5),
});
const classes = [
  { graph: varied, target: { label: 1 }, weight: 2 },
  { graph: randomGraph(noise, 1, 0), target: { label: 0 }, weight: 0.5 },
  { graph: randomGraph(noise, 0, 0), target: { label: 0 }, weight: 1 },
];
const gas = {
  graph: varied,
  target: { entries: [9000, Number.NaN, 0.1, 40, 700, 0], recoverable: Number.NaN },
  weight: 1,
};
const improved = { width: 32, features: 13, reverseEdges: true, edgeTypes: true };
const model = modelOf({});
const margin = (graph) => model.predict(graph).graph.reduce((first, second) => second - first);

describe.each([
  ["the paper's network", {}, classes],
  ['GCN', { layer: 'gcn', width: 32, outputs: 3 }, classes],
  ['GraphSAGE', { layer: 'sage', width: 32 }, classes],
  ['GIN', { layer: 'gin', width: 32, outputs: 1 }, [{ graph: varied, target: { value: 2 }, weight: 1 }]],
  ['GATv2 with context', { ...improved, layer: 'gatv2', width: 64, context: 5 }, classes.slice(0, 1)],
  [
    'both heads',
    { ...improved, outputs: 1, entryOutputs: 3 },
    [gas, { graph: graphOf(3, [[0, 1]], () => noise.next()), target: { value: 1 }, weight: 1 }],
  ],
])('%s', (_, changes, examples) => {
  const variant = modelOf(changes);
  const close = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

  test('gives the outputs and weights of the equations', () => {
    const expected = reference(variant, varied);
    const { graph, entries } = variant.predict(varied);
    expect([...graph, ...entries]).toEqual(close([...expected.graph, ...expected.entries]));
    expect([...variant.edgeAttention(varied)]).toEqual(close(expected.attention));
  });

  test('gives their numerical gradients', () => {
    const lossAt = (values) =>
      examples.reduce(
        (sum, { graph, target, weight }) => sum + judge(target, weight, graph, reference(variant, graph, values)).loss,
        0,
      );
    expectGradients(variant, examples, 0, lossAt, 1e-6, 1e-3);
  });
});

test('has the parameters of the paper', () => {
  expect(model.parameters.list.reduce((sum, { values }) => sum + values.length, 0)).toBe(94_530);
});

test('any small graph gives the output of the equations', () => {
  const property = fc.property(fc.integer(), fc.nat(9), fc.nat(20), (seed, nodes, edges) => {
    const graph = randomGraph(new Random(seed), nodes, nodes && edges);
    const [efficient, inefficient] = reference(model, graph).graph;
    expect(margin(graph)).toBeCloseTo(inefficient - efficient, 4);
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

test('gradients equal numerical ones under dropout', () => {
  const narrow = modelOf({ width: 32 });
  const lossAt = (values) => {
    narrow.parameters.assign(values);
    return learn(narrow, classes, 0.3);
  };
  // Single precision needs a long step, which crosses kinks of the maximum. A wrong mask would be off by a third.
  expectGradients(narrow, classes, 0.3, lossAt, 1e-3, 0.1);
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
  expect(margin(many)).toBeCloseTo(margin(one), 2);
  const [small, large] = [one, many].map((graph) => {
    learn(model, [{ graph, target: { label: 1 }, weight: 1 }], 0);
    return model.parameters.gradients.slice();
  });
  expect(Math.hypot(...large.map((value, at) => value - small[at])) / Math.hypot(...small)).toBeLessThan(0.01);
});

test('refuses an edge to a missing node', () => {
  expect(() => margin(graphOf(2, [[0, 2]]))).toThrow('An edge names a node');
  expect(() => margin(graphOf(2, [[-1, 0]]))).toThrow('An edge names a node');
});
