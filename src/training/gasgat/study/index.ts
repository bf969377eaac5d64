import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../../core/errors.ts';
import { writeAtomically } from '../../../core/replace-files.ts';
import { lineChart } from '../../charts.ts';
import { buildDataset, type Sample } from '../dataset.ts';
import { measuredOf, readMeasurements, readScores } from '../label-files.ts';
import { GASGAT } from './contenders.ts';
import { Runner, type RunOptions, type Task } from './runner.ts';
import { ablations, agreement, headline, missedByTrees, significance, transfer, wholeRange } from './sections.ts';
import { outerQuartiles, scored, taskOf } from './tasks.ts';
import { allThreeClasses } from './three-classes.ts';

const SOLIDITY_0_5 = 5000;
const SOLIDITY_0_8 = 8000;

export interface StudyOptions extends Omit<RunOptions, 'cacheFolder' | 'threads'> {
  out: string;
  /** A file of scores, whose quartiles are data set B. */
  labels?: string;
  /** Files of measurements, with what `optimize` saved. */
  measured?: string[];
  limit?: number;
  /** How many the rows with one fold use. */
  graphs: number;
  threads?: number;
}

/** Runs the paper's study, and writes its tables and pictures to `out`. Returns the tables. */
export async function evaluateGasGat(files: readonly string[], options: StudyOptions): Promise<string> {
  const { out, seed, graphs, log, limit = Number.MAX_SAFE_INTEGER, threads = availableParallelism() } = options;
  const cacheFolder = join(out, '.cache', 'gasgat-study');
  const scores = options.labels === undefined ? new Map<string, number>() : await readScores(options.labels);
  const measurements = await readMeasurements(options.measured ?? []);
  const dataset = await buildDataset(files, { wanted: [...scores.keys()], limit, cacheFolder, threads, log });
  const runner = new Runner(dataset.key, { ...options, threads, cacheFolder });

  const setA = scored(
    'A',
    dataset.samples.filter(({ release }) => release >= SOLIDITY_0_8),
  );
  const families = new Set(setA.samples.map(({ family }) => family));
  const older = dataset.samples.filter(({ release, family }) => release >= SOLIDITY_0_5 && !families.has(family));
  const taskA = { ...taskOf(setA, 2, seed), transfer: outerQuartiles(older, setA.cuts) };
  const headlines: [string, Task][] = [['A', taskA]];
  const raters = [];
  if (options.labels !== undefined) {
    const labelled = raterOf('B', dataset.samples, scores);
    raters.push(labelled);
    headlines.push(['B', taskOf(labelled.rater, 2, seed)]);
  }
  if (options.measured) {
    // Apart from the rest, so that more measurements do not start the runs again.
    const wanted = [...measurements].flatMap(([id, all]) => (all.some(({ recoverable }) => recoverable) ? id : []));
    const { samples } = await buildDataset(files, {
      wanted,
      limit: 0,
      cacheFolder: join(cacheFolder, 'measured'),
      threads,
      log,
    });
    const shares = samples.map((sample) => [sample.id, measuredOf(sample, measurements).recoverable] as const);
    raters.push(raterOf('Measured savings', samples, new Map(shares.filter(([, share]) => !Number.isNaN(share)))));
  }
  const [small, three, regression] = [
    taskOf(setA, 2, seed, graphs),
    taskOf(setA, 3, seed, graphs),
    taskOf(setA, 1, seed, graphs),
  ];

  const blocks = agreement(setA, raters);
  for (const [name, task] of headlines) blocks.push(...(await headline(runner, name, task)));
  blocks.push(
    ...(await drawCurves(runner, taskA, out)),
    ...(await wholeRange(runner, three, regression)),
    ...(await allThreeClasses(runner, setA, seed)),
    ...(await ablations(runner, small)),
    ...(await transfer(runner, taskA)),
    ...(await significance(runner, headlines, small)),
    ...(await missedByTrees(runner, taskA)),
  );
  const report = `${blocks.join('\n\n')}\n`;
  writeAtomically(join(out, 'gasgat-study.md'), report);
  return report;
}

function raterOf(name: string, samples: Sample[], scores: Map<string, number>) {
  const known = samples.filter(({ id }) => scores.has(id));
  if (known.length === 0)
    throw new InputError(`no record has the "id" of any of the ${scores.size} labels for ${name}`);
  const rater = scored(
    name,
    known.map((sample) => ({ ...sample, score: scores.get(sample.id) ?? 0 })),
  );
  return { rater, ours: new Map(known.map(({ id, score }) => [id, score])) };
}

async function drawCurves(runner: Runner, task: Task, out: string): Promise<string[]> {
  const runs = await runner.run(task, GASGAT);
  return (['loss', 'validation'] as const).map((key) => {
    const yLabel = key === 'loss' ? 'Training loss' : 'Validation macro F1';
    const lines = runs.map(({ history }, fold) => ({
      name: `Fold ${fold + 1}`,
      points: history.map((epoch, at): [number, number] => [at + 1, epoch[key]]),
    }));
    writeAtomically(
      join(out, `gasgat-${key}.svg`),
      lineChart({ title: 'GasGAT on data set A', xLabel: 'Epoch', yLabel, lines }),
    );
    return `![${yLabel} by epoch](gasgat-${key}.svg)`;
  });
}
