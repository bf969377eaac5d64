/** Each column's mean and standard deviation over the training part. */
export interface Scaler {
  /** Counts go through log1p first, and their scores are clipped. The paper's columns are taken as they are. */
  isOfCounts: boolean;
  means: number[];
  deviations: number[];
}

/** A count unlike any in training must not decide the score alone. */
const LARGEST_SCORE = 5;

export function fitScaler(rows: readonly Float32Array[], width: number, isOfCounts = true): Scaler {
  const read = isOfCounts ? Math.log1p : Number;
  const columns = Array.from({ length: width }, (_, column) => rows.map((row) => read(row[column] ?? 0)));
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
  const means = columns.map(mean);
  const deviations = columns.map((values, column) =>
    Math.sqrt(mean(values.map((value) => (value - (means[column] ?? 0)) ** 2))),
  );
  return {
    isOfCounts,
    means: means.map(Math.fround),
    deviations: deviations.map((value) => (value < 1e-6 ? 0 : Math.fround(value))),
  };
}

/** Writes the Z-scores of `values` into `target` from `start`. A column that never varied gives 0. */
export function writeScores(target: Float32Array, start: number, values: Float32Array, scaler: Scaler): void {
  const { isOfCounts, means, deviations } = scaler;
  const largest = isOfCounts ? LARGEST_SCORE : Number.POSITIVE_INFINITY;
  for (let column = 0; column < values.length; column++) {
    const deviation = deviations[column];
    const value = values[column] ?? 0;
    const score = deviation ? ((isOfCounts ? Math.log1p(value) : value) - (means[column] ?? 0)) / deviation : 0;
    target[start + column] = Math.max(-largest, Math.min(largest, score));
  }
}
