import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { PAPER } from '../../src/models/gasgat/architecture.ts';
import { Cache } from '../../src/training/cache.ts';
import { fit, PAPER_RECIPE } from '../../src/training/gasgat/fit.ts';
import { gradeOf, quartileCuts } from '../../src/training/gasgat/labels.ts';
import { schedule } from '../../src/training/schedule.ts';
import { graphOf } from '../models/graphs.ts';

const folder = mkdtempSync(join(tmpdir(), 'gasgat-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('labels are the outer quarters, or the nearest that ties allow', () => {
  expect(quartileCuts([8, 1, 2, 3, 4, 5, 6, 7])).toEqual({ efficientUpTo: 2, inefficientFrom: 7 });
  expect(quartileCuts([0, 0, 0, 0, 0, 0, 0, 9])).toEqual({ efficientUpTo: 0, inefficientFrom: 9 });
  expect(quartileCuts([0, 1, 1, 1, 1, 1, 2, 3])).toEqual({ efficientUpTo: 0, inefficientFrom: 2 });
  expect(() => quartileCuts([3, 3, 3])).toThrow('different scores');
  expect(() => quartileCuts([])).toThrow('different scores');
});

test('any scores that differ give both classes, with no overlap', () => {
  const differing = fc.array(fc.nat(4)).filter((scores) => new Set(scores).size > 1);
  const property = fc.property(differing, (scores) => {
    const cuts = quartileCuts(scores);
    expect(cuts.efficientUpTo).toBeLessThan(cuts.inefficientFrom);
    expect(scores.map((score) => gradeOf(score, cuts))).toEqual(expect.arrayContaining([0, 2]));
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
      return { graph, target: { label: Number(inefficient) }, weight: inefficient ? 2 : 1 };
    });
  const [train, validation, unseen] = [part(163), part(30), part(30)];
  const accuracy = (some, outputs) =>
    outputs.filter(({ graph }, at) => Number(graph[1] > graph[0]) === some[at].target.label).length / some.length;
  const run = async (name, { key = 'key', epochs = 8, ...options } = {}) => {
    const lines = [];
    const log = (line) => lines.push(line);
    const { model, ...rest } = await fit(train, {
      architecture: PAPER,
      recipe: { ...PAPER_RECIPE, epochs },
      validation: validation.map(({ graph }) => graph),
      validate: (outputs) => accuracy(validation, outputs),
      checkpoints: new Cache(folder, { name: 'checkpoint', version: 1 }, key, log),
      ...{ seed: 1, threads: 1, name, log, ...options },
    });
    const values = Buffer.from(model.parameters.values.slice().buffer).toString('hex');
    return { lines, model, result: { ...rest, values } };
  };
  const whole = run('whole');

  test('learns a pattern that spans two edges, and keeps the best epoch', async () => {
    const { model, result } = await whole;
    const score = (some) =>
      accuracy(
        some,
        some.map(({ graph }) => model.predict(graph)),
      );
    expect(score(unseen)).toBe(1);
    expect(score(validation)).toBe(result.history[result.bestEpoch - 1].validation);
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

  test('starts afresh from a checkpoint that is damaged or of other data', async () => {
    const first = await run('afresh', { epochs: 2 });
    expect((await run('afresh', { epochs: 2, key: 'other' })).lines[0]).toContain('Epoch 1');
    writeFileSync(join(folder, 'afresh'), 'cut short');
    const { lines, result } = await run('afresh', { epochs: 2 });
    expect(lines[0]).toContain('is damaged');
    expect(result).toEqual(first.result);
  });
});
