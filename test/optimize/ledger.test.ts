import { expect, test } from 'vitest';
import { sharesOf } from '../../src/optimize/ledger.ts';

const ledger = (total, points, lumps) =>
  new Map([['f()', { kind: 'calls', total, points: new Map(points), lumps: new Map(lumps) }]]);
const rewrites = [{ regions: [{ start: 0, end: 10 }] }, { regions: [{ start: 10, end: 20 }] }];
const savings = (before, after) => [...sharesOf(before, after, rewrites).values()].map(({ saving }) => saving.calls);

test('a write that moves from one rewrite to another is credited to neither', () => {
  const before = ledger(
    20_600,
    [
      [1, 300],
      [11, 300],
    ],
    [[1, 20_000]],
  );
  expect(
    savings(
      before,
      ledger(
        20_450,
        [
          [1, 200],
          [11, 250],
        ],
        [[11, 20_000]],
      ),
    ),
  ).toEqual([100, 50]);
});

test('a cold read that goes is credited to the rewrite that held it, and the remainder is shared', () => {
  const before = ledger(
    2650,
    [
      [1, 300],
      [11, 300],
      [30, 50],
    ],
    [[1, 2000]],
  );
  expect(
    savings(
      before,
      ledger(
        480,
        [
          [1, 200],
          [11, 250],
          [30, 30],
        ],
        [],
      ),
    ),
  ).toEqual([2110, 60]);
});
