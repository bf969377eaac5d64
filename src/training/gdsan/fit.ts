import { Random } from '../../core/random.ts';
import type { SecurityClass } from '../../core/result.ts';
import { BYTECODE_COLUMNS, SOURCE_COLUMNS } from '../../models/gdsan/columns.ts';
import { INPUTS, RiskModel } from '../../models/gdsan/model.ts';
import type { NetworkInput } from '../../models/gdsan/network.ts';
import { fitScaler } from '../../models/gdsan/scaler.ts';
import { calibrate, UNCALIBRATED } from './calibrate.ts';
import { type Benchmark, type Example, streamsOf, targetsOf } from './examples.ts';
import { fitForests, TREES } from './forests.ts';
import { type Epoch, optimise, type Row } from './optimise.ts';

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
  pretraining: {
    epochs: 3,
    learningRate: 0.003,
    shares: { 'two-sided': 0, 'one-sided': 0, twin: 1, injection: 1, 'tool-vote': 1, nobody: 0.5 },
  } satisfies Stage,
  /** Twins and presumed contracts stay in, since people's negatives are nearly all for Solidity 0.4. */
  tuning: {
    epochs: 25,
    learningRate: 0.004,
    shares: { 'two-sided': 1, 'one-sided': 0.08, twin: 0.2, injection: 0.02, 'tool-vote': 0, nobody: 0.12 },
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

export function evidenceOf({ labeller, pair, dataset }: Example, benchmarks: readonly Benchmark[]): Evidence {
  if (labeller !== 'people') return pair ? 'twin' : labeller;
  return benchmarks.some((benchmark) => benchmark.dataset === dataset) ? 'two-sided' : 'one-sided';
}

/** Fits the trees, pre-trains the network on weak labels, tunes it on people's, and calibrates the two together. `validation` picks the epoch and the calibration. */
export function fitRiskModel(
  train: readonly Example[],
  validation: readonly Example[],
  { classes, benchmarks, seed, epochs, onEpoch }: FitOptions,
): { model: RiskModel; best: Epoch } {
  const structures = train.flatMap(({ structure }) => (structure ? [structure] : []));
  const metrics = train.flatMap(({ opcodes }) => (opcodes ? [opcodes.metrics] : []));
  const model = new RiskModel(
    {
      classes,
      structureScaler: fitScaler(structures, SOURCE_COLUMNS.names.length),
      metricScaler: fitScaler(metrics, BYTECODE_COLUMNS.names.length),
      treeShare: RECIPE.treeShare,
      calibration: UNCALIBRATED,
    },
    fitForests(train, validation, classes, (example) => RECIPE.tuning.shares[evidenceOf(example, benchmarks)], seed),
  );
  const random = new Random(seed);
  model.network.parameters.initialize(random);

  const choicesOf = (examples: readonly Example[]) =>
    examples.map((example) => ({ evidence: evidenceOf(example, benchmarks), rows: rowsOf(model, example) }));
  // Drawing one of an example's rows drops either stream, or neither, at random.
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
  const twoSided = validation.filter((example) => evidenceOf(example, benchmarks) === 'two-sided');
  model.setup.calibration = calibrate(model, twoSided);
  return { model, best };
}

/** One row for each input that the example can give. */
function rowsOf(model: RiskModel, example: Example): Row<NetworkInput>[] {
  const targets = targetsOf(example, model.setup.classes);
  if (targets.every((target) => target === undefined)) return [];
  return INPUTS.flatMap((input) => streamsOf(example, input) ?? []).map((streams) => ({
    input: model.encode(streams),
    targets,
  }));
}
