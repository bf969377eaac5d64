import { quantile } from 'simple-statistics';
import { Random } from '../../../core/random.ts';
import { RISK_THRESHOLD } from '../../../core/result.ts';
import { areaUnderCurve, levels, measureClasses, type Prediction } from '../../metrics.ts';
import { figure } from '../../tables.ts';

const BINS = 10;
const RESAMPLES = 400;

/** For the positive class, which a score above the threshold predicts. */
export function atThreshold(predictions: readonly Prediction[]) {
  const answers = predictions.map(({ positive, score }) => ({
    actual: +positive,
    predicted: +(score > RISK_THRESHOLD),
  }));
  const { accuracy, classes, confusion } = measureClasses(answers, 2);
  const { precision = 0, recall = 0, f1 = 0 } = classes[1] ?? {};
  return { accuracy, precision, recall, f1, confusion };
}

/** For each tenth of the scale that has scores: their mean, their share of positives and their number. */
export function reliability(predictions: readonly Prediction[]): { score: number; share: number; count: number }[] {
  const bins = Array.from({ length: BINS }, () => ({ score: 0, share: 0, count: 0 }));
  for (const { positive, score } of predictions) {
    const bin = bins[Math.min(BINS - 1, Math.floor(score * BINS))] as (typeof bins)[number];
    bin.score += score;
    bin.share += Number(positive);
    bin.count++;
  }
  return bins.flatMap(({ score, share, count }) =>
    count ? { score: score / count, share: share / count, count } : [],
  );
}

/** The expected calibration error. */
export function calibrationError(predictions: readonly Prediction[]): number {
  return (
    reliability(predictions).reduce((sum, { score, share, count }) => sum + count * Math.abs(score - share), 0) /
    predictions.length
  );
}

export function rocPoints(predictions: readonly Prediction[]): [number, number][] {
  const positives = predictions.filter(({ positive }) => positive).length;
  const points: [number, number][] = [[0, 0]];
  for (const level of levels(predictions).reverse()) {
    const [x = 0, y = 0] = points.at(-1) ?? [];
    points.push([x + level.negatives / (predictions.length - positives), y + level.positives / positives]);
  }
  // A picture needs no more than a point for each half percent.
  const cell = ([x, y]: [number, number]) => Math.floor(200 * x) + Math.floor(200 * y);
  return points
    .filter((point, at) => cell(point) !== cell(points[at - 1] ?? [-1, -1]))
    .map(([x, y]) => [Math.min(1, x), Math.min(1, y)]);
}

/** The AUC over the pairs of a positive and a negative that share a group, so that telling groups apart earns nothing. */
export function areaWithin(predictions: readonly (Prediction & { group: unknown })[]): number {
  let [wins, pairs] = [0, 0];
  for (const group of new Set(predictions.map((prediction) => prediction.group))) {
    const members = predictions.filter((prediction) => prediction.group === group);
    const positives = members.filter(({ positive }) => positive).length;
    const count = positives * (members.length - positives);
    if (count > 0) wins += count * areaUnderCurve(members);
    pairs += count;
  }
  return wins / pairs;
}

/** A statistic with its 95% interval, from resampling whole families, such as `0.912 (0.890 to 0.931)`. */
export function withInterval<Item extends { family: string }>(
  items: readonly Item[],
  statistic: (sample: readonly Item[]) => number,
): string {
  const byFamily = new Map<string, Item[]>();
  for (const item of items) if (!byFamily.get(item.family)?.push(item)) byFamily.set(item.family, [item]);
  const families = [...byFamily.values()];
  const random = new Random(1);
  const resample = () => families.flatMap(() => families[random.below(families.length)] ?? []);
  const values = Array.from({ length: RESAMPLES }, () => statistic(resample())).filter(Number.isFinite);
  if (values.length === 0) return '-';
  return `${figure(statistic(items))} (${figure(quantile(values, 0.025))} to ${figure(quantile(values, 0.975))})`;
}
