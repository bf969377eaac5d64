import { mean } from 'simple-statistics';
import { RISK_THRESHOLD, type SecurityClass } from '../../../core/result.ts';
import { INPUTS, type Input } from '../../../models/gdsan/model.ts';
import { figure, table } from '../../tables.ts';
import { targetsOf } from '../targets.ts';
import type { Tested } from './answers.ts';
import type { Chapter } from './index.ts';
import { withInterval } from './scores.ts';
import { INPUT_TITLES, rules, type Scorer, shipped } from './shipped-study.ts';

interface Pair {
  family: string;
  name: SecurityClass;
  sound: Tested;
  flawed: Tested;
}

/** Twins and deployed contracts in Solidity 0.8. Their labels come from injection and presumption, not from people. */
export function modernChapter(tested: readonly Tested[], classes: readonly SecurityClass[]): Chapter {
  const modern = tested.filter(({ series }) => series === 8);
  const presumed = modern.filter(({ labeller, structure }) => labeller === 'nobody' && structure);
  if (presumed.length === 0) return { text: [], pictures: {} };
  const hosts = new Map(presumed.map((contract) => [contract.pair, contract]));
  const pairs = modern.flatMap((flawed): Pair[] => {
    const sound = flawed.pair && flawed.labeller === 'injection' && hosts.get(flawed.pair);
    const name = classes.find((name) => flawed.verdicts[name]);
    return sound && name ? [{ family: flawed.family, name, sound, flawed }] : [];
  });
  const having = (some: Pair[], input: Input) =>
    some.filter(({ sound, flawed }) => sound.risks[input] && flawed.risks[input]);
  const wins = (some: readonly Pair[], scorer: Scorer) =>
    some.filter(({ name, sound, flawed }) => scorer(flawed, name) > scorer(sound, name)).length / some.length;
  const overall =
    (input: Input): Scorer =>
    ({ risks }) =>
      risks[input]?.score ?? 0;
  const summary = (title: string, scorer: (input: Input) => Scorer) => [
    title,
    pairs.length,
    having(pairs, 'both').length,
    ...INPUTS.map((input) => withInterval(having(pairs, input), (sample) => wins(sample, scorer(input)))),
  ];
  const byClass = classes.flatMap((name) => {
    const some = pairs.filter((pair) => pair.name === name);
    const shares = INPUTS.map((input) => figure(wins(having(some, input), shipped(input))));
    return some.length > 0 ? [[name, some.length, having(some, 'both').length, ...shares]] : [];
  });
  const alarms = (title: string, contracts: Tested[]) => {
    const given = (input: Input) => contracts.filter(({ risks }) => risks[input]);
    const share = (input: Input) => (sample: readonly Tested[]) =>
      sample.filter(({ risks }) => (risks[input]?.score ?? 0) > RISK_THRESHOLD).length / sample.length;
    return [
      title,
      contracts.length,
      given('both').length,
      ...INPUTS.map((input) => withInterval(given(input), share(input))),
    ];
  };
  const reread = presumed.filter(({ risks }) => risks.older);
  const meanOf = (some: Tested[], value: (contract: Tested) => number) =>
    figure(some.length > 0 ? mean(some.map(value)) : Number.NaN);
  const text = [
    '## The shipped configuration on Solidity 0.8',
    table(
      ['The flawed twin scores higher', 'Pairs', 'Compiled', ...INPUT_TITLES],
      [
        ...byClass,
        summary('All, by the class', shipped),
        summary('All, by the overall score', overall),
        summary('All, by the rules alone', rules),
      ],
    ),
    table(
      ['Share above 0.5', 'Contracts', 'Compiled', ...INPUT_TITLES],
      [
        alarms('Deployed contracts', presumed),
        alarms(
          'Those presumed free of every class',
          presumed.filter((one) => targetsOf(one, classes).every((target) => target === 0)),
        ),
        alarms(
          'Flawed twins',
          pairs.map(({ flawed }) => flawed),
        ),
      ],
    ),
    table(
      [`Mean probability of ${reread.length} contracts`, 'As 0.8', 'As 0.7'],
      classes.map((name) => [
        name,
        ...(['source', 'older'] as const).map((variant) => meanOf(reread, (one) => shipped(variant)(one, name))),
      ]),
    ),
  ];
  return { text, pictures: {} };
}
