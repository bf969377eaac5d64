import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { Cache } from '../../src/training/cache.ts';
import { fit } from '../../src/training/gasgat/fit.ts';
import { label, quartileCuts } from '../../src/training/gasgat/labels.ts';
import { measure } from '../../src/training/metrics.ts';
import { schedule } from '../../src/training/schedule.ts';
import { graphOf } from '../models/graphs.ts';

const folder = mkdtempSync(join(tmpdir(), 'gasgat-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('labels are the outer quarters, or the nearest that ties allow', () => {
  expect(quartileCuts([8, 1, 2, 3, 4, 5, 6, 7])).toEqual({ efficientUpTo: 2, inefficientFrom: 7 });
  expect(quartileCuts([0, 0, 0, 0, 0, 0, 0, 9])).toEqual({ efficientUpTo: 0, inefficientFrom: 9 });
  expect(quartileCuts([0, 1, 1, 1, 1, 1, 2, 3])).toEqual({ efficientUpTo: 0, inefficientFrom: 2 });
  expect(() => quartileCuts([3, 3, 3])).toThrow('different gas scores');
  expect(() => quartileCuts([])).toThrow('different gas scores');
});

test('any scores that differ give both classes, with no overlap', () => {
  const differing = fc.array(fc.nat(4)).filter((scores) => new Set(scores).size > 1);
  const property = fc.property(differing, (scores) => {
    const cuts = quartileCuts(scores);
    const labelled = label(
      scores.map((score) => ({ score })),
      cuts,
    );
    expect(cuts.efficientUpTo).toBeLessThan(cuts.inefficientFrom);
    expect(new Set(labelled.map(({ inefficient }) => inefficient)).size).toBe(2);
  });
  fc.assert(property, { seed: 1 });
});

test('the rate halves after 11 epochs without gain, and training stops after 20', () => {
  const flat = (epochs) => schedule([0.5, 0.9, ...Array(epochs).fill(0.9)]);
  expect(flat(10)).toEqual({ bestEpoch: 2, rateFactor: 1, isOver: false });
  expect(flat(11)).toEqual({ bestEpoch: 2, rateFactor: 0.5, isOver: false });
  expect(flat(19).isOver).toBe(false);
  expect(flat(20).isOver).toBe(true);
  expect(schedule([0.9, ...Array(11).fill(0.1), 1, 0.1])).toEqual({ bestEpoch: 13, rateFactor: 0.5, isOver: false });
});

describe('fitting', () => {
  // Every graph has the same nodes. Only whether the first reaches the last, two edges away, tells the classes apart.
  const random = new Random(1);
  const part = (count) =>
    Array.from({ length: count }, (_, index) => {
      const inefficient = index % 3 === 0;
      const graph = graphOf(
        4,
        [
          [0, 1],
          [inefficient ? 1 : 2, 3],
        ],
        () => random.next() * 0.1,
      );
      for (const [node, type] of [1, 0, 0, 3].entries()) graph.features[node * 16 + type] = 1;
      return { graph, inefficient };
    });
  const split = { train: part(163), validation: part(30), test: part(30) };
  const run = async (name, options) => {
    const lines = [];
    const log = (line) => lines.push(line);
    const checkpoints = new Cache(join(folder, name), { name: 'checkpoint', version: 1 }, options?.key ?? 'key', log);
    const { model, ...rest } = await fit(split, { seed: 1, epochs: 8, threads: 1, checkpoints, log, ...options });
    return { lines, result: { ...rest, values: Buffer.from(model.parameters.values.slice().buffer).toString('hex') } };
  };
  const whole = run('whole');

  test('learns a pattern that spans two edges', async () => {
    const { test, history, validation, bestEpoch } = (await whole).result;
    expect(measure(test).accuracy).toBe(1);
    expect(measure(validation).macroF1).toBe(history[bestEpoch - 1].validationF1);
  });

  test('gives the same bits on any number of threads, and others from another seed', async () => {
    expect((await run('threads', { threads: 3 })).result).toEqual((await whole).result);
    expect((await run('seed', { seed: 2 })).result.values).not.toBe((await whole).result.values);
  });

  test('resumes to the same bits', async () => {
    await run('resumed', { epochs: 1 });
    const { lines, result } = await run('resumed');
    expect(lines[0]).toBe('Resuming after epoch 1.');
    expect(result).toEqual((await whole).result);
  });

  test('starts afresh from a checkpoint that is damaged, of other data or too far on', async () => {
    const first = await run('afresh', { epochs: 2 });
    expect((await run('afresh', { epochs: 1 })).result.history).toHaveLength(1);
    expect((await run('afresh', { epochs: 2, key: 'other' })).lines[0]).toContain('Epoch 1');
    writeFileSync(join(folder, 'afresh', 'checkpoint'), 'cut short');
    const { lines, result } = await run('afresh', { epochs: 2 });
    expect(lines[0]).toContain('is damaged');
    expect(result).toEqual(first.result);
  });
});
