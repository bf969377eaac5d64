import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { GASGAT } from '../../models/gasgat/network.ts';
import { type Manifest, saveWeights } from '../../nn/weights.ts';
import { Cache } from '../cache.ts';
import { bestThreshold, type Metrics, measure } from '../metrics.ts';
import { type Split, splitByFamily } from '../split.ts';
import { buildDataset } from './dataset.ts';
import { fit, HYPERPARAMETERS, type LabelledGraph } from './fit.ts';
import { label, quartileCuts } from './labels.ts';
import type { SelectionOptions } from './selection.ts';

const CHECKPOINT_FORMAT = { name: 'gasgat-checkpoint', version: 1 };

export interface GasGatTrainingOptions extends SelectionOptions {
  out: string;
  seed: number;
  epochs: number;
  threads?: number;
  log(line: string): void;
}

export type TestScores = Record<'gasgat' | 'graphSize' | 'majorityClass', Metrics>;

/** From corpus records to `gasgat.weights` and its manifest in `out`. A killed run resumes from `out`/.cache. */
export async function trainGasGat(files: readonly string[], options: GasGatTrainingOptions): Promise<TestScores> {
  const { out, seed, epochs, perFamily, limit, log, threads = availableParallelism() } = options;
  const cacheFolder = join(out, '.cache', GASGAT.name);
  const dataset = await buildDataset(files, { perFamily, limit, cacheFolder, threads, log });
  for (const [reason, count] of Object.entries(dataset.skipped)) log(`Left out ${count} of the records: ${reason}.`);

  const scored = splitByFamily(dataset.samples, seed);
  const cuts = quartileCuts(scored.train.map(({ score }) => score));
  const split = {
    train: label(scored.train, cuts),
    validation: label(scored.validation, cuts),
    test: label(scored.test, cuts),
  };
  const parts = Object.entries(split).map(([name, part]) => {
    const inefficient = part.filter((sample) => sample.inefficient).length;
    const efficient = part.length - inefficient;
    const counts = `${efficient} efficient and ${inefficient} inefficient contracts`;
    if (efficient === 0 || inefficient === 0) throw new InputError(`too few families: the ${name} part has ${counts}`);
    log(`The ${name} part has ${counts}.`);
    return { name, efficient, inefficient };
  });

  const checkpoints = new Cache(cacheFolder, CHECKPOINT_FORMAT, `${dataset.key} ${seed}`, log);
  const { model, history, bestEpoch, validation, test } = await fit(split, { seed, epochs, threads, checkpoints, log });
  const scores = { gasgat: measure(test), ...baselines(split) };
  const flags = `--seed ${seed} --epochs ${epochs} --per-family ${perFamily}${limit ? ` --limit ${limit}` : ''}`;
  const manifest: Manifest = {
    command: `solassay train gasgat ${dataset.files.map(({ name }) => name).join(' ')} --out DIR ${flags}`,
    seed,
    data: {
      records: dataset.recordCount,
      recordsPerFamily: perFamily,
      graphs: dataset.samples.length,
      skipped: dataset.skipped,
      labels: "tool-labelled: the outer quartiles of the gas rules' score, cut on the training families",
      cuts,
      parts,
      files: dataset.files,
    },
    training: { ...HYPERPARAMETERS, maximumEpochs: epochs, bestEpoch, history },
    scores: { validation: { gasgat: measure(validation) }, test: scores },
  };
  saveWeights(out, GASGAT, model.parameters, manifest);
  return scores;
}

/** Both are fitted on the training part and scored on the test part. */
function baselines({ train, test }: Split<LabelledGraph>): Omit<TestScores, 'gasgat'> {
  const bySize = ({ graph, inefficient }: LabelledGraph) => ({ positive: inefficient, score: graph.nodeCount });
  const majority = Number(train.filter(({ inefficient }) => inefficient).length * 2 > train.length);
  return {
    graphSize: measure(test.map(bySize), bestThreshold(train.map(bySize))),
    majorityClass: measure(test.map(({ inefficient }) => ({ positive: inefficient, score: majority }))),
  };
}
