import { type Answer, measureClasses } from '../../metrics.ts';
import { percent, table } from '../../tables.ts';
import { gradeOf } from '../labels.ts';
import { ALL_TREES, CONSTANT, type Contender, IMPROVED, IMPROVED_PLAIN } from './contenders.ts';
import type { Run, Runner } from './runner.ts';
import { sizeOf } from './sections.ts';
import { type Scored, taskOf } from './tasks.ts';

type Answers = Pick<Run, 'validation' | 'test'>;

/** Ways to tell three classes apart, on one fold of all the contracts. Both tasks have the same parts. */
export async function allThreeClasses(runner: Runner, set: Scored, seed: number): Promise<string[]> {
  const three = taskOf(set, 3, seed, set.samples.length);
  const regression = taskOf(set, 1, seed, set.samples.length);
  const classes = async (contender: Contender) => (await runner.run(three, contender))[0] as Run;
  const gradeAt = grader(set);
  const cut = async (...contenders: Contender[]): Promise<Answers> => {
    const runs: Run[] = [];
    for (const contender of contenders) runs.push(...(await runner.run(regression, contender)));
    const answers = (part: keyof Answers) =>
      (regression.folds[0]?.[part] ?? []).map(({ score }, at) => ({
        actual: gradeOf(score, set.cuts),
        predicted: gradeAt(runs.reduce((sum, run) => sum + (run[part][at]?.predicted ?? 0), 0) / runs.length),
      }));
    return { validation: answers('validation'), test: answers('test') };
  };
  const ways: Record<string, Answers> = {
    [IMPROVED_PLAIN.name]: await classes(IMPROVED_PLAIN),
    [IMPROVED.name]: await classes(IMPROVED),
    [`${IMPROVED.name}, by regression`]: await cut(IMPROVED),
    [`${ALL_TREES.name}, by regression`]: await cut(ALL_TREES),
    'The mean of those two': await cut(IMPROVED, ALL_TREES),
    [CONSTANT.name]: await classes(CONSTANT),
  };
  const accuracy = (answers: Answer[]) => percent(measureClasses(answers, 3).accuracy);
  const rows = Object.entries(ways).map(([name, { validation, test }]) => [
    name,
    accuracy(validation),
    accuracy(test),
    percent(measureClasses(test, 3).macroF1),
  ]);
  return [
    `### Three classes: one fold of all ${sizeOf(three)} contracts of A`,
    table(['Model', 'Validation accuracy', 'Test accuracy', 'Test macro F1'], rows),
  ];
}

/** Grades a regression's answer. Each cut lies midway between the nearest scores on its two sides. */
function grader({ samples, cuts }: Scored): (value: number) => number {
  const ascending = samples.map(({ score }) => score).sort((left, right) => left - right);
  const bounds = [1, 2].map((grade) => {
    const first = ascending.findIndex((score) => gradeOf(score, cuts) >= grade);
    return (Math.log1p(ascending[first - 1] ?? 0) + Math.log1p(ascending[first] ?? 0)) / 2;
  });
  return (value) => bounds.filter((bound) => value > bound).length;
}
