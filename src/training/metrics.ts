import { mean, rootMeanSquare, sampleRankCorrelation, sum, variance } from 'simple-statistics';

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
  const answers = predictions.map(({ positive, score }) => ({ actual: +positive, predicted: +(score >= threshold) }));
  const { accuracy, macroF1, classes } = measureClasses(answers, 2);
  const { precision = 0, recall = 0 } = classes[1] ?? {};
  return { accuracy, macroF1, precision, recall, auc: areaUnderCurve(predictions) };
}

/** Classes count from 0, or both are quantities. */
export interface Answer {
  actual: number;
  predicted: number;
}

export interface ClassMetrics {
  accuracy: number;
  macroPrecision: number;
  macroRecall: number;
  macroF1: number;
  /** Cohen's: agreement beyond chance. */
  kappa: number;
  classes: { precision: number; recall: number; f1: number }[];
  /** Counts, by actual and then by predicted class. */
  confusion: number[][];
}

export function measureClasses(answers: readonly Answer[], classCount: number): ClassMetrics {
  const labels = Array.from({ length: classCount }, (_, label) => label);
  const confusion = labels.map((actual) =>
    labels.map((predicted) => answers.filter((one) => one.actual === actual && one.predicted === predicted).length),
  );
  const counts = confusion.map((row, label) => ({
    hits: row[label] ?? 0,
    actual: sum(row),
    predicted: sum(confusion.map((other) => other[label] ?? 0)),
  }));
  const classes = counts.map(({ hits, actual, predicted }) => ({
    precision: share(hits, predicted),
    recall: share(hits, actual),
    f1: share(2 * hits, actual + predicted),
  }));
  const macro = (key: 'precision' | 'recall' | 'f1') => sum(classes.map((scores) => scores[key])) / classCount;
  const accuracy = share(sum(counts.map(({ hits }) => hits)), answers.length);
  const chance = share(sum(counts.map(({ actual, predicted }) => actual * predicted)), answers.length ** 2);
  return {
    accuracy,
    macroPrecision: macro('precision'),
    macroRecall: macro('recall'),
    macroF1: macro('f1'),
    kappa: share(accuracy - chance, 1 - chance),
    classes,
    confusion,
  };
}

export interface RegressionMetrics {
  meanAbsoluteError: number;
  rootMeanSquareError: number;
  rSquared: number;
  /** NaN if either side is constant. */
  spearman: number;
}

export function measureRegression(answers: readonly Answer[]): RegressionMetrics {
  const actuals = answers.map(({ actual }) => actual);
  const errors = answers.map(({ actual, predicted }) => Math.abs(actual - predicted));
  const rootMeanSquareError = rootMeanSquare(errors);
  return {
    meanAbsoluteError: mean(errors),
    rootMeanSquareError,
    rSquared: 1 - rootMeanSquareError ** 2 / variance(actuals),
    spearman:
      answers.length < 2
        ? Number.NaN
        : sampleRankCorrelation(
            actuals,
            answers.map(({ predicted }) => predicted),
          ),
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

/** The distinct scores, lowest first, each with its count of either class. */
export function levels(predictions: readonly Prediction[]): { score: number; positives: number; negatives: number }[] {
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
