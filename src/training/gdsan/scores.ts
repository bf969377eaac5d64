import { BYTECODE_METRICS } from '../../bytecode/features.ts';
import type { Risk, SecurityClass } from '../../core/result.ts';
import type { RiskModel } from '../../models/gdsan/model.ts';
import { measure, type Prediction } from '../metrics.ts';
import { type Example, type Input, streamsOf } from './examples.ts';

export interface Score {
  /** Null unless both positives and negatives occur. */
  auc: number | null;
  /** Of the positive class. */
  f1: number;
  accuracy: number;
}

export interface ClassScores {
  positives: number;
  negatives: number;
  /** By what gave the answer: the model on one of its inputs, or a baseline. */
  scores: Record<string, Score>;
}

export interface ScoreTable {
  contracts: number;
  classes: Record<string, ClassScores>;
  /** Over the classes that have both positives and negatives. */
  mean: Record<string, Score>;
  /** The overall score, against whether any of the classes was found. */
  overall: ClassScores;
}

type Question = SecurityClass | 'overall';

const CODE_BYTES = BYTECODE_METRICS.indexOf('code bytes');

/**
 * Scores the model on the examples of `test` that can give all of `inputs`, so that its columns are comparable.
 * Two baselines are fitted on the like examples of `train`: the commoner answer, and the share of positives among
 * contracts of about the same code size.
 */
export function scoreRiskModel(
  model: RiskModel,
  train: readonly Example[],
  test: readonly Example[],
  inputs: readonly Input[],
): ScoreTable {
  const { classes } = model.setup;
  const usable = (example: Example) =>
    example.labeller === 'people' && inputs.every((input) => streamsOf(example, input));
  const verdictOf = ({ verdicts }: Example, question: Question) => {
    if (question !== 'overall') return verdicts[question];
    const known = classes.flatMap((name) => verdicts[name] ?? []);
    return known.length > 0 ? known.includes(true) : undefined;
  };
  const tested = test.filter(usable).map((example) => ({
    example,
    risks: inputs.map((input) => model.assess(streamsOf(example, input) ?? {})),
  }));

  const scoreQuestion = (question: Question): ClassScores => {
    const isLabelled = (example: Example) => verdictOf(example, question) !== undefined;
    const isPositive = (example: Example) => verdictOf(example, question) === true;
    const known = train.filter(usable).filter(isLabelled);
    const rate = (examples: Example[]) => examples.filter(isPositive).length / Math.max(1, examples.length);
    const rows = tested.filter(({ example }) => isLabelled(example));
    const scoreOf = (answer: (row: (typeof rows)[number]) => number) =>
      summarize(rows.map((row) => ({ positive: isPositive(row.example), score: answer(row) })));
    const pick = (risk?: Risk) => (question === 'overall' ? risk?.score : risk?.classes[question]) ?? 0;

    const scores = Object.fromEntries(
      inputs.map((input, index) => [input, scoreOf(({ risks }) => pick(risks[index]))]),
    );
    const prior = rate(known);
    scores.majority = scoreOf(() => prior);
    if (inputs.includes('bytecode')) {
      scores.size = scoreOf(({ example }) => rate(known.filter((other) => sizeBand(other) === sizeBand(example))));
    }
    const positives = rows.filter(({ example }) => isPositive(example)).length;
    return { positives, negatives: rows.length - positives, scores };
  };

  const byClass = classes.map((name) => [name, scoreQuestion(name)] as const);
  const overall = scoreQuestion('overall');
  const measurable = byClass.map(([, row]) => row).filter(({ positives, negatives }) => positives > 0 && negatives > 0);
  const meanOf = (column: string, key: keyof Score) =>
    rounded(measurable.reduce((sum, { scores }) => sum + (scores[column]?.[key] ?? 0), 0) / measurable.length);
  const means = (measurable.length > 0 ? Object.keys(overall.scores) : []).map((column) => [
    column,
    { auc: meanOf(column, 'auc'), f1: meanOf(column, 'f1'), accuracy: meanOf(column, 'accuracy') },
  ]);
  return {
    contracts: overall.positives + overall.negatives,
    classes: Object.fromEntries(byClass),
    mean: Object.fromEntries(means),
    overall,
  };
}

function sizeBand({ opcodes }: Example): number {
  return Math.round(Math.log2(1 + (opcodes?.metrics[CODE_BYTES] ?? 0)));
}

function summarize(predictions: Prediction[]): Score {
  const { auc, precision, recall, accuracy } = measure(predictions);
  const f1 = recall > 0 ? (2 * precision * recall) / (precision + recall) : 0;
  return { auc: Number.isNaN(auc) ? null : rounded(auc), f1: rounded(f1), accuracy: rounded(accuracy) };
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
