import type { Forest } from '../../nn/forest.ts';

const factorial = (count: number): number => (count < 2 ? 1 : count * factorial(count - 1));

/** Exact Shapley values of a row against a row of zeros, added to `values` at the weight `share`. */
export function addShapleyValues(values: Float32Array, forest: Forest, row: Float32Array, share: number): void {
  // A leaf is reached by the coalitions that have all of `own` and none of `absent`.
  const own: number[] = [];
  const absent: number[] = [];
  const credit = (features: number[], others: number[], worth: number) => {
    const part =
      (worth * factorial(features.length - 1) * factorial(others.length)) / factorial(own.length + absent.length);
    for (const feature of features) values[feature] = (values[feature] ?? 0) + part;
  };
  const visit = (node: number): void => {
    const feature = forest.features[node] ?? -1;
    const value = forest.values[node] ?? 0;
    if (feature < 0) {
      credit(own, absent, share * value);
      credit(absent, own, -share * value);
      return;
    }
    const left = forest.lefts[node] ?? 0;
    const ofRow = left + Number((row[feature] ?? 0) > value);
    const ofZero = left + Number(value < 0);
    if (ofRow === ofZero || own.includes(feature)) visit(ofRow);
    else if (absent.includes(feature)) visit(ofZero);
    else {
      own.push(feature);
      visit(ofRow);
      own.pop();
      absent.push(feature);
      visit(ofZero);
      absent.pop();
    }
  };
  for (const root of forest.roots) visit(root);
}
