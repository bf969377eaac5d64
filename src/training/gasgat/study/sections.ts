import { mcNemar } from '../../mcnemar.ts';
import { type Answer, measureClasses, measureRegression } from '../../metrics.ts';
import { figure, percent, table } from '../../tables.ts';
import { gradeOf } from '../labels.ts';
import {
  ALL_TREES,
  CONSTANT,
  type Contender,
  GASGAT,
  IMPROVED,
  IMPROVED_GRAPH,
  PAPER_TREES,
  paperNetwork,
  SIZE,
} from './contenders.ts';
import type { Run, Runner, Task } from './runner.ts';
import type { Scored } from './tasks.ts';

const HEADLINERS = [GASGAT, IMPROVED, PAPER_TREES, ALL_TREES, SIZE, CONSTANT];
const OTHER_LAYERS = (['gcn', 'sage', 'gin'] as const).map((layer) => paperNetwork(layer));
const EXAMPLES_SHOWN = 3;

/** The paper's figures. They are on its own data, which was never published. */
const PAPER_ROWS: Record<string, string[][]> = {
  A: [['The paper: GasGAT', '94.92 ± 1.04', '96.94 ± 0.43', '83.77 ± 3.46', '88.69 ± 2.70']],
  B: [
    ['The paper: GasGAT', '-', '80.39 ± 1.26', '-', '-'],
    ['The paper: GCN', '-', '85.43 ± 2.44', '-', '-'],
  ],
};
/** Macro F1 with features v2, with v1 and on the call-only graph. */
const PAPER_ABLATIONS = {
  gat: '88.69, 88.69, 76.75',
  gcn: '82.90, 99.05, 80.42',
  sage: 'v1 is 2.59 higher',
  gin: 'v1 is 2.29 higher',
};

const isRight = ({ actual, predicted }: Answer) => actual === predicted;
const pooled = (runs: Run[]) => runs.flatMap(({ test }) => test);

async function rowsOf<Cell>(contenders: Contender[], cells: (contender: Contender) => Promise<Cell[]>) {
  const rows: (string | Cell)[][] = [];
  for (const contender of contenders) rows.push([contender.name, ...(await cells(contender))]);
  return rows;
}

export function sizeOf({ folds: [fold] }: Task): string {
  return Object.values(fold ?? {})
    .flat()
    .length.toLocaleString('en');
}

export async function headline(runner: Runner, name: string, task: Task): Promise<string[]> {
  // On B the paper has GCN ahead of its own network.
  const contenders = name === 'B' ? HEADLINERS.toSpliced(1, 0, paperNetwork('gcn')) : HEADLINERS;
  const rows = await rowsOf(contenders, async (contender) => {
    const scores = (await runner.run(task, contender)).map(({ test }) => measureClasses(test, 2));
    return (['accuracy', 'macroPrecision', 'macroRecall', 'macroF1'] as const).map((key) =>
      percent(scores.map((score) => score[key])),
    );
  });
  return [
    `### Data set ${name}: two classes, ${sizeOf(task)} contracts, five folds`,
    table(['Model', 'Accuracy', 'Macro precision', 'Macro recall', 'Macro F1'], [...rows, ...(PAPER_ROWS[name] ?? [])]),
  ];
}

export async function ablations(runner: Runner, task: Task): Promise<string[]> {
  const f1 = async (contender: Contender) =>
    percent(measureClasses(pooled(await runner.run(task, contender)), 2).macroF1);
  const rows: string[][] = [];
  for (const layer of ['gat', 'gcn', 'sage', 'gin'] as const) {
    const plain = paperNetwork(layer);
    const cells = [await f1(plain), await f1(paperNetwork(layer, 'features v1'))];
    rows.push([plain.name, ...cells, await f1(paperNetwork(layer, 'calls only')), PAPER_ABLATIONS[layer]]);
  }
  rows.push(...(await rowsOf([IMPROVED_GRAPH, IMPROVED], async (contender) => [await f1(contender), '-', '-', '-'])));
  return [
    `### Layers, features and graphs: macro F1 on one fold of ${sizeOf(task)} contracts of A`,
    table(['Model', 'Full graph', 'With features v1', 'Calls only', 'The paper'], rows),
  ];
}

export async function wholeRange(runner: Runner, three: Task, regression: Task): Promise<string[]> {
  const rows = await rowsOf(HEADLINERS.toSpliced(1, 0, ...OTHER_LAYERS), async (contender) => {
    const { accuracy, macroF1 } = measureClasses(pooled(await runner.run(three, contender)), 3);
    const { rSquared, meanAbsoluteError, spearman } = measureRegression(
      pooled(await runner.run(regression, contender)),
    );
    return [percent(accuracy), percent(macroF1), figure(rSquared), figure(meanAbsoluteError), figure(spearman)];
  });
  return [
    `### With the middle half: one fold of ${sizeOf(three)} contracts of A`,
    table(
      ['Model', 'Three classes: accuracy', 'Macro F1', 'Regression: R²', 'Mean error', 'Spearman'],
      [...rows, ['The paper: GasGAT', '88 to 90', '-', '-', '-', '-']],
    ),
  ];
}

