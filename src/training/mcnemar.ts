import { gammaln } from 'simple-statistics';

export interface McNemar {
  /** Items that only that model gets right. */
  onlyFirst: number;
  onlySecond: number;
  /** With Edwards' continuity correction. */
  chiSquared: number;
  /** Exact and two-sided. */
  pValue: number;
}

/** Whether two models err equally often, from whether each was right on the same items. */
export function mcNemar(first: readonly boolean[], second: readonly boolean[]): McNemar {
  const onlyFirst = first.filter((right, item) => right && !second[item]).length;
  const onlySecond = second.filter((right, item) => right && !first[item]).length;
  const count = onlyFirst + onlySecond;
  let tail = 0;
  for (let wins = 0; wins <= Math.min(onlyFirst, onlySecond); wins++) {
    tail += Math.exp(gammaln(count + 1) - gammaln(wins + 1) - gammaln(count - wins + 1) - count * Math.LN2);
  }
  const chiSquared = count === 0 ? 0 : Math.max(Math.abs(onlyFirst - onlySecond) - 1, 0) ** 2 / count;
  return { onlyFirst, onlySecond, chiSquared, pValue: Math.min(1, 2 * tail) };
}
