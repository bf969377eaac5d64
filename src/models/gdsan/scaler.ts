/** Each column's mean and standard deviation after log1p, over the training part. */
export interface Scaler {
  means: number[];
  deviations: number[];
}

/** A count unlike any in training must not decide the score alone. */
const LARGEST_SCORE = 5;

export function fitScaler(rows: readonly Float32Array[], width: number): Scaler {
  const columns = Array.from({ length: width }, (_, column) => rows.map((row) => Math.log1p(row[column] ?? 0)));
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
  const means = columns.map(mean);
  const deviations = columns.map((values, column) =>
    Math.sqrt(mean(values.map((value) => (value - (means[column] ?? 0)) ** 2))),
  );
  return {
    means: means.map(Math.fround),
    deviations: deviations.map((value) => (value < 1e-6 ? 0 : Math.fround(value))),
  };
}

/** Writes the Z-scores of log1p(`counts`) into `target` from `start`. A column that never varied gives 0. */
export function writeScores(target: Float32Array, start: number, counts: Float32Array, scaler: Scaler): void {
  for (let column = 0; column < counts.length; column++) {
    const deviation = scaler.deviations[column];
    const score = deviation ? (Math.log1p(counts[column] ?? 0) - (scaler.means[column] ?? 0)) / deviation : 0;
    target[start + column] = Math.max(-LARGEST_SCORE, Math.min(LARGEST_SCORE, score));
  }
}
