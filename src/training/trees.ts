import { Random } from '../core/random.ts';
import { type Forest, predictForest } from '../nn/forest.ts';
import { sigmoid, softplus } from '../nn/sigmoid.ts';

export interface Row {
  features: ArrayLike<number>;
  /** From 0 to 1 under the logistic loss. */
  target: number;
  /** About 1 on average, which is the default. */
  weight?: number;
}

/** The XGBoost settings of the GasGAT paper's baseline. `sampling` is the share of rows, and of features, a tree sees. */
const DEFAULTS = {
  trees: 500,
  depth: 6,
  rate: 0.05,
  sampling: 0.8,
  patience: 30,
  /** Under the squared loss, errors beyond this count linearly, as in Huber's. */
  width: Number.POSITIVE_INFINITY,
};

export interface TreeOptions extends Partial<typeof DEFAULTS> {
  loss: 'logistic' | 'squared';
  seed: number;
  /** Picks the number of trees: fitting ends when its loss has not fallen for `patience` trees. */
  validation?: readonly Row[];
  /** The features whose growth must never lower the answer. */
  rising?: ReadonlySet<number>;
  /** How many trees at the start see only those, so that features which merely go with them do not get their credit. */
  headStart?: number;
}

const BINS = 64;
/** XGBoost's `lambda` and `min_child_weight`. */
const SHRINKAGE = 1;
const LEAST_CURVATURE = 1;

interface Column {
  feature: number;
  thresholds: number[];
  /** For each row, the first threshold that it does not exceed. */
  bins: Uint8Array;
}

interface Nodes {
  features: number[];
  values: number[];
  lefts: number[];
}

/** Under a split on a rising feature, no leaf on the left may be above one on the right. */
interface Limits {
  least: number;
  most: number;
}

const UNLIMITED: Limits = { least: Number.NEGATIVE_INFINITY, most: Number.POSITIVE_INFINITY };

/** Gradient-boosted trees with second-order steps on histograms, as in XGBoost's `hist` method. */
export function fitForest(rows: readonly Row[], options: TreeOptions): Forest {
  const { loss, seed, validation = [], trees, depth, rate, sampling, patience, width } = { ...DEFAULTS, ...options };
  const random = new Random(seed);
  const columns = Array.from(rows[0]?.features ?? [], (_, feature) => toColumn(rows, feature)).filter(
    ({ thresholds }) => thresholds.length > 0,
  );
  const weights = rows.reduce((sum, { weight = 1 }) => sum + weight, 0);
  const mean = rows.reduce((sum, { target, weight = 1 }) => sum + (target * weight) / weights, 0);
  const base = Math.fround(loss === 'squared' ? mean : Math.log((mean + 1e-6) / (1 - mean + 1e-6)));
  const nodes: Nodes = { features: [-1], values: [base], lefts: [0] };
  const roots = [0];
  const margins = new Float64Array(rows.length).fill(base);
  const validationMargins = new Float64Array(validation.length).fill(base);
  const grower = new Grower(rows.length, rate, options.rising);
  let best = { loss: totalLoss(validation, validationMargins, loss, width), trees: 1, nodes: 1 };
  const risers = columns.filter(({ feature }) => options.rising?.has(feature));
  const headStart = risers.length > 0 ? (options.headStart ?? 0) : 0;

  while (roots.length <= trees && roots.length - Math.max(best.trees, headStart) < patience) {
    const members: number[] = [];
    rows.forEach(({ target, weight = 1 }, row) => {
      const answer = loss === 'squared' ? (margins[row] ?? 0) : sigmoid(margins[row] ?? 0);
      const trust = weight * Math.min(1, width / Math.abs(answer - target));
      grower.slopes[row] = trust * (answer - target);
      grower.curvatures[row] = trust * (loss === 'squared' ? 1 : answer * (1 - answer));
      if (random.next() < sampling) members.push(row);
    });
    const seen =
      roots.length <= headStart ? risers : random.shuffled(columns).slice(0, Math.ceil(columns.length * sampling));
    const grown = grower.grow(Int32Array.from(members), seen, depth);
    const tree = toForest([0], grown);
    addTree(margins, rows, tree);
    addTree(validationMargins, validation, tree);

    const root = nodes.features.length;
    roots.push(root);
    nodes.features.push(...grown.features);
    nodes.values.push(...grown.values);
    nodes.lefts.push(...grown.lefts.map((left) => left + root));
    const total = totalLoss(validation, validationMargins, loss, width);
    if (total < best.loss || validation.length === 0) {
      best = { loss: total, trees: roots.length, nodes: nodes.features.length };
    }
  }
  for (const list of Object.values(nodes)) list.length = best.nodes;
  return toForest(roots.slice(0, best.trees), nodes);
}

class Grower {
  readonly slopes: Float64Array;
  readonly curvatures: Float64Array;
  private readonly histogram = new Float64Array(2 * BINS);

  constructor(
    rowCount: number,
    private readonly rate: number,
    private readonly rising: ReadonlySet<number> = new Set(),
  ) {
    this.slopes = new Float64Array(rowCount);
    this.curvatures = new Float64Array(rowCount);
  }

