import type { Risk, SecurityClass } from '../../../core/result.ts';
import { BYTECODE_COLUMNS, SOURCE_COLUMNS } from '../../../models/gdsan/columns.ts';
import { countsOf, INPUTS, type Input, type Streams } from '../../../models/gdsan/model.ts';
import { predictForest } from '../../../nn/forest.ts';
import { sigmoid } from '../../../nn/sigmoid.ts';
import type { Split } from '../../split.ts';
import { fitForest } from '../../trees.ts';
import { type Example, isScored, streamsOf } from '../examples.ts';
import { evidenceOf, type FitOptions, fitRiskModel, weigher } from '../fit.ts';
import { TREES } from '../forests.ts';
import type { Predicate } from '../obfuscate.ts';

/** The streams as they are, with the bytecode in disguise, or with the source read as Solidity 0.7. */
export type Variant = Input | `${'bytecode' | 'both'} ${Predicate}` | 'older';

export interface ModelAnswer {
  risks: Partial<Record<Variant, Risk>>;
  /** The log-odds of the network without the trees, by class. */
  alone: Partial<Record<Input, Risk['classes']>>;
}

/** By what the trees saw: an input's static columns, or only the size of the code. */
export type TreeAnswer = Partial<Record<Input | 'size', Risk['classes']>>;

export interface Tested extends Example, ModelAnswer {
  trees: TreeAnswer;
}

/** One for each example of the test part. */
export function modelAnswers({ train, validation, test }: Split<Example>, plan: FitOptions): ModelAnswer[] {
  const { model } = fitRiskModel(train, validation, plan);
  return test.map((example) => {
    const isAsked = ['two-sided', 'twin', 'nobody'].includes(evidenceOf(example, plan.benchmarks));
    const risks = (isAsked ? variantsOf(example) : []).flatMap(([name, streams]) =>
      streams ? [[name, model.assess(streams)]] : [],
    );
    const alone = INPUTS.flatMap((input) => {
      const streams = isScored(example) && streamsOf(example, input);
      return streams
        ? [[input, Object.fromEntries(model.logits(streams, 0).map((logit, at) => [plan.classes[at], logit]))]]
        : [];
    });
    return {
      risks: Object.fromEntries(risks),
      alone: Object.fromEntries(alone),
    };
  });
}

function variantsOf(example: Example): [Variant, Streams | undefined][] {
  const { structure, obfuscated, older } = example;
  const disguises = Object.entries(obfuscated ?? {}) as [Predicate, Streams][];
  return [
    ...INPUTS.map((input): [Variant, Streams | undefined] => [input, streamsOf(example, input)]),
    ...disguises.flatMap(([predicate, { opcodes }]): [Variant, Streams | undefined][] => [
      [`bytecode ${predicate}`, opcodes && { opcodes }],
      [`both ${predicate}`, opcodes && { structure, opcodes }],
    ]),
    ['older', older && { structure: older }],
  ];
}

/** A forest for each class and input, on the same static columns and on people's labels alone. */
export function treeAnswers(
  { train, validation, test }: Split<Example>,
  { benchmarks, seed }: FitOptions,
): TreeAnswer[] {
  const weightOf = weigher([...train, ...validation], benchmarks);
  const answers = test.map((): TreeAnswer => ({}));
  for (const input of [...INPUTS, 'size'] as const) {
    const featuresOf = (example: Example) =>
      input === 'size' ? example.code && [example.code.length] : countsOf(example, input);
    for (const name of new Set(benchmarks.flatMap(({ classes }) => classes))) {
      const rowsOf = (examples: Example[]) =>
        examples.flatMap((example) => {
          const verdict = example.labeller === 'people' ? example.verdicts[name] : undefined;
          const features = verdict !== undefined && featuresOf(example);
          return features ? { features, target: Number(verdict), weight: weightOf(example) } : [];
        });
      const forest = fitForest(rowsOf(train), { ...TREES, seed, validation: rowsOf(validation) });
      for (const [at, example] of test.entries()) {
        const features = evidenceOf(example, benchmarks) === 'two-sided' && featuresOf(example);
        const answer = answers[at];
        if (features && answer) answer[input] = { ...answer[input], [name]: sigmoid(predictForest(forest, features)) };
      }
    }
  }
  return answers;
}

/** The level of the worst finding of a class, as a score that passes 0.5 when a finding is shown. */
export function ruleScore(example: Example, input: Input, name: SecurityClass): number {
  const { structure, opcodes } = streamsOf(example, input) ?? {};
  const source = structure ? SOURCE_COLUMNS.levelIn(structure, name) : 0;
  const bytecode = opcodes ? BYTECODE_COLUMNS.levelIn(opcodes.metrics, name) : 0;
  return Math.max(source, bytecode) / 3;
}
