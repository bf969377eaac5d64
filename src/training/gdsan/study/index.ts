import { join } from 'node:path';
import { writeAtomically } from '../../../core/replace-files.ts';
import { withBytecode } from '../../../models/gdsan/paper.ts';
import { hashFile } from '../../records.ts';
import { buildDataset, type Dataset, Store } from '../dataset.ts';
import { benchmarksIn, type Example, isScored } from '../examples.ts';
import { RECIPE } from '../fit.ts';
import { foldsOf, type GdSanOptions, planFit, readsCsv } from '../index.ts';
import { disguise, PREDICATES, type Predicate } from '../obfuscate.ts';
import { PAPER_RECIPE } from '../paper-fit.ts';
import { paperRowsOf, readPaperRows } from '../paper-rows.ts';
import { compareOnChain } from '../same-behaviour.ts';
import { opcodesOf } from '../sample-worker.ts';
import { modelAnswers, type Tested, treeAnswers } from './answers.ts';
import { modernChapter } from './modern-study.ts';
import { paperStudy } from './paper-study.ts';
import { benchmarkChapter } from './shipped-study.ts';

export interface StudyOptions extends GdSanOptions {
  folds: number;
  /** How many of the obfuscated contracts are run on the EVM. */
  checked: number;
}

export interface Chapter {
  /** Markdown, a block each. */
  text: string[];
  /** SVG, by file name. */
  pictures: Record<string, string>;
}

/** Runs the study, writes `gdsan.md` and its pictures to `out`, and returns the text. A killed run resumes. */
export async function evaluateGdSan(paths: readonly string[], options: StudyOptions): Promise<string> {
  const { out, seed, folds, configuration } = options;
  const chapters: Chapter[] = [];
  const paperStore = (key: unknown) => new Store(options, [key, seed, folds, options.epochs, PAPER_RECIPE]);
  if (readsCsv(paths, options)) {
    const rows = await readPaperRows(paths);
    chapters.push(paperStudy(rows, paperStore(await Promise.all(paths.map(hashFile))), options));
  } else {
    const dataset = await buildDataset(paths, options);
    addDisguises(dataset, options);
    if (configuration !== 'paper') chapters.push(...shippedStudy(dataset, options));
    if (configuration !== 'shipped')
      chapters.push(paperStudy(paperRowsOf(dataset.examples), paperStore(dataset.key), options));
    if (options.checked > 0) chapters.push(await behaviourChapter(dataset, options));
  }
  const text = `${chapters.flatMap((chapter) => chapter.text).join('\n\n')}\n`;
  writeAtomically(join(out, 'gdsan.md'), text);
  for (const [name, picture] of chapters.flatMap(({ pictures }) => Object.entries(pictures))) {
    // A data set's name is the record's own text.
    writeAtomically(join(out, `gdsan-${name.replace(/[^\w.-]/g, '_')}`), picture);
  }
  return text;
}

/** Gives each contract that is scored its obfuscated twins. */
function addDisguises({ examples, key }: Dataset, options: StudyOptions): void {
  const datasets = new Set(benchmarksIn(examples).map(({ dataset }) => dataset));
  const scored = examples.filter((example) => datasets.has(example.dataset) && isScored(example));
  const disguised = ({ code, family, paper }: Example, predicate: Predicate) => {
    const bytes = code && disguise(code, family, predicate);
    return { opcodes: bytes && opcodesOf(bytes), paper: bytes && paper && withBytecode(paper, bytes) };
  };
  const twins = new Store(options, key).once('gdsan-disguises', () =>
    scored.map((example) => Object.fromEntries(PREDICATES.map((kind) => [kind, disguised(example, kind)]))),
  );
  for (const [at, example] of scored.entries()) example.obfuscated = twins[at] as Example['obfuscated'];
}

function shippedStudy(dataset: Dataset, options: StudyOptions): Chapter[] {
  const plan = planFit(dataset, options);
  const store = new Store(options, [dataset.key, options.folds, plan, RECIPE]);
  const tested = foldsOf(dataset.examples, options.folds, plan).flatMap((split, fold) => {
    options.log(`The shipped configuration: fold ${fold + 1}.`);
    const answers = store.once(`gdsan-model-${fold}`, () => modelAnswers(split, plan));
    const trees = store.once(`gdsan-trees-${fold}`, () => treeAnswers(split, plan));
    return split.test.map((example, at) => ({ ...example, ...answers[at], trees: trees[at] }) as Tested);
  });
  return [
    ...plan.benchmarks.map((benchmark) => benchmarkChapter(tested, benchmark)),
    modernChapter(tested, plan.classes),
  ];
}

async function behaviourChapter({ examples, key }: Dataset, options: StudyOptions): Promise<Chapter> {
  const store = new Store(options, [key, options.checked]);
  const disguised = examples.filter(({ obfuscated }) => obfuscated);
  const sample = disguised.filter((_, at) => at % Math.ceil(disguised.length / options.checked) === 0);
  const { calls, succeeded, differences } =
    store.read<Totals>('gdsan-behaviour') ?? store.write('gdsan-behaviour', await compareAll(sample, options));
  const text = `${sample.length} of the ${disguised.length} obfuscated contracts were run beside their originals: ${calls} calls, of which ${succeeded} succeeded and ${differences} differed.`;
  return { text: ['## Obfuscation on the EVM', text], pictures: {} };
}

type Totals = Awaited<ReturnType<typeof compareOnChain>>;

async function compareAll(sample: readonly Example[], { log }: StudyOptions): Promise<Totals> {
  log(`Running ${sample.length} obfuscated contracts on the EVM.`);
  const totals = { calls: 0, succeeded: 0, differences: 0 };
  for (const [at, { code, family }] of sample.entries()) {
    if (!code) continue;
    const comparison = await compareOnChain(
      code,
      disguise(code, family, PREDICATES[at % PREDICATES.length] ?? 'constant'),
    );
    totals.calls += comparison.calls;
    totals.succeeded += comparison.succeeded;
    totals.differences += comparison.differences;
  }
  return totals;
}
