/** Boosted regression trees as plain data. Node `n` is a leaf if `features[n]` is negative. */
export type Forest = {
  /** Each tree's first node. */
  roots: Int32Array;
  features: Int32Array;
  /** A split's threshold, or a leaf's value. */
  values: Float32Array;
  /** Where a row goes if its feature is at most the threshold. Any other row goes to the node after that one. */
  lefts: Int32Array;
};

/** The sum of the row's leaves: log-odds if the forest was fitted to classes. */
export function predictForest({ roots, features, values, lefts }: Forest, row: ArrayLike<number>): number {
  let sum = 0;
  for (let node of roots) {
    for (let feature = features[node] ?? -1; feature >= 0; feature = features[node] ?? -1) {
      node = (lefts[node] ?? 0) + Number(Math.fround(row[feature] ?? 0) > (values[node] ?? 0));
    }
    sum += values[node] ?? 0;
  }
  return sum;
}
