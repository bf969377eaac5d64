import { Random } from '../../../core/random.ts';
import { PAPER_COLUMNS, paperScores } from '../../../models/gdsan/paper.ts';
import { predictForest } from '../../../nn/forest.ts';
import { sigmoid } from '../../../nn/sigmoid.ts';
import { lineChart, renderChart } from '../../charts.ts';
import { areaUnderCurve, measureRegression, type Prediction } from '../../metrics.ts';
import type { Split } from '../../split.ts';
import { figure, table } from '../../tables.ts';
import { fitForest } from '../../trees.ts';
import type { Store } from '../dataset.ts';
import {
  fitByPaper,
  fitPaperModel,
  PAPER_RECIPE,
  type Prepared,
  paperFolds,
  prepare,
  type Scored,
} from '../paper-fit.ts';
import type { PaperRow } from '../paper-rows.ts';
import { BASELINES, Baseline } from './baselines.ts';
import type { Chapter, StudyOptions } from './index.ts';
import { atThreshold, calibrationError, rocPoints, withInterval } from './scores.ts';

const MODELS = ['GD-SAN', ...BASELINES, 'Boosted trees', 'Majority class'] as const;
type Model = (typeof MODELS)[number];

/** Accuracy, precision, recall, F1, R² and AUC, from the paper's text and its table III. */
const CLAIMED: Partial<Record<Model, string[]>> = {
  'GD-SAN': ['0.962', '0.941', '0.93', '0.938', '0.892', '0.981'],
  LSTM: ['0.79', '0.78', '0.80', '0.79', '0.65', '-'],
  RNN: ['0.74', '0.82', '0.61', '0.70', '0.58', '-'],
  CNN: ['0.95', '0.95', '0.95', '0.95', '0.82', '-'],
};

interface Answer extends Prediction {
  family: string;
  obfuscated: number | undefined;
}

/** Every model is scored on the same folds, each row by a model that saw none of its family. */
export function paperStudy(
  rows: readonly PaperRow[],
  store: Store,
  { folds, seed, epochs = PAPER_RECIPE.epochs, log }: StudyOptions,
): Chapter {
  const splits = paperFolds(rows, folds, seed);
  const answers = MODELS.map((model) => {
    const predictions = splits.flatMap((split, fold) =>
      store.once(`gdsan-paper-${MODELS.indexOf(model)}-${fold}`, (): Answer[] => {
        log(`The paper's configuration: ${model}, fold ${fold + 1}.`);
        const answer = fit(model, split, seed + fold, epochs);
        return split.test.map(({ family, positive, features, obfuscated }) => ({
          family,
          positive,
          score: answer(features),
          obfuscated: obfuscated && answer(obfuscated),
        }));
      }),
    );
    return { model, predictions };
  });
  const positives = rows.filter(({ positive }) => positive).length;
  const families = new Set(rows.map(({ family }) => family)).size;
  const text = [
    "## The paper's configuration",
    `${rows.length} contracts in ${families} families, ${positives} of them vulnerable.`,
    table(
      ['Model', 'Accuracy', 'Precision', 'Recall', 'F1', 'R²', 'AUC', 'Calibration error'],
      answers.flatMap(({ model, predictions }) => [
        [model, ...metricCells(predictions)],
        ...(CLAIMED[model] ? [[`${model}, in the paper`, ...CLAIMED[model], '-']] : []),
      ]),
    ),
    table(
      ['Model', 'Balanced: accuracy', 'Balanced: F1', 'Obfuscated: accuracy', 'Obfuscated: AUC'],
      [
        ...answers.map(({ model, predictions }) => [model, ...subsetCells(predictions, seed)]),
        ['GD-SAN, in the paper', '0.962', '-', '0.962', '-'],
      ],
    ),
  ];
  const curves = answers
    .slice(0, -1)
    .map(({ model, predictions }) => ({ name: model, points: rocPoints(predictions) }));
  const pictures = {
    'paper-roc.svg': lineChart({
      title: "The paper's configuration",
      xLabel: 'False positive rate',
      yLabel: 'True positive rate',
      lines: curves,
    }),
    'paper-confusion.svg': confusionChart("GD-SAN in the paper's configuration", answers[0]?.predictions ?? []),
  };
  return { text, pictures };
}

