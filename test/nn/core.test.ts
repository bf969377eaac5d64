import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { Adam } from '../../src/nn/adam.ts';
import { Arena } from '../../src/nn/arena.ts';
import { readArrayFile } from '../../src/nn/array-file.ts';
import { gemm } from '../../src/nn/gemm.ts';
import { Linear } from '../../src/nn/linear.ts';
import { ParameterSet } from '../../src/nn/parameters.ts';
import { assignWeights, saveWeights } from '../../src/nn/weights.ts';

function loadWeights(model, parameters, path) {
  const { metadata, arrays } = readArrayFile(path, model);
  assignWeights(path, model, parameters, arrays);
  return metadata;
}

function linear(inputs, outputs) {
  const parameters = new ParameterSet(new Arena());
  const layer = new Linear(parameters, 'layer', inputs, outputs);
  parameters.allocate();
  return { parameters, layer, arena: parameters.arena };
}

test('arrays stay valid when the arena grows, and a scope frees its own', () => {
  const arena = new Arena();
  const early = arena.copy([1, 2, 3]);
  const address = arena.scope(() => arena.zeros(5_000_000).byteOffset);
  const late = arena.copy([10, 10, 10]);
  arena.kernels.addScaled(early.byteOffset, late.byteOffset, 2, 3);
  expect([...early]).toEqual([21, 22, 23]);
  expect(late.byteOffset).toBe(address);
  expect(() => arena.floats(2 ** 30)).toThrow('4 GiB');
});

test('gemm equals the plain product for any sizes, strides and transposes, and writes nowhere else', () => {
  const arena = new Arena();
  const size = fc.oneof(
    { arbitrary: fc.nat(19), weight: 5 },
    { arbitrary: fc.integer({ min: 250, max: 270 }), weight: 1 },
  );
  const flag = fc.boolean();
  const products = fc.record({
    rows: fc.nat(13),
    depth: size,
    columns: size,
    transposeLeft: flag,
    transposeRight: flag,
    accumulate: flag,
  });
  const random = new Random(1);
  const filled = (count) => arena.copy(Array.from({ length: count }, () => random.below(9) - 4));
  const property = fc.property(products, fc.nat(3), (product, gap) =>
    arena.scope(() => {
      const { rows, depth, columns, transposeLeft, transposeRight, accumulate } = product;
      const leftStride = (transposeLeft ? rows : depth) + gap;
      const rightStride = (transposeRight ? depth : columns) + gap;
      const outputStride = columns + gap;
      const left = filled(leftStride * (transposeLeft ? depth : rows));
      const right = filled(rightStride * (transposeRight ? columns : depth));
      const output = filled(outputStride * rows + 8);
      const expected = [...output];
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < columns; column++) {
          let sum = accumulate ? output[row * outputStride + column] : 0;
          for (let level = 0; level < depth; level++) {
            sum +=
              left[transposeLeft ? level * leftStride + row : row * leftStride + level] *
              right[transposeRight ? column * rightStride + level : level * rightStride + column];
          }
          expected[row * outputStride + column] = sum;
        }
      }
      gemm(arena, output, left, right, { ...product, leftStride, rightStride, outputStride });
      return expected.every((value, at) => value === output[at]);
    }),
  );
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a linear layer gives its output and gradients, and follows a change of weights', () => {
  const { parameters, layer, arena } = linear(2, 3);
  const input = arena.copy([1, 2]);
  expect([...layer.forward(input, 1)]).toEqual([0, 0, 0]);
  parameters.assign(Float32Array.of(1, 2, 3, 4, 5, 6, 0, 0, 10, 20, 30));
  expect([...layer.forward(input, 1)]).toEqual([19, 32, 45]);
  const gradient = arena.copy([1, 0, -1]);
  layer.accumulate(input, gradient, 1);
  expect([...layer.weight.gradients]).toEqual([1, 0, -1, 2, 0, -2]);
  expect([...layer.bias.gradients]).toEqual([1, 0, -1]);
  expect([...layer.inputGradient(gradient, 1)]).toEqual([-2, -2]);
});

test('Adam follows its definition, with clipping and weight decay', () => {
  const { parameters, layer } = linear(1, 1);
  const adam = new Adam(parameters, { learningRate: 0.1, weightDecay: 0.2, maximumNorm: 1 });
  layer.weight.values[0] = 2;
  let [value, mean, variance] = [2, 0, 0];
  for (const [index, raw] of [5, -0.3, 0.7, -9].entries()) {
    layer.weight.gradients[0] += raw;
    adam.step();
    const gradient = Math.max(-1, Math.min(1, raw)) + 0.2 * value;
    mean = 0.9 * mean + 0.1 * gradient;
    variance = 0.999 * variance + 0.001 * gradient ** 2;
    value -= (0.1 * mean) / (1 - 0.9 ** (index + 1)) / Math.sqrt(variance / (1 - 0.999 ** (index + 1)));
    expect(layer.weight.values[0]).toBeCloseTo(value, 5);
  }
  layer.weight.gradients[0] = Number.NaN;
  expect(() => adam.step()).toThrow('diverged');
});

describe('weight files', () => {
  const folder = mkdtempSync(join(tmpdir(), 'weights-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const model = { name: 'tiny', version: 1 };
  const path = join(folder, 'tiny.weights');
  const saved = linear(3, 5).parameters;
  saved.initialize(new Random(7));
  saveWeights(folder, model, saved, { command: 'train', seed: 7, data: {}, training: {}, scores: {} }, { cut: 0.5 });

  test('give back what was saved', () => {
    const { parameters } = linear(3, 5);
    expect(loadWeights(model, parameters, path)).toEqual({ cut: 0.5 });
    expect([...parameters.values]).toEqual([...saved.values]);
    expect(JSON.parse(readFileSync(join(folder, 'tiny.json'), 'utf8'))).toMatchObject({ model, seed: 7 });
  });

  test('refuse another version or shape', () => {
    expect(() => loadWeights({ ...model, version: 2 }, saved, path)).toThrow('not tiny of version 2');
    expect(() => loadWeights(model, linear(4, 5).parameters, path)).toThrow('20 values for layer.weight');
  });

  test('refuse any changed byte and any truncation', () => {
    const bytes = readFileSync(path);
    const damaged = join(folder, 'damaged.weights');
    for (let at = 0; at < bytes.length; at++) {
      for (const content of [bytes.subarray(0, at), bytes.with(at, bytes[at] ^ 1)]) {
        writeFileSync(damaged, content);
        expect(() => loadWeights(model, saved, damaged)).toThrow('damaged.weights is damaged');
      }
    }
  });
});
