import { describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { maskedCrossEntropy } from '../../src/models/gdsan/loss.ts';
import { GdSan } from '../../src/models/gdsan/network.ts';

const SHAPE = { statics: 7, stepWidth: 5, outputs: 3 };

function setUp(lengths) {
  const random = new Random(3);
  const network = new GdSan(SHAPE);
  network.parameters.initialize(random);
  const noise = (length, size = 2) => Float32Array.from({ length }, () => (random.next() - 0.5) * size);
  // Biases start at zero, where a mistake in their use would not show.
  const jitter = noise(network.parameters.values.length, 0.2);
  network.parameters.assign(network.parameters.values.map((value, at) => value + jitter[at]));
  const batch = lengths.map((length) => ({
    statics: noise(SHAPE.statics),
    steps: length > 0 ? noise(length * SHAPE.stepWidth, 6) : undefined,
  }));
  return { network, batch, noise };
}

const logits = (network, batch, seed) => network.arena.scope(() => [...network.forward(batch, seed).output]);

/** The architecture in plain double precision. With `dropout` factors it is a training pass. */
function reference(network, batch, dropout) {
  const values = Object.fromEntries(network.parameters.list.map((parameter) => [parameter.name, parameter]));
  const times = (row, { values, columns }) =>
    Array.from({ length: columns }, (_, to) => row.reduce((sum, x, from) => sum + x * values[from * columns + to], 0));
  const plus = (left, right) => left.map((x, at) => x + right[at]);
  const linear = (name, row) => plus(times([...row], values[`${name}.weight`]), values[`${name}.bias`].values);
  const sigmoid = (x) => 1 / (1 + Math.exp(-x));
  const relu = (row) => row.map((x) => Math.max(0, x));
  const lstm = (name, rows) => {
    let state = Array(32).fill(0);
    let cell = state;
    return rows.map((row) => {
      const gates = plus(linear(name, row), times(state, values[`${name}.recurrent`]));
      cell = cell.map((old, at) => sigmoid(gates[32 + at]) * old + sigmoid(gates[at]) * Math.tanh(gates[64 + at]));
      state = cell.map((x, at) => sigmoid(gates[96 + at]) * Math.tanh(x));
      return state;
    });
  };
  const sequence = (steps) => {
    const rows = Array.from({ length: steps.length / 5 }, (_, at) => steps.subarray(at * 5, at * 5 + 5));
    const backward = lstm('lstm.backward', rows.toReversed()).toReversed();
    const states = lstm('lstm.forward', rows).map((state, at) => [...state, ...backward[at]]);
    const projected = states.map((state) => linear('attention.projection', state));
    const attended = projected.map((own, step) => {
      const mixed = Array.from({ length: 64 }, (_, column) => {
        const head = column & ~7;
        const score = (other) => own.slice(head, head + 8).reduce((sum, x, at) => sum + x * other[64 + head + at], 0);
        const weights = projected.map((other) => Math.exp(score(other) / Math.sqrt(8)));
        const total = weights.reduce((sum, weight) => sum + weight);
        return projected.reduce((sum, other, at) => sum + (weights[at] / total) * other[128 + column], 0);
      });
      return plus(linear('attention.merge', mixed), states[step]);
    });
    return attended.reduce((best, row) => best.map((x, at) => Math.max(x, row[at])));
  };
  const fused = batch.map(({ statics, steps }) => {
    const control = linear('gate.control', statics);
    const gated = relu(linear('gate.filter', statics)).map((x, at) => x * sigmoid(control[at]));
    return [...gated, ...(steps ? sequence(steps) : Array(64).fill(0))];
  });
  const mean = (of) => fused.reduce((sum, row) => sum + of(row), 0) / fused.length;
  return fused
    .map((row) =>
      row.map((x, at) => {
        const centre = dropout ? mean((other) => other[at]) : network.norm.moments[at];
        const variance = dropout ? mean((other) => (other[at] - centre) ** 2) : network.norm.moments[128 + at];
        return (
          ((x - centre) / Math.sqrt(variance + 1e-5)) * values['norm.scale'].values[at] +
          values['norm.shift'].values[at]
        );
      }),
    )
    .flatMap((row, index) => {
      const kept = dropout ? row.map((x, at) => x * dropout[index * 128 + at]) : row;
      return linear('output', relu(linear('fusion2', relu(linear('fusion1', kept)))));
    });
}

function dropoutFactors({ arena }, count, seed) {
  const factors = arena.floats(count).fill(1);
  arena.kernels.dropOut(factors.byteOffset, count, 0.4, seed);
  return [...factors];
}

describe('GD-SAN', () => {
  test('computes the architecture, in training and in inference', () => {
    const { network, batch } = setUp([1, 0, 6, 8, 13]);
    const expectClose = (actual, expected) => expect(actual).toEqual(expected.map((x) => expect.closeTo(x, 3)));
    expectClose(logits(network, batch, 5), reference(network, batch, dropoutFactors(network, 5 * 128, 5)));
    expectClose(logits(network, batch), reference(network, batch, undefined));
  });

  test('has the gradients that finite differences give', () => {
    const { network, batch, noise } = setUp([1, 0, 3, 6]);
    const targets = [
      [1, 0, undefined],
      [0, 1, 1],
      [undefined, 1, 0],
      [0, 0, 1],
    ];
    network.arena.scope(() => {
      const pass = network.forward(batch, 5);
      maskedCrossEntropy(pass.output, targets);
      pass.backward(pass.output);
    });
    // Differences of the double-precision reference can take steps too small to cross a ReLU's or a maximum's kink.
    const factors = dropoutFactors(network, 4 * 128, 5);
    const loss = () => maskedCrossEntropy(reference(network, batch, factors), targets);
    for (const parameter of network.parameters.list) {
      const { name, values, gradients } = parameter;
      const direction = noise(values.length);
      const lossAt = (step) => {
        parameter.values = Array.from(values, (value, at) => value + step * direction[at]);
        return loss();
      };
      const numeric = (lossAt(1e-7) - lossAt(-1e-7)) / 2e-7;
      parameter.values = values;
      const analytic = gradients.reduce((sum, gradient, at) => sum + gradient * direction[at], 0);
      expect(Math.abs(numeric), name).toBeGreaterThan(1e-3);
      expect(Math.abs(analytic / numeric - 1), name).toBeLessThan(2e-3);
    }
  });

  test('masks padding: neither other sequences nor stale memory change a result', () => {
    const { network, batch } = setUp([5, 64, 0]);
    const alone = batch.flatMap((input) => logits(network, [input]));
    network.arena.scope(() => network.arena.floats(500_000).fill(Number.NaN));
    expect(logits(network, batch)).toEqual(alone);
    network.arena.scope(() => network.arena.floats(500_000).fill(Number.NaN));
    network.arena.scope(() => network.forward(batch, 1).backward(network.arena.floats(9).fill(1)));
    expect(network.parameters.gradients.every(Number.isFinite)).toBe(true);
  });

  test('drops 40% of the fused values', () => {
    const factors = dropoutFactors(setUp([]).network, 20_000, 1);
    expect(factors.filter((factor) => factor === 0).length / 20_000).toBeCloseTo(0.4, 1);
  });
});

test('the loss ignores unknown targets and stays finite', () => {
  const values = Float32Array.of(0, 9, -1000, 1000);
  expect(
    maskedCrossEntropy(values, [
      [1, undefined],
      [1, 1],
    ]),
  ).toBeCloseTo((Math.LN2 + 1000) / 2);
  expect([...values]).toEqual([-0.25, 0, -0.5, 0]);
});
