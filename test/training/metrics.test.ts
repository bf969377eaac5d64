import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areaUnderCurve, measure } from '../../src/training/metrics.ts';
import { splitByFamily } from '../../src/training/split.ts';

const predictions = fc.array(fc.record({ positive: fc.boolean(), score: fc.nat(5) }));

test('metrics of a worked example', () => {
  const metrics = measure([
    ...[0.9, 0.5, 0.2].map((score) => ({ positive: true, score })),
    ...[0.6, 0.1].map((score) => ({ positive: false, score })),
  ]);
  expect(metrics).toEqual({ accuracy: 0.6, macroF1: (2 / 3 + 1 / 2) / 2, precision: 2 / 3, recall: 2 / 3, auc: 4 / 6 });
});

test('AUC is the share of pairs in the right order', () => {
  const property = fc.property(predictions, (all) => {
    const pairs = all
      .filter((one) => one.positive)
      .flatMap((one) =>
        all.filter((other) => !other.positive).map((other) => (Math.sign(one.score - other.score) + 1) / 2),
      );
    expect(areaUnderCurve(all)).toBe(pairs.reduce((sum, win) => sum + win, 0) / pairs.length);
  });
  fc.assert(property, { seed: 1 });
});

test('a family stays in one part, and the parts have their shares', () => {
  const items = Array.from({ length: 9000 }, (_, index) => ({ family: index % 3000 }));
  const families = Object.values(splitByFamily(items, 42)).map((part) => new Set(part.map((item) => item.family)).size);
  expect(families[0] + families[1] + families[2]).toBe(3000);
  for (const [index, share] of [0.7, 0.15, 0.15].entries()) expect(families[index] / 3000).toBeCloseTo(share, 1);
  expect(splitByFamily(items, 43).test).not.toEqual(splitByFamily(items, 42).test);
});
