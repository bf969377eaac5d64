export interface Prediction {
  /** The true class. */
  positive: boolean;
  score: number;
}

export interface Metrics {
  accuracy: number;
  /** The mean F1 of the two classes. */
  macroF1: number;
  /** Of the positive class, as is `recall`. */
  precision: number;
  recall: number;
  /** NaN unless both classes occur. */
  auc: number;
}

/** A score of at least `threshold` predicts the positive class. */
export function measure(predictions: readonly Prediction[], threshold = 0.5): Metrics {
  const count = (actual: boolean, predicted: boolean) =>
    predictions.filter(({ positive, score }) => positive === actual && score >= threshold === predicted).length;
  const truePositives = count(true, true);
  const trueNegatives = count(false, false);
  const falsePositives = count(false, true);
  const falseNegatives = count(true, false);
  const f1 = (hits: number) => share(2 * hits, 2 * hits + falsePositives + falseNegatives);
  return {
    accuracy: share(truePositives + trueNegatives, predictions.length),
    macroF1: (f1(truePositives) + f1(trueNegatives)) / 2,
    precision: share(truePositives, truePositives + falsePositives),
    recall: share(truePositives, truePositives + falseNegatives),
    auc: areaUnderCurve(predictions),
  };
}

/** The chance that a positive outscores a negative; a tie counts half. */
export function areaUnderCurve(predictions: readonly Prediction[]): number {
  let positives = 0;
  let negatives = 0;
  let wins = 0;
  for (const level of levels(predictions)) {
    wins += level.positives * (negatives + level.negatives / 2);
    positives += level.positives;
    negatives += level.negatives;
  }
  return wins / (positives * negatives);
}

/** The lowest threshold with the best accuracy. Fit it on other data than you report. */
export function bestThreshold(predictions: readonly Prediction[]): number {
  let best = { threshold: Number.POSITIVE_INFINITY, gain: Number.NEGATIVE_INFINITY };
  let gain = 0;
  for (const level of levels(predictions)) {
    if (gain > best.gain) best = { threshold: level.score, gain };
    gain += level.negatives - level.positives;
  }
  return gain > best.gain ? Number.POSITIVE_INFINITY : best.threshold;
}

/** The distinct scores, lowest first, each with its count of either class. */
function levels(predictions: readonly Prediction[]): { score: number; positives: number; negatives: number }[] {
  const byScore = new Map<number, { score: number; positives: number; negatives: number }>();
  for (const { score, positive } of predictions) {
    const level = byScore.get(score) ?? { score, positives: 0, negatives: 0 };
    level[positive ? 'positives' : 'negatives']++;
    byScore.set(score, level);
  }
  return [...byScore.values()].sort((left, right) => left.score - right.score);
}

function share(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}