  grow(rows: Int32Array, columns: Column[], depth: number): Nodes {
    const nodes: Nodes = { features: [], values: [], lefts: [] };
    // Breadth first, so that a node's place in the queue is its number.
    const queue = [{ members: rows, level: 0, limits: UNLIMITED }];
    for (const { members, level, limits } of queue) {
      const slope = members.reduce((sum, row) => sum + (this.slopes[row] ?? 0), 0);
      const curvature = members.reduce((sum, row) => sum + (this.curvatures[row] ?? 0), 0);
      const split = level < depth ? this.bestSplit(members, columns, slope, curvature, limits) : undefined;
      nodes.features.push(split?.column.feature ?? -1);
      nodes.values.push(split?.column.thresholds[split.bin] ?? this.rate * stepWithin(limits, slope, curvature));
      nodes.lefts.push(queue.length);
      if (!split) continue;
      for (const isLeft of [true, false]) {
        const side = members.filter((row) => (split.column.bins[row] ?? 0) <= split.bin === isLeft);
        const isBound = this.rising.has(split.column.feature);
        const bound = isLeft ? { ...limits, most: split.middle } : { ...limits, least: split.middle };
        queue.push({ members: side, level: level + 1, limits: isBound ? bound : limits });
      }
    }
    return nodes;
  }

  private bestSplit(members: Int32Array, columns: Column[], slope: number, curvature: number, limits: Limits) {
    if (curvature < 2 * LEAST_CURVATURE) return undefined;
    const { histogram, slopes, curvatures } = this;
    let best: { column: Column; bin: number; middle: number } | undefined;
    let bestWorth = worth(slope, curvature) + 1e-9;
    for (const column of columns) {
      const { bins, thresholds } = column;
      histogram.fill(0);
      for (let at = 0; at < members.length; at++) {
        const row = members[at] ?? 0;
        const cell = 2 * (bins[row] ?? 0);
        histogram[cell] = (histogram[cell] ?? 0) + (slopes[row] ?? 0);
        histogram[cell + 1] = (histogram[cell + 1] ?? 0) + (curvatures[row] ?? 0);
      }
      let leftSlope = 0;
      let leftCurvature = 0;
      for (let bin = 0; bin < thresholds.length; bin++) {
        leftSlope += histogram[2 * bin] ?? 0;
        leftCurvature += histogram[2 * bin + 1] ?? 0;
        if (Math.min(leftCurvature, curvature - leftCurvature) < LEAST_CURVATURE) continue;
        const total = worth(leftSlope, leftCurvature) + worth(slope - leftSlope, curvature - leftCurvature);
        if (total <= bestWorth) continue;
        const left = stepWithin(limits, leftSlope, leftCurvature);
        const right = stepWithin(limits, slope - leftSlope, curvature - leftCurvature);
        if (left === right || (left > right && this.rising.has(column.feature))) continue;
        bestWorth = total;
        best = { column, bin, middle: (left + right) / 2 };
      }
    }
    return best;
  }
}

function stepWithin({ least, most }: Limits, slope: number, curvature: number): number {
  return Math.max(least, Math.min(most, -slope / (curvature + SHRINKAGE)));
}

function worth(slope: number, curvature: number): number {
  return (slope * slope) / (curvature + SHRINKAGE);
}

/** Thresholds are the feature's values if it has few, and otherwise its quantiles. */
function toColumn(rows: readonly Row[], feature: number): Column {
  const values = Float32Array.from(rows, ({ features }) => features[feature] ?? 0);
  const sorted = values.toSorted();
  const distinct = [...new Set(sorted)];
  const quantiles = Array.from({ length: BINS - 1 }, (_, bin) => sorted[Math.floor((bin * rows.length) / BINS)] ?? 0);
  const thresholds = distinct.length <= BINS ? distinct.slice(0, -1) : [...new Set(quantiles)];
  const bins = Uint8Array.from(values, (value) => {
    const bin = thresholds.findIndex((threshold) => value <= threshold);
    return bin < 0 ? thresholds.length : bin;
  });
  return { feature, thresholds, bins };
}

function toForest(roots: number[], { features, values, lefts }: Nodes): Forest {
  return {
    roots: Int32Array.from(roots),
    features: Int32Array.from(features),
    values: Float32Array.from(values),
    lefts: Int32Array.from(lefts),
  };
}

function addTree(margins: Float64Array, rows: readonly Row[], tree: Forest): void {
  rows.forEach(({ features }, row) => {
    margins[row] = (margins[row] ?? 0) + predictForest(tree, features);
  });
}

function totalLoss(rows: readonly Row[], margins: Float64Array, loss: TreeOptions['loss'], width: number): number {
  return rows.reduce((sum, { target, weight = 1 }, row) => {
    const margin = margins[row] ?? 0;
    const error = Math.abs(margin - target);
    const near = Math.min(error, width);
    return sum + weight * (loss === 'squared' ? near * (2 * error - near) : softplus(margin) - target * margin);
  }, 0);
}
