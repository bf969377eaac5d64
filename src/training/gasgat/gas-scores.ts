import { median } from 'simple-statistics';
import { estimatesOf } from '../../graph/entry-features.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { type Forecast, forecast, QUANTITIES } from '../../models/gasgat/forecast.ts';
import { forestOutputs, forestRows } from '../../models/gasgat/forest.ts';
import { forecasterFor, type GasModel } from '../../models/gasgat/model.ts';
import type { Forest } from '../../nn/forest.ts';
import { type Answer, measureRegression } from '../metrics.ts';
import type { Split } from '../split.ts';
import { figure, percent, table } from '../tables.ts';
import { fitForest } from '../trees.ts';
import { correction, HUBER_WIDTH, type Measured } from './objectives.ts';

export interface MeasuredGraph {
  graph: GraphTensors;
  target: Measured;
}

/** A contract, and what one forecaster said of it. */
type Judged = MeasuredGraph & { whole: Forecast };

/** The model, its two halves and the baseline. */
const FORECASTERS = {
  Shipped: (graph, model) => forecasterFor(graph, model)(graph),
  Network: (graph, { network }) => forecast(estimatesOf(graph), network.predict(graph)),
  Trees: (graph, { forests }) => forecast(estimatesOf(graph), { graph: [], entries: forestOutputs(graph, forests) }),
  'Static estimate': (graph) => forecast(estimatesOf(graph)),
} satisfies Record<string, (graph: GraphTensors, model: GasModel) => Forecast>;

const TOP = 3;

/** Scores the contracts of all the parts together, each by a model that has not seen it. */
export function scoreModels(parts: { model: GasModel; unseen: readonly MeasuredGraph[] }[]): Record<string, GasScores> {
  const scores = Object.entries(FORECASTERS).map(([name, run]) => {
    const judged = parts.flatMap(({ model, unseen }) =>
      unseen.map((one) => ({ ...one, whole: run(one.graph, model) })),
    );
    return [name, scoreForecasts(judged)];
  });
  return Object.fromEntries(scores);
}

function scoreForecasts(part: readonly Judged[]) {
  const contracts = part.map(({ graph, target, whole }) => {
    const [gas = [], perItem = [], recoverable = []] = QUANTITIES.map(({ name }, column) =>
      whole.entries
        .map((entry, at) => ({
          actual: target.entries[at * QUANTITIES.length + column] ?? Number.NaN,
          predicted: entry[name],
        }))
        .filter(({ actual }) => !Number.isNaN(actual)),
    );
    return { graph, whole, share: target.recoverable, gas, perItem, recoverable };
  });
  const spearman = (answers: Answer[]) => (answers.length > 1 ? measureRegression(answers).spearman : Number.NaN);
  const calls = contracts.flatMap(({ gas }) => gas);
  const loops = contracts.flatMap(({ perItem }) => perItem);
  // With three functions or fewer, the dearest is among the top three whatever is predicted.
  const ranked = contracts.map(({ gas }) => gas).filter(({ length }) => length > TOP);
  const optimized = contracts.filter(({ share }) => !Number.isNaN(share));
  const middle = (values: number[]) => (values.length > 0 ? median(values) : Number.NaN);
  const factor = ({ actual, predicted }: Answer) => Math.max(actual / predicted, predicted / actual);
  return {
    functions: calls.length,
    spearman: spearman(calls),
    medianFactor: middle(calls.map(factor)),
    rankedContracts: ranked.length,
    dearestInTopThree: ranked.filter(ranksDearest).length / ranked.length,
    growingFunctions: loops.length,
    growthSpearman: spearman(loops),
    growthFactor: middle(loops.map(factor)),
    optimizedContracts: optimized.length,
    recoverableSpearman: spearman(
      optimized.map(({ share, whole }) => ({ actual: share, predicted: whole.recoverable })),
    ),
    recoverableError: middle(optimized.map(({ share, whole }) => Math.abs(share - whole.recoverable))),
    scoreSpearman: spearman(optimized.map(({ share, whole }) => ({ actual: share, predicted: whole.score }))),
    sizeSpearman: spearman(contracts.map(({ graph, whole }) => ({ actual: graph.nodeCount, predicted: whole.score }))),
  };
}

export type GasScores = ReturnType<typeof scoreForecasts>;

/** A tie counts against the prediction. */
function ranksDearest(answers: Answer[]): boolean {
  const dearest = answers.reduce((best, answer) => (answer.actual > best.actual ? answer : best));
  return answers.filter(({ predicted }) => predicted >= dearest.predicted).length <= TOP;
}

export function scoreTable(scores: Record<string, GasScores>): string {
  const all = Object.values(scores);
  const row = (name: string, count: keyof GasScores | undefined, key: keyof GasScores, format = figure) => [
    name,
    (count && all[0]?.[count].toLocaleString('en')) ?? '',
    ...all.map((one) => format(one[key])),
  ];
  return table(
    ['Measure', 'Cases', ...Object.keys(scores)],
    [
      row('Gas of a function: Spearman', 'functions', 'spearman'),
      row('Median factor by which it is off', 'functions', 'medianFactor'),
      row('Dearest function among the top three, %', 'rankedContracts', 'dearestInTopThree', (share) =>
        percent(share, 1),
      ),
      row('Gas an item: Spearman', 'growingFunctions', 'growthSpearman'),
      row('Median factor by which it is off', 'growingFunctions', 'growthFactor'),
      row("A contract's recoverable share: Spearman", 'optimizedContracts', 'recoverableSpearman'),
      row('Median error, in points', 'optimizedContracts', 'recoverableError', percent),
      row('The score against that share', 'optimizedContracts', 'scoreSpearman'),
      row("The score against the graph's size", undefined, 'sizeSpearman'),
    ],
  );
}

/** Few and quick enough to run in `check`. */
const FOREST = { loss: 'squared', trees: 200, rate: 0.1, width: HUBER_WIDTH } as const;

/** A forest for each of the `QUANTITIES`, which corrects the same estimate as the network. */
export function fitForests({ train, validation }: Split<MeasuredGraph>, seed: number): Forest[] {
  return QUANTITIES.map(({ name, floor }, column) => {
    const rows = (part: MeasuredGraph[]) =>
      part.flatMap(({ graph, target: { entries } }) => {
        const estimates = estimatesOf(graph);
        return forestRows(graph).flatMap((features, entry) => {
          const target = correction(entries[entry * QUANTITIES.length + column], estimates[entry]?.[name] ?? 0, floor);
          return Number.isFinite(target) ? { features, target } : [];
        });
      });
    return fitForest(rows(train), { ...FOREST, seed, validation: rows(validation) });
  });
}
