import { mean } from 'simple-statistics';
import type { SecurityClass } from '../../../core/result.ts';
import { chanceOfAny, INPUTS, type Input } from '../../../models/gdsan/model.ts';
import { lineChart } from '../../charts.ts';
import { areaUnderCurve, type Prediction } from '../../metrics.ts';
import { figure, table } from '../../tables.ts';
import { type Benchmark, isScored } from '../examples.ts';
import type { Predicate } from '../obfuscate.ts';
import { ruleScore, type Tested, type Variant } from './answers.ts';
import type { Chapter } from './index.ts';
import { confusionChart } from './paper-study.ts';
import { areaWithin, atThreshold, calibrationError, reliability, rocPoints, withInterval } from './scores.ts';

export type Scorer = (contract: Tested, name: SecurityClass) => number;

export const INPUT_TITLES = ['Source', 'Bytecode', 'Both'];
const SIZE_BANDS = 5;

export const shipped =
  (variant: Variant): Scorer =>
  ({ risks }, name) =>
    risks[variant]?.classes[name] ?? 0;
const trees =
  (input: Input | 'size'): Scorer =>
  (contract, name) =>
    contract.trees[input]?.[name] ?? 0;
export const rules =
  (input: Input): Scorer =>
  (contract, name) =>
    ruleScore(contract, input, name);

function predictionsOf(
  contracts: readonly Tested[],
  name: SecurityClass,
  scorer: Scorer,
): (Prediction & { contract: Tested })[] {
  return contracts
    .filter(({ verdicts }) => verdicts[name] !== undefined)
    .map((contract) => ({ positive: contract.verdicts[name] === true, score: scorer(contract, name), contract }));
}

/** The scores on one set, each contract by the fold that tested it. */
export function benchmarkChapter(tested: readonly Tested[], benchmark: Benchmark): Chapter {
  const members = tested.filter(({ dataset, labeller }) => dataset === benchmark.dataset && labeller === 'people');
  const contracts = members.filter(isScored);
  const families = new Set(contracts.map(({ family }) => family)).size;
  const [only, ...others] = benchmark.classes;
  const chapter =
    only && others.length === 0 ? oneClass(contracts, members, only, benchmark) : manyClasses(contracts, benchmark);
  const heading = [
    `## The shipped configuration on ${benchmark.dataset}`,
    `${contracts.length} contracts with source and bytecode, in ${families} families.`,
  ];
  return { ...chapter, text: [...heading, ...chapter.text] };
}

