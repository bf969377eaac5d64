import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { hashWorker, workerPath } from '../../engine/worker-path.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import { FEATURE_SETS } from '../../graph/features.ts';
import { type Architecture, PAPER } from '../../models/gasgat/architecture.ts';
import { forecast, QUANTITIES } from '../../models/gasgat/forecast.ts';
import { forecastOf, GASGAT, networkForecast } from '../../models/gasgat/index.ts';
import type { Outputs } from '../../models/gasgat/network.ts';
import type { Forest } from '../../nn/forest.ts';
import { saveWeights } from '../../nn/weights.ts';
import { Cache } from '../cache.ts';
import { hashFile } from '../records.ts';
import { splitByFamily } from '../split.ts';
import { buildDataset } from './dataset.ts';
import { CHECKPOINT_FORMAT, fit, PAPER_RECIPE, type Recipe } from './fit.ts';
import {
  type Forecaster,
  fitForests,
  forestForecast,
  type MeasuredGraph,
  scoreForecasts,
  scoreTable,
} from './gas-scores.ts';
import { measuredOf, readMeasurements } from './label-files.ts';
import { judge } from './objectives.ts';

export interface GasGatTrainingOptions extends Pick<Architecture, 'layer' | 'width' | 'reverseEdges' | 'edgeTypes'> {
  measured: string[];
  out: string;
  seed: number;
  epochs: number;
  paper?: boolean;
  threads?: number;
  log(line: string): void;
}

const HEADS = { outputs: 1, entryOutputs: QUANTITIES.length };
const RECIPE: Recipe = {
  ...PAPER_RECIPE,
  batchSize: 8,
  dropout: 0,
  learningRate: 4e-3,
  anneals: true,
};

/** From records and their measured gas to `gasgat.weights` and its manifest in `out`. Returns the test scores as a table. */
export async function trainGasGat(files: readonly string[], options: GasGatTrainingOptions): Promise<string> {
  const {
    out,
    seed,
    epochs,
    layer,
    width,
    reverseEdges,
    edgeTypes,
    paper,
    log,
    threads = availableParallelism(),
  } = options;
  const cacheFolder = join(out, '.cache', GASGAT.name);
  const measurements = await readMeasurements(options.measured);
  const dataset = await buildDataset(files, { wanted: [...measurements.keys()], limit: 0, cacheFolder, threads, log });
  const samples = dataset.samples
    .map((sample) => ({ ...sample, target: measuredOf(sample, measurements), weight: 1 }))
    .filter(({ target }) => target.entries.some(Number.isFinite));
  const split = splitByFamily(samples, seed);
  for (const [name, { length }] of Object.entries(split)) {
    if (length === 0)
      throw new InputError(
        `too few families: of the ${samples.length} records with a measured function, none is in the ${name} part`,
      );
    log(`The ${name} part has ${length} contracts.`);
  }

  const chosen = { layer, width, reverseEdges, edgeTypes, features: FEATURE_SETS.all };
  const architecture = { ...PAPER, ...(paper ? {} : chosen), ...HEADS };
  const recipe = { ...(paper ? PAPER_RECIPE : RECIPE), epochs };
  const measured = [];
  for (const path of options.measured) measured.push({ name: basename(path), sha256: await hashFile(path) });
  const program = hashWorker(workerPath('gasgat-shard-worker'));
  const key = hash('sha256', JSON.stringify([dataset.key, measured, program, seed, architecture, recipe]));
  const { model, history, bestEpoch } = await fit(split.train, {
    validation: split.validation.map(({ graph }) => graph),
    validate: (outputs) => -meanLoss(split.validation, outputs),
    checkpoints: new Cache(cacheFolder, CHECKPOINT_FORMAT, key, log),
    name: 'checkpoint',
    ...{ architecture, recipe, seed, threads, log },
  });

  log('Fitting the trees.');
  const forests = fitForests(split, seed);
  const gasForest = forests[0] as Forest;
  const forecasters: Record<string, Forecaster> = {
    Shipped: (graph) => forecastOf(graph, { network: model, forest: gasForest }),
    Network: (graph) => networkForecast(graph, model),
    Trees: (graph) => forestForecast(graph, forests),
    'Static estimate': (graph) => forecast(estimatesOf(graph)),
  };
  const scoresOn = (part: MeasuredGraph[]) =>
    Object.fromEntries(Object.entries(forecasters).map(([name, one]) => [name, scoreForecasts(part, one)]));
  const scores = { validation: scoresOn(split.validation), test: scoresOn(split.test) };
  const names = (list: { name: string }[]) => list.map(({ name }) => name).join(' ');
  const network = paper
    ? '--paper'
    : `--layer ${layer} --width ${width}${reverseEdges ? '' : ' --no-reverse-edges'}${edgeTypes ? ' --edge-types' : ''}`;
  const manifest = {
    command: `solassay train gasgat ${names(dataset.files)} --measured ${names(measured)} --out DIR --seed ${seed} --epochs ${epochs} ${network}`,
    seed,
    data: {
      labels: 'tool-labelled: measured by `solassay measure` on a local EVM, with generated calls and stand-ins',
      parts: Object.fromEntries(Object.entries(split).map(([name, part]) => [name, countsOf(part)])),
      skipped: dataset.skipped,
      files: [...dataset.files, ...measured],
    },
    training: { architecture, ...recipe, bestEpoch, history },
    scores,
  };
  saveWeights(out, GASGAT, model.parameters, manifest, architecture, gasForest);
  return `${scoreTable(scores.test)}\n`;
}

function meanLoss(part: MeasuredGraph[], outputs: Outputs[]): number {
  return part.reduce(
    (sum, { graph, target }, at) => sum + judge(target, 1 / part.length, graph, outputs[at] as Outputs).loss,
    0,
  );
}

function countsOf(part: MeasuredGraph[]) {
  return { contracts: part.length, optimized: part.filter(({ target }) => !Number.isNaN(target.recoverable)).length };
}
