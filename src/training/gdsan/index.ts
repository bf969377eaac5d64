import { basename } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { MAX_STEPS } from '../../models/gdsan/columns.ts';
import { hashFile } from '../records.ts';
import { familyFolds, type Split } from '../split.ts';
import { buildDataset, type Dataset, type DatasetOptions } from './dataset.ts';
import { benchmarksIn, type Example, FEWEST_FAMILIES, learnableClasses, streamsOf } from './examples.ts';
import { evidenceOf, type FitOptions, fitRiskModel, RECIPE } from './fit.ts';
import { fitPaperModel, PAPER_RECIPE, paperFolds, prepare } from './paper-fit.ts';
import { isCsv, type PaperRow, paperRowsOf, readPaperRows } from './paper-rows.ts';

export interface GdSanOptions extends DatasetOptions {
  out: string;
  seed: number;
  epochs?: number;
  configuration?: 'shipped' | 'paper';
}

/** The shipped model holds out one of this many groups of families, for its epoch and its number of trees. */
const GROUPS = 10;

/** What the model is to learn from the data. Throws an `InputError` if there is too little. */
export function planFit(
  { examples, skipped }: Dataset,
  { seed, epochs = RECIPE.tuning.epochs, log }: GdSanOptions,
): FitOptions {
  for (const [reason, count] of Object.entries(skipped)) log(`Left out ${count} of the records: ${reason}.`);
  const classes = learnableClasses(examples);
  if (classes.length === 0) {
    throw new InputError(
      `too few labels: a class needs ${FEWEST_FAMILIES} families that people marked as having it, and as many marked as free of it`,
    );
  }
  for (const input of ['source', 'bytecode'] as const) {
    if (!examples.some((example) => streamsOf(example, input))) {
      throw new InputError(`no record has ${input}, so the model could not answer from it`);
    }
  }
  return { classes, benchmarks: benchmarksIn(examples), seed, epochs };
}

/** Every kind of label takes part, so that a test family is kept out of pre-training too. */
export function foldsOf(
  examples: readonly Example[],
  folds: number,
  { seed, benchmarks }: FitOptions,
): Split<Example>[] {
  const stratumOf = (example: Example) => {
    const evidence = evidenceOf(example, benchmarks);
    const flaws = Object.entries(example.verdicts).flatMap(([name, isPresent]) => (isPresent ? name : []));
    return evidence === 'two-sided' || evidence === 'twin' ? `${example.dataset} ${flaws.sort()[0]}` : evidence;
  };
  return familyFolds(examples, { folds, seed, stratumOf });
}

/** Throws an `InputError` if the shipped configuration is asked of a CSV file. */
export function readsCsv(paths: readonly string[], { configuration }: GdSanOptions): boolean {
  if (!paths.some(isCsv)) return false;
  if (configuration === 'shipped') throw new InputError("a CSV file has only the columns of the paper's configuration");
  return true;
}

/** From records to `gdsan.weights` and its manifest in `out`. `evaluate gdsan` says how good such a model is. */
export async function trainGdSan(paths: readonly string[], options: GdSanOptions): Promise<void> {
  const { out, seed, configuration, log } = options;
  if (readsCsv(paths, options) || configuration === 'paper') return trainByPaper(paths, options);
  const dataset = await buildDataset(paths, options);
  const plan = planFit(dataset, options);
  const { epochs } = plan;
  const [{ train, validation, test }] = foldsOf(dataset.examples, GROUPS / 2, plan) as [Split<Example>];
  const fitted = [...train, ...test];
  log(`Training on ${fitted.length} contracts for ${plan.classes.join(', ')}.`);
  const { model, best } = fitRiskModel(fitted, validation, {
    ...plan,
    onEpoch: (stage, { epoch, trainingLoss, validationLoss }) => {
      const validated = Number.isNaN(validationLoss) ? '' : `, validation loss ${validationLoss.toFixed(4)}`;
      log(`${stage}, epoch ${epoch}: training loss ${trainingLoss.toFixed(4)}${validated}.`);
    },
  });
  const counted = (examples: Example[]) => {
    const counts: Record<string, number> = {};
    for (const example of examples) {
      const evidence = evidenceOf(example, plan.benchmarks);
      counts[evidence] = (counts[evidence] ?? 0) + 1;
    }
    return counts;
  };
  const { files, skipped } = dataset;
  model.save(out, {
    command: `solassay train gdsan ${files.map(({ name }) => name).join(' ')} --out DIR --seed ${seed} --epochs ${epochs}`,
    seed,
    data: { classes: plan.classes, parts: { train: counted(fitted), validation: counted(validation) }, skipped, files },
    training: {
      ...RECIPE,
      tuning: { ...RECIPE.tuning, epochs },
      opcodeSteps: MAX_STEPS,
    },
    scores: { validation: best },
  });
}

async function trainByPaper(paths: readonly string[], options: GdSanOptions): Promise<void> {
  const { out, seed, epochs = PAPER_RECIPE.epochs, log } = options;
  const rows = paths.some(isCsv)
    ? await readPaperRows(paths)
    : paperRowsOf((await buildDataset(paths, options)).examples);
  const [{ train, validation, test }] = paperFolds(rows, GROUPS / 2, seed) as [Split<PaperRow>];
  log(`Training on ${train.length + test.length} contracts, in the paper's configuration.`);
  const { model, best } = fitPaperModel(prepare([...train, ...test], validation, seed), seed, epochs);
  const files = await Promise.all(paths.map(async (path) => ({ name: basename(path), sha256: await hashFile(path) })));
  model.save(out, {
    command: `solassay train gdsan ${files.map(({ name }) => name).join(' ')} --out DIR --configuration paper --seed ${seed} --epochs ${epochs}`,
    seed,
    data: { parts: { train: train.length + test.length, validation: validation.length }, files },
    training: { ...PAPER_RECIPE, epochs },
    scores: { validation: best },
  });
}
