import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { predictForest } from '../../src/nn/forest.ts';
import { lineChart } from '../../src/training/charts.ts';
import { mcNemar } from '../../src/training/mcnemar.ts';
import { measure, measureClasses, measureRegression } from '../../src/training/metrics.ts';
import { familyFolds } from '../../src/training/split.ts';
import { percent, table } from '../../src/training/tables.ts';
import { fitForest } from '../../src/training/trees.ts';

const repeat = <Item>(count: number, item: Item) => new Array<Item>(count).fill(item);

function rows(seed: number, count: number, rule: (features: number[], random: Random) => number) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const features = [random.next(), random.below(4), 7, random.next()];
    return { features, target: rule(features, random) };
  });
}

test('trees learn an interaction, as classes and as a quantity', () => {
  const exclusive = ([first, second]: number[]) => Number(first > 0.5 !== second > 1);
  const classifier = fitForest(rows(1, 600, exclusive), { loss: 'logistic', seed: 1, trees: 60 });
  const predictions = rows(2, 300, exclusive).map(({ features, target }) => ({
    positive: target === 1,
    score: predictForest(classifier, features),
  }));
  expect(measure(predictions, 0).accuracy).toBeGreaterThan(0.96);

  const product = ([first, second]: number[]) => 100 + first * second;
  const regressor = fitForest(rows(1, 600, product), { loss: 'squared', seed: 1, trees: 120 });
  const answers = rows(2, 300, product).map(({ features, target }) => ({
    actual: target,
    predicted: predictForest(regressor, features),
  }));
  expect(measureRegression(answers).rSquared).toBeGreaterThan(0.98);
});

test('no growth of a rising feature lowers the answer, even where the labels fall', () => {
  const hump = ([first, second]: number[]) => Number(first > 0.3 && (first < 0.7 || second > 1));
  const answers = (options) => {
    const forest = fitForest(rows(1, 600, hump), { loss: 'logistic', seed: 1, trees: 60, ...options });
    return [0.1, 0.3, 0.5, 0.7, 0.9].map((first) => predictForest(forest, [first, 0, 7, 0.5]));
  };
  const isRising = (values) => values.every((value, at) => at === 0 || value >= values[at - 1]);
  expect([{}, { rising: new Set([0]) }].map(answers).map(isRising)).toEqual([false, true]);
});

test('trees with a head start see only the rising features', () => {
  const copy = ([, second]: number[]) => Number(second > 1);
  const options = { loss: 'logistic', seed: 1, trees: 10, rising: new Set([0]) } as const;
  const usesSecond = (headStart) => fitForest(rows(1, 300, copy), { ...options, headStart }).features.includes(1);
  expect([5, 10].map(usesSecond)).toEqual([true, false]);
});

test('a validation part stops trees from learning noise', () => {
  const noise = (_: number[], random: Random) => random.below(2);
  const forest = fitForest(rows(1, 300, noise), { loss: 'logistic', seed: 1, validation: rows(2, 300, noise) });
  expect(forest.roots.length).toBeLessThan(20);
});

test('folds test each item once and keep families whole', () => {
  const items = fc.array(fc.record({ family: fc.nat(30), label: fc.boolean() }), { size: 'medium' });
  const property = fc.property(items, (all) => {
    const folds = familyFolds(all, { folds: 5, seed: 42, stratumOf: ({ label }) => label });
    expect(new Set(folds.flatMap((fold) => fold.test)).size).toBe(all.length);
    for (const fold of folds) {
      expect(Object.values(fold).flat()).toHaveLength(all.length);
      const families = Object.values(fold).flatMap((part) => [...new Set(part.map(({ family }) => family))]);
      expect(new Set(families).size).toBe(families.length);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('each part of a fold has its share of a rare class', () => {
  const items = Array.from({ length: 1000 }, (_, family) => ({ family, rare: family < 50 }));
  for (const fold of familyFolds(items, { folds: 5, seed: 42, stratumOf: ({ rare }) => rare })) {
    expect(Object.values(fold).map((part) => part.filter(({ rare }) => rare).length)).toEqual([35, 5, 10]);
  }
});

test('kappa, Spearman with ties and McNemar on worked examples', () => {
  const cell = (count: number, actual: number, predicted: number) => repeat(count, { actual, predicted });
  const answers = [...cell(20, 1, 1), ...cell(5, 1, 0), ...cell(10, 0, 1), ...cell(15, 0, 0)];
  expect(measureClasses(answers, 2).kappa).toBeCloseTo(0.4);
  // On two values, Spearman's coefficient is the phi coefficient.
  expect(measureRegression(answers).spearman).toBeCloseTo((20 * 15 - 5 * 10) / Math.sqrt(25 * 25 * 30 * 20));
  const result = mcNemar([...repeat(9, true), false, true], [...repeat(9, false), true, true]);
  expect(result).toMatchObject({ onlyFirst: 9, onlySecond: 1, chiSquared: 4.9 });
  expect(result.pValue).toBeCloseTo(22 / 1024, 6);
});

test('names stay text in tables and pictures', () => {
  expect(table(['Model', 'F1'], [['a|<b>', percent([0.9, 1])]])).toContain('| a\\|\\<b> | 95.00 ± 7.07 |');
  const svg = lineChart({
    title: '<b>',
    xLabel: 'Epoch',
    yLabel: 'Loss',
    lines: [
      {
        name: 'one',
        points: [
          [1, 2],
          [2, 1],
        ],
      },
    ],
  });
  expect(svg).toMatch(/^<svg.*&lt;b&gt;/s);
});
