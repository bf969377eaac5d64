import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import { STRUCTURE_FEATURES } from '../../analysis/features.ts';
import { InputError } from '../../core/errors.ts';
import { MAX_STEPS } from '../../models/gdsan/model.ts';
import { hashFile } from '../records.ts';
import { splitByFamily } from '../split.ts';
import { buildDataset, type DatasetOptions } from './dataset.ts';
import { type Example, FEWEST_FAMILIES, INPUTS, learnableClasses, streamsOf, targetsOf } from './examples.ts';
import { fitRiskModel, RECIPE } from './fit.ts';
import { type ScoreTable, scoreRiskModel } from './scores.ts';

export interface GdSanTrainingOptions extends Omit<DatasetOptions, 'threads'> {
  out: string;
  epochs: number;
  threads?: number;
}

/** On the test families that people labelled: the contracts that have both streams, and all that have source. */
export type TestScores = Record<'bothStreams' | 'anySource', ScoreTable>;

/** From labelled records to `gdsan.weights` and its manifest in `out`. */
export async function trainGdSan(paths: readonly string[], options: GdSanTrainingOptions): Promise<TestScores> {
  const { out, seed, epochs, presumedShare, log, threads = availableParallelism() } = options;
  const files = [];
  for (const path of paths) files.push({ name: basename(path), sha256: await hashFile(path) });
  const { examples, skipped } = await buildDataset(paths, { ...options, threads });
  for (const [reason, count] of Object.entries(skipped)) log(`Left out ${count} of the records: ${reason}.`);

  const split = splitByFamily(withoutLabelledTwins(examples), seed);
  const classes = learnableClasses(split.train);
  if (classes.length === 0) {
    throw new InputError(
      `too few labels: a class needs ${FEWEST_FAMILIES} training families that people marked as having it, and as many marked as free of it`,
    );
  }
  const hasTarget = (example: Example) => targetsOf(example, classes).some((target) => target !== undefined);
  // Corpora have no bytecode and labelled bytecode is old: without these, all large recent bytecode looks flawed.
  const presumedBytecode = split.train
    .filter((example) => example.opcodes && example.isRecent && !hasTarget(example))
    .map((example): Example => ({ ...example, labeller: 'nobody' }));
  const train = [...split.train.filter(hasTarget), ...presumedBytecode];
  const validation = split.validation.filter(hasTarget);
  const test = split.test.filter(hasTarget);
  if (validation.length === 0 || test.length === 0) {
    throw new InputError('too few families: the validation part or the test part has no labels by people');
  }
  for (const input of ['source', 'bytecode'] as const) {
    if (!train.some((example) => streamsOf(example, input))) {
      throw new InputError(`no training record has ${input}, so the model could not answer from it`);
    }
  }
  log(`Training on ${train.length} contracts for ${classes.join(', ')}.`);

  const { model, best } = fitRiskModel(train, validation, {
    classes,
    structureFeatures: STRUCTURE_FEATURES,
    seed,
    epochs,
    onEpoch: ({ epoch, trainingLoss, validationLoss }) =>
      log(`Epoch ${epoch}: training loss ${trainingLoss.toFixed(4)}, validation loss ${validationLoss.toFixed(4)}.`),
  });
  const scores = {
    bothStreams: scoreRiskModel(model, train, test, INPUTS),
    anySource: scoreRiskModel(model, train, test, ['source']),
  };
  const flags = `--seed ${seed} --epochs ${epochs} --presumed-share ${presumedShare}`;
  model.save(out, {
    command: `solassay train gdsan ${files.map(({ name }) => name).join(' ')} --out DIR ${flags}`,
    seed,
    data: {
      classes,
      labels:
        'A missing label is unknown. "nobody" counts contracts that are presumed, unchecked, to be free of every class: ' +
        'a sample of the unlabelled records, and bytecode from Solidity 0.5 on that is labelled only for other classes. ' +
        'They, and labels from injection or a vote of tools, are trained on at a lower weight and never scored.',
      parts: { train: countByLabeller(train), validation: countByLabeller(validation), test: countByLabeller(test) },
      presumedBytecode: presumedBytecode.length,
      skipped,
      files,
    },
    training: { ...RECIPE, opcodeSteps: MAX_STEPS, epochs, best },
    scores: { test: scores },
  });
  return scores;
}

/** Families of a corpus and of a labelled set are unrelated, so a contract can be in both. Its label then counts. */
function withoutLabelledTwins(examples: Example[]): Example[] {
  const key = ({ structure, opcodes }: Example) => (structure ?? opcodes?.metrics)?.join();
  const labelled = new Set(examples.filter(({ labeller }) => labeller === 'people').map(key));
  return examples.filter((example) => example.labeller !== 'nobody' || !labelled.has(key(example)));
}

function countByLabeller(examples: Example[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { labeller } of examples) counts[labeller] = (counts[labeller] ?? 0) + 1;
  return counts;
}