function fit(
  model: Model,
  { train, validation }: Split<PaperRow>,
  seed: number,
  epochs: number,
): (features: Float32Array) => number {
  if (model === 'Majority class') {
    const share = train.filter(({ positive }) => positive).length / train.length;
    return () => share;
  }
  const prepared: Prepared = prepare(train, validation, seed);
  const scoresOf = (features: Float32Array) => paperScores(features, prepared.scaler);
  if (model === 'GD-SAN') {
    const fitted = fitPaperModel(prepared, seed, epochs).model;
    return (features) => fitted.probability(features);
  }
  if (model === 'Boosted trees') {
    const rowsOf = (part: Scored[]) =>
      part.map(({ scores, row }) => ({ features: scores, target: Number(row.positive) }));
    const forest = fitForest(rowsOf(prepared.train), {
      loss: 'logistic',
      seed,
      validation: rowsOf(prepared.validation),
    });
    return (features) => sigmoid(predictForest(forest, scoresOf(features)));
  }
  const network = new Baseline(model, PAPER_COLUMNS.length);
  fitByPaper(network, ({ scores }) => scores, prepared, seed, epochs);
  return (features) =>
    network.parameters.arena.scope(() => sigmoid(network.forward([scoresOf(features)]).output[0] ?? 0));
}

function metricCells(predictions: Answer[]): string[] {
  const { precision, recall, f1 } = atThreshold(predictions);
  const { rSquared } = measureRegression(
    predictions.map(({ positive, score }) => ({ actual: +positive, predicted: score })),
  );
  return [
    withInterval(predictions, (sample) => atThreshold(sample).accuracy),
    ...[precision, recall, f1, rSquared].map((value) => figure(value)),
    withInterval(predictions, areaUnderCurve),
    figure(calibrationError(predictions)),
  ];
}

function subsetCells(predictions: Answer[], seed: number): string[] {
  const kinds = [true, false].map((kind) =>
    new Random(seed).shuffled(predictions.filter(({ positive }) => positive === kind)),
  );
  const fewer = Math.min(...kinds.map(({ length }) => length));
  const balanced = atThreshold(kinds.flatMap((kind) => kind.slice(0, fewer)));
  const disguised = predictions.flatMap(({ positive, obfuscated }) =>
    obfuscated === undefined ? [] : { positive, score: obfuscated },
  );
  const accuracy = disguised.length > 0 ? atThreshold(disguised).accuracy : Number.NaN;
  return [balanced.accuracy, balanced.f1, accuracy, areaUnderCurve(disguised)].map((value) => figure(value));
}

export function confusionChart(title: string, predictions: readonly Prediction[]): string {
  const { confusion } = atThreshold(predictions);
  const axis = (name: string) => ({ type: 'category', name, nameLocation: 'middle' }) as const;
  return renderChart(title, {
    grid: { top: 50, right: 120, bottom: 60, left: 170 },
    xAxis: { ...axis('Predicted'), data: ['Secure', 'Vulnerable'], nameGap: 30 },
    yAxis: { ...axis('Labelled'), data: ['Secure', 'Vulnerable'], nameGap: 80, inverse: true },
    visualMap: { show: false, min: 0, max: Math.max(...confusion.flat()), inRange: { color: ['#f2f6fc', '#7fa8e0'] } },
    series: {
      type: 'heatmap',
      label: { show: true, fontSize: 20 },
      data: confusion.flatMap((row, actual) => row.map((count, predicted) => [predicted, actual, count])),
    },
  });
}
