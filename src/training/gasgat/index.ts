import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { hashWorker, workerPath } from '../../engine/worker-path.ts';
import { FEATURE_SETS } from '../../graph/features.ts';
import { type Architecture, PAPER } from '../../models/gasgat/architecture.ts';
import { QUANTITIES } from '../../models/gasgat/forecast.ts';
import { forestArrays, GASGAT } from '../../models/gasgat/model.ts';
import type { Outputs } from '../../models/gasgat/network.ts';
import { saveWeights } from '../../nn/weights.ts';
import { Cache } from '../cache.ts';
import { hashFile } from '../records.ts';
import { familyFolds, type Split, splitByFamily } from '../split.ts';
import { buildDataset } from './dataset.ts';
import { CHECKPOINT_FORMAT, fit, PAPER_RECIPE, type Recipe } from './fit.ts';
import { fitForests, type MeasuredGraph, scoreModels, scoreTable } from './gas-scores.ts';
import { measuredOf, readMeasurements } from './label-files.ts';
import { judge } from './objectives.ts';

export interface GasGatTrainingOptions extends Pick<Architecture, 'layer' | 'width' | 'reverseEdges' | 'edgeTypes'> {
  measured: string[];
  out: string;
  seed: number;
  epochs: number;
  paper?: boolean;
  /** Also score every contract, by cross-validation with this many folds. */
  folds?: number;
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

/** From records and their measured gas to `gasgat.weights` and its manifest in `out`. Returns the scores as a table. */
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
    folds,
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
  const rotations = folds
    ? familyFolds<(typeof samples)[number]>(samples, { folds, seed, stratumOf: isOptimized })
    : [];
  for (const [name, { length }] of [split, ...rotations].flatMap((parts) => Object.entries(parts))) {
    if (length === 0)
      throw new InputError(
        `too few families: of the ${samples.length} records with a measured function, none is in the ${name} part`,
      );
  }
  for (const [name, { length }] of Object.entries(split)) log(`The ${name} part has ${length} contracts.`);

  const chosen = { layer, width, reverseEdges, edgeTypes, features: FEATURE_SETS.all, positions: false };
  const architecture = { ...PAPER, ...(paper ? {} : chosen), ...HEADS };
  const recipe = { ...(paper ? PAPER_RECIPE : RECIPE), epochs };
  const measured = [];
  for (const path of options.measured) measured.push({ name: basename(path), sha256: await hashFile(path) });
  const program = hashWorker(workerPath('gasgat-shard-worker'));
  const key = hash('sha256', JSON.stringify([dataset.key, measured, program, seed, architecture, recipe]));
  const train = async (parts: Split<(typeof samples)[number]>, name: string) => {
    const { model: network, ...course } = await fit(parts.train, {
      validation: parts.validation.map(({ graph }) => graph),
      validate: (outputs) => -meanLoss(parts.validation, outputs),
      checkpoints: new Cache(cacheFolder, CHECKPOINT_FORMAT, key, log),
      ...{ name, architecture, recipe, seed, threads, log },
    });
    log('Fitting the trees.');
    return { model: { network, forests: fitForests(parts, seed) }, unseen: parts.test, ...course };
  };

  const { model, history, bestEpoch } = await train(split, 'checkpoint');
  const others = [];
  for (const [fold, parts] of rotations.entries()) {
    log(`Fold ${fold + 1} of ${folds}.`);
    others.push(await train(parts, `fold-${fold + 1}-of-${folds}`));
  }
  const scores = {
    validation: scoreModels([{ model, unseen: split.validation }]),
    test: scoreModels([{ model, unseen: split.test }]),
    crossValidation: folds ? scoreModels(others) : undefined,
  };
  const names = (list: { name: string }[]) => list.map(({ name }) => name).join(' ');
  const network = paper
    ? '--paper'
    : `--layer ${layer} --width ${width}${reverseEdges ? '' : ' --no-reverse-edges'}${edgeTypes ? ' --edge-types' : ''}`;
  const manifest = {
    command: `solassay train gasgat ${names(dataset.files)} --measured ${names(measured)} --out DIR --seed ${seed} --epochs ${epochs} ${network}${folds ? ` --folds ${folds}` : ''}`,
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
  saveWeights(out, GASGAT, model.network.parameters, manifest, architecture, forestArrays(model.forests));
  const title = folds ? `Cross-validation by family, in ${folds} folds` : 'The test families';
  return `${title}:\n\n${scoreTable(scores.crossValidation ?? scores.test)}\n`;
}

function meanLoss(part: MeasuredGraph[], outputs: Outputs[]): number {
  return part.reduce(
    (sum, { graph, target }, at) => sum + judge(target, 1 / part.length, graph, outputs[at] as Outputs).loss,
    0,
  );
}

function countsOf(part: MeasuredGraph[]) {
  return { contracts: part.length, optimized: part.filter(isOptimized).length };
}

function isOptimized({ target }: MeasuredGraph): boolean {
  return !Number.isNaN(target.recoverable);
}
