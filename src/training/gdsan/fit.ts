import { deriveSeed, Random } from '../../core/random.ts';
import type { SecurityClass } from '../../core/result.ts';
import { BYTECODE_COLUMNS, SOURCE_COLUMNS } from '../../models/gdsan/columns.ts';
import { INPUTS, RiskModel, VIEWS, viewOf } from '../../models/gdsan/model.ts';
import type { NetworkInput } from '../../models/gdsan/network.ts';
import { fitScaler } from '../../models/gdsan/scaler.ts';
import { assessmentsOf, calibrate } from './calibrate.ts';
import { type Benchmark, type Example, streamsOf } from './examples.ts';
import { fitForests, TREES } from './forests.ts';
import { type Epoch, optimise, type Row } from './optimise.ts';
import { targetsOf } from './targets.ts';

/** `two-sided`: by people, in a set that has both verdicts. `one-sided`: by people, in a set of flaws alone. */
export type Evidence = 'two-sided' | 'one-sided' | 'twin' | 'injection' | 'tool-vote' | 'nobody';

interface Stage {
  epochs: number;
  learningRate: number;
  /** The chance that an example is drawn in an epoch. */
  shares: Record<Evidence, number>;
}

export const RECIPE = {
  weightDecay: 0.0003,
  maximumNorm: 5,
  patience: 10,
  trees: TREES,
  treeShare: 0.75,
  calibrationFolds: 3,
  pretraining: {
    epochs: 3,
    learningRate: 0.003,
    shares: { 'two-sided': 0, 'one-sided': 0, twin: 1, injection: 1, 'tool-vote': 1, nobody: 0.5 },
  } satisfies Stage,
  /** Twins and presumed contracts stay in, since people's negatives are nearly all for Solidity 0.4. */
  tuning: {
    epochs: 20,
    learningRate: 0.004,
    shares: { 'two-sided': 1, 'one-sided': 0.08, twin: 0.4, injection: 0.02, 'tool-vote': 0, nobody: 0.22 },
  } satisfies Stage,
};

export interface FitOptions {
  classes: SecurityClass[];
  benchmarks: readonly Benchmark[];
  seed: number;
  /** Of the tuning. */
  epochs: number;
  onEpoch?: (stage: string, epoch: Epoch) => void;
}

interface Fit {
  model: RiskModel;
  best: Epoch;
}

export function evidenceOf({ labeller, pair, dataset }: Example, benchmarks: readonly Benchmark[]): Evidence {
  if (labeller !== 'people') return pair ? 'twin' : labeller;
  return benchmarks.some((benchmark) => benchmark.dataset === dataset) ? 'two-sided' : 'one-sided';
}

/** What an example weighs in the trees. People labelled many copies of some contracts, and n of them count as √n. */
export function weigher(examples: readonly Example[], benchmarks: readonly Benchmark[]): (example: Example) => number {
  const sizes = new Map<string, number>();
  for (const { family, labeller } of examples)
    if (labeller === 'people') sizes.set(family, (sizes.get(family) ?? 0) + 1);
  return (example) => RECIPE.tuning.shares[evidenceOf(example, benchmarks)] / Math.sqrt(sizes.get(example.family) ?? 1);
}

/**
 * `validation` picks the epoch and the number of trees. It has too few families to calibrate on, so that is done on
 * the answers of further models, each for a part of `train` that it has not seen.
 */
export function fitRiskModel(train: readonly Example[], validation: readonly Example[], options: FitOptions): Fit {
  const { classes, benchmarks, seed } = options;
  const fit = fitUncalibrated(train, validation, options);
  const foldOf = ({ family }: Example) => deriveSeed('calibration', seed, family) % RECIPE.calibrationFolds;
  const twoSided = train.filter((example) => evidenceOf(example, benchmarks) === 'two-sided');
  const assessments = [...new Set(twoSided.map(foldOf))].flatMap((fold) => {
    const others = train.filter((example) => foldOf(example) !== fold);
    const { model } = fitUncalibrated(others, validation, { ...options, onEpoch: undefined });
    return twoSided.flatMap((example) => (foldOf(example) === fold ? assessmentsOf(model, example) : []));
  });
  fit.model.setup.calibration = calibrate(classes, assessments);
  return fit;
}

/** Fits the trees, pre-trains the network on weak labels, and tunes it on people's. */
function fitUncalibrated(
  train: readonly Example[],
  validation: readonly Example[],
  { classes, benchmarks, seed, epochs, onEpoch }: FitOptions,
): Fit {
  const structures = train.flatMap(({ structure }) => (structure ? [structure] : []));
  const metrics = train.flatMap(({ opcodes }) => (opcodes ? [opcodes.metrics] : []));
  const model = new RiskModel(
    {
      classes,
      structureScaler: fitScaler(structures, SOURCE_COLUMNS.names.length),
      metricScaler: fitScaler(metrics, BYTECODE_COLUMNS.names.length),
      treeShare: RECIPE.treeShare,
      calibration: calibrate(classes, []),
    },
    fitForests(train, validation, classes, weigher([...train, ...validation], benchmarks), seed),
  );
  const random = new Random(seed);
  model.network.parameters.initialize(random);

  const choicesOf = (examples: readonly Example[]) =>
    examples.map((example) => ({ evidence: evidenceOf(example, benchmarks), rows: rowsOf(model, example) }));
  // Drawing one of an example's inputs drops either stream, or neither, at random.
  const draw = (choices: ReturnType<typeof choicesOf>, { shares }: Stage) =>
    choices.flatMap(
      ({ evidence, rows }) => (random.next() < shares[evidence] && rows[random.below(rows.length)]) || [],
    );
  const choices = choicesOf(train);
  const run = (name: string, stage: Stage, rows: Row<NetworkInput>[]) =>
    optimise(
      model.network,
      {
        ...RECIPE,
        ...stage,
        decays: true,
        draw: () => draw(choices, stage),
        validation: rows,
        onEpoch: (epoch) => onEpoch?.(name, epoch),
      },
      random,
    );

  run('Pre-training', RECIPE.pretraining, []);
  const held = choicesOf(validation);
  const best = run(
    'Tuning',
    { ...RECIPE.tuning, epochs },
    INPUTS.flatMap(() => draw(held, RECIPE.tuning)),
  );
  return { model, best };
}

/** For each input that the example can give, a row for each view of which it has a label. */
function rowsOf(model: RiskModel, example: Example): Row<NetworkInput>[][] {
  const { classes } = model.setup;
  const known = targetsOf(example, classes);
  const views = VIEWS.map((view) => ({
    view,
    targets: classes.map((name, at) => (viewOf(name) === view ? known[at] : undefined)),
  })).filter(({ targets }) => targets.some((target) => target !== undefined));
  return INPUTS.flatMap((input) => streamsOf(example, input) ?? []).map((streams) =>
    views.map(({ view, targets }) => ({ input: model.encode(streams, view), targets })),
  );
}