function manyClasses(contracts: Tested[], { dataset, classes }: Benchmark): Chapter {
  const meanArea = (sample: readonly Tested[], scorer: Scorer) =>
    mean(classes.map((name) => areaUnderCurve(predictionsOf(sample, name, scorer))));
  const area = (scorer: Scorer) => withInterval(contracts, (sample) => meanArea(sample, scorer));
  const lead = (ahead: Scorer, behind: Scorer) =>
    withInterval(contracts, (sample) => meanArea(sample, ahead) - meanArea(sample, behind));
  const row = (title: string, cell: (input: Input) => string) => [title, ...INPUTS.map(cell)];
  const loss = (predicate: Predicate) => (input: Input) =>
    input === 'source' ? '-' : lead(shipped(input), shipped(`${input} ${predicate}`));

  const sizes = contracts.map(({ code }) => code?.length ?? 0).sort((first, second) => first - second);
  const bandOf = ({ code }: Tested) => Math.floor((sizes.indexOf(code?.length ?? 0) * SIZE_BANDS) / sizes.length);
  const within = (groupOf: (contract: Tested, name: SecurityClass) => unknown) => (input: Input) => {
    const areas = classes.map((name) =>
      areaWithin(
        predictionsOf(contracts, name, shipped(input)).map((one) => ({ ...one, group: groupOf(one.contract, name) })),
      ),
    );
    const known = areas.filter(Number.isFinite);
    return known.length > 0 ? figure(mean(known)) : '-';
  };
  const pooled = (input: Input) => classes.flatMap((name) => predictionsOf(contracts, name, shipped(input)));
  const overall = (sample: readonly Tested[], input: Input, fewest: number) =>
    sample.flatMap((contract) => {
      const assessed = classes.filter((name) => contract.verdicts[name] !== undefined);
      const probabilities = assessed.map((name) => shipped(input)(contract, name));
      const positive = assessed.some((name) => contract.verdicts[name]);
      return assessed.length >= fewest ? { positive, score: chanceOfAny(probabilities) } : [];
    });
  const overallError = (fewest: number) => (input: Input) =>
    withInterval(contracts, (sample) => calibrationError(overall(sample, input, fewest)));
  const meanError = (sample: readonly Tested[], input: Input) =>
    mean(classes.map((name) => calibrationError(predictionsOf(sample, name, shipped(input)))));

  const text = [
    table(
      ['Mean AUC over the classes', ...INPUT_TITLES],
      [
        row('The shipped score', (input) => area(shipped(input))),
        row('Its network without its trees', (input) => area((contract, name) => contract.alone[input]?.[name] ?? 0)),
        row("Boosted trees, on people's labels alone", (input) => area(trees(input))),
        row('The rules alone', (input) => area(rules(input))),
        ['Code size alone', '-', area(trees('size')), '-'],
        row('Its lead over those trees', (input) => lead(shipped(input), trees(input))),
        row('The score, among contracts of like size', within(bandOf)),
        row(
          'The score, among labels of one study',
          within(({ studies }, name) => studies[name]),
        ),
        row('Lost to obfuscation', loss('constant')),
        row('Lost to obfuscation with opaque tests', loss('opaque')),
        row('Lost to obfuscation with unseen opaque tests', loss('unseen')),
        row("Lost to obfuscation with tests of the chain's state", loss('stateful')),
      ],
    ),
    table(
      [
        'Class',
        'Flawed',
        'Sound',
        ...INPUT_TITLES.map((title) => `${title}: AUC`),
        'Both: accuracy',
        'Both: F1',
        'Majority: accuracy',
      ],
      classes.map((name) => {
        const predictions = predictionsOf(contracts, name, shipped('both'));
        const flawed = predictions.filter(({ positive }) => positive).length;
        const sound = predictions.length - flawed;
        const { accuracy, f1 } = atThreshold(predictions);
        const areas = INPUTS.map((input) => areaUnderCurve(predictionsOf(contracts, name, shipped(input))));
        return [
          name,
          flawed,
          sound,
          ...[...areas, accuracy, f1, Math.max(flawed, sound) / predictions.length].map((value) => figure(value)),
        ];
      }),
    ),
    table(
      ['Calibration error', ...INPUT_TITLES],
      [
        row('All labels together', (input) =>
          withInterval(contracts, (sample) =>
            calibrationError(classes.flatMap((name) => predictionsOf(sample, name, shipped(input)))),
          ),
        ),
        row('Mean over the classes', (input) => figure(meanError(contracts, input))),
        row('Any of the assessed classes', overallError(1)),
        row('The same, where most classes were assessed', overallError(classes.length / 2)),
      ],
    ),
  ];
  const pictures = {
    [`${dataset}-roc.svg`]: lineChart({
      title: `GD-SAN on ${dataset}, with both streams`,
      xLabel: 'False positive rate',
      yLabel: 'True positive rate',
      lines: classes.map((name) => ({ name, points: rocPoints(predictionsOf(contracts, name, shipped('both'))) })),
    }),
    [`${dataset}-calibration.svg`]: lineChart({
      title: `Calibration on ${dataset}`,
      xLabel: 'Probability given',
      yLabel: 'Share that is flawed',
      lines: [
        ...INPUTS.map((input) => ({
          name: input,
          points: reliability(pooled(input)).map(({ score, share }): [number, number] => [score, share]),
        })),
        {
          name: 'perfect',
          dashed: true,
          points: [
            [0, 0],
            [1, 1],
          ],
        },
      ],
    }),
  };
  return { text, pictures };
}

/** `members` includes the records that came without bytecode. */
function oneClass(contracts: Tested[], members: Tested[], name: SecurityClass, { dataset }: Benchmark): Chapter {
  const asGiven: Scorer = (contract) => shipped(contract.code ? 'both' : 'source')(contract, name);
  const row = (title: string, sample: Tested[], scorer: Scorer) => {
    const scored = (part: readonly Tested[]) => predictionsOf(part, name, scorer);
    const interval = (key: 'accuracy' | 'f1') => withInterval(sample, (part) => atThreshold(scored(part))[key]);
    return [
      title,
      interval('accuracy'),
      interval('f1'),
      figure(areaUnderCurve(scored(sample))),
      figure(calibrationError(scored(sample))),
    ];
  };
  const share = mean(predictionsOf(members, name, asGiven).map(({ positive }) => Number(positive)));
  const all = `all ${members.length} records`;
  const rows = [
    row(`The score, ${all} as they come`, members, asGiven),
    row(`Source rules, ${all}`, members, rules('source')),
    row(`Majority class, ${all}`, members, () => share),
    ...INPUTS.map((input) => row(`The score, ${input}`, contracts, shipped(input))),
    row('Boosted trees, both', contracts, trees('both')),
    row('Bytecode rules', contracts, rules('bytecode')),
  ];
  return {
    text: [table([name, 'Accuracy', 'F1', 'AUC', 'Calibration error'], rows)],
    pictures: {
      [`${dataset}-confusion.svg`]: confusionChart(`GD-SAN on ${dataset}`, predictionsOf(members, name, asGiven)),
    },
  };
}