export async function transfer(runner: Runner, task: Task): Promise<string[]> {
  if (!task.transfer?.length) return ['No record is for Solidity 0.5 to 0.7, so transfer was not measured.'];
  const rows = await rowsOf(HEADLINERS, async (contender) => {
    const scores = (await runner.run(task, contender)).map((run) => measureClasses(run.transfer, 2));
    return [percent(scores.map(({ accuracy }) => accuracy)), percent(scores.map(({ macroF1 }) => macroF1))];
  });
  return [
    `### Transfer: A's five models on ${task.transfer.length.toLocaleString('en')} contracts for Solidity 0.5 to 0.7`,
    table(['Model', 'Accuracy', 'Macro F1'], rows),
  ];
}

export async function significance(runner: Runner, headlines: [string, Task][], small: Task): Promise<string[]> {
  const pairs = [
    ...headlines.flatMap(([name, task]) => [
      ...[CONSTANT, PAPER_TREES, IMPROVED].map((second) => ({ name, task, first: GASGAT, second })),
      { name, task, first: IMPROVED, second: ALL_TREES },
    ]),
    ...OTHER_LAYERS.map((second) => ({ name: 'A, one fold', task: small, first: GASGAT, second })),
  ];
  const rows: (string | number)[][] = [];
  for (const { name, task, first, second } of pairs) {
    const rights = async (contender: Contender) => pooled(await runner.run(task, contender)).map(isRight);
    const { onlyFirst, onlySecond, chiSquared, pValue } = mcNemar(await rights(first), await rights(second));
    rows.push([
      name,
      first.name,
      second.name,
      onlyFirst,
      onlySecond,
      figure(chiSquared, 1),
      pValue < 0.001 ? 'under 0.001' : figure(pValue),
    ]);
  }
  return [
    "### McNemar's test",
    table(['Data', 'First', 'Second', 'Only the first is right', 'Only the second', 'χ²', 'p'], rows, 3),
    "The paper's 633.12 is against a constant answer.",
  ];
}

/** Section 5.4 says that these are contracts whose loops reach storage through calls. */
export async function missedByTrees(runner: Runner, task: Task): Promise<string[]> {
  const network = pooled(await runner.run(task, GASGAT)).map(isRight);
  const trees = pooled(await runner.run(task, PAPER_TREES)).map(isRight);
  const items = task.folds.flatMap(({ test }) => test);
  const inefficient = (byNetwork: boolean, byTrees: boolean) =>
    items.filter(({ actual }, at) => actual === 1 && network[at] === byNetwork && trees[at] === byTrees);
  const groups = {
    'GasGAT alone': inefficient(true, false),
    'The trees alone': inefficient(false, true),
    Both: inefficient(true, true),
    Neither: inefficient(false, false),
  };
  const rows = Object.entries(groups).map(([name, group]) => [
    name,
    group.length,
    percent(group.filter(({ isIndirect }) => isIndirect).length / group.length, 0),
  ]);
  const worst = groups['GasGAT alone'].toSorted((left, right) => right.score - left.score).slice(0, EXAMPLES_SHOWN);
  return [
    "### Inefficient contracts of A that the paper's trees miss",
    table(['Found by', 'Contracts', '% with a loop whose cost is in a callee'], rows),
    table(
      ['Highest scores that GasGAT alone finds', 'Score'],
      worst.map(({ id, score }) => [id, figure(score, 1)]),
    ),
  ];
}

/** Section 3.1.3 has two experts agree with a kappa of 0.89. Here each other score is a second rater of A. */
export function agreement(first: Scored, others: { rater: Scored; ours: Map<string, number> }[]): string[] {
  const rows = others.map(({ rater, ours }) => {
    const pairs = rater.samples.flatMap(({ id, score }) => {
      const own = ours.get(id);
      return own === undefined ? [] : { actual: score, predicted: own };
    });
    const grades = pairs.map(({ actual, predicted }) => ({
      actual: gradeOf(actual, rater.cuts),
      predicted: gradeOf(predicted, first.cuts),
    }));
    const outer = grades.filter(({ actual, predicted }) => actual !== 1 && predicted !== 1);
    const kappa = (answers: Answer[]) => figure(measureClasses(answers, 3).kappa, 2);
    const spearman = pairs.length > 1 ? measureRegression(pairs).spearman : Number.NaN;
    return [rater.name, pairs.length, kappa(grades), figure(spearman, 2), outer.length, kappa(outer)];
  });
  if (rows.length === 0) return ["No other labels were given, so A's labels were not validated."];
  return [
    "### How far A's labels agree with others",
    table(
      ['Against', 'Contracts', 'Kappa, three classes', 'Spearman', 'Outer quartiles of both', 'Kappa on those'],
      [...rows, ['The paper: experts', '-', '-', '-', 500, '0.89']],
    ),
  ];
}
