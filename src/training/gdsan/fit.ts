import { BYTECODE_METRICS } from '../../bytecode/features.ts';
import { Random } from '../../core/random.ts';
import type { SecurityClass } from '../../core/result.ts';
import { maskedCrossEntropy, type Targets } from '../../models/gdsan/loss.ts';
import { RiskModel } from '../../models/gdsan/model.ts';
import type { NetworkInput } from '../../models/gdsan/network.ts';
import { fitScaler } from '../../models/gdsan/scaler.ts';
import { Adam } from '../../nn/adam.ts';
import { type Example, INPUTS, type Labeller, streamsOf, targetsOf } from './examples.ts';

export const RECIPE = {
  batchSize: 64,
  /** At the first epoch. It falls linearly towards zero. */
  learningRate: 0.002,
  weightDecay: 0.001,
  maximumNorm: 5,
  /** The chance that an example is drawn in an epoch: weaker labels weigh less. */
  weights: { people: 1, injection: 0.1, 'tool-vote': 0.1, nobody: 0.5 } satisfies Record<Labeller, number>,
};

export interface Epoch {
  epoch: number;
  trainingLoss: number;
  validationLoss: number;
}

export interface FitOptions {
  classes: SecurityClass[];
  structureFeatures: readonly string[];
  seed: number;
  epochs: number;
  onEpoch?: (epoch: Epoch) => void;
}

interface Row {
  input: NetworkInput;
  targets: Targets;
}

/** Returns the model as it was after the epoch with the lowest loss on `validation`. */
export function fitRiskModel(
  train: readonly Example[],
  validation: readonly Example[],
  { classes, structureFeatures, seed, epochs, onEpoch }: FitOptions,
): { model: RiskModel; best: Epoch } {
  const model = new RiskModel({
    classes,
    structureFeatures,
    structureScaler: fitScaler(
      train.flatMap(({ structure }) => (structure ? [structure] : [])),
      structureFeatures.length,
    ),
    metricScaler: fitScaler(
      train.flatMap(({ opcodes }) => (opcodes ? [opcodes.metrics] : [])),
      BYTECODE_METRICS.length,
    ),
  });
  const { parameters, norm } = model.network;
  const random = new Random(seed);
  parameters.initialize(random);
  const adam = new Adam(parameters, RECIPE);

  const choices = train.map((example) => ({ weight: RECIPE.weights[example.labeller], rows: rowsOf(model, example) }));
  const validationRows = validation.flatMap((example) => rowsOf(model, example));
  const snapshot = (epoch: Epoch) => ({ ...epoch, values: parameters.values.slice(), moments: norm.moments.slice() });
  let best = snapshot({ epoch: 0, trainingLoss: Number.NaN, validationLoss: Number.POSITIVE_INFINITY });

  for (let epoch = 1; epoch <= epochs; epoch++) {
    adam.learningRate = RECIPE.learningRate * (1 - (epoch - 1) / epochs);
    // Drawing one of an example's rows drops either stream, or neither, at random.
    const drawn = choices.flatMap(
      ({ weight, rows }) => (random.next() < weight && rows[random.below(rows.length)]) || [],
    );
    const trainingLoss = meanLoss(model, random.shuffled(drawn), { adam, random });
    const result = { epoch, trainingLoss, validationLoss: meanLoss(model, validationRows) };
    onEpoch?.(result);
    if (result.validationLoss < best.validationLoss) best = snapshot(result);
  }
  const { values, moments, ...chosen } = best;
  parameters.assign(values);
  norm.moments.set(moments);
  return { model, best: chosen };
}

/** One row for each input that the example can give. */
function rowsOf(model: RiskModel, example: Example): Row[] {
  const targets = targetsOf(example, model.setup.classes);
  return INPUTS.flatMap((input) => streamsOf(example, input) ?? []).map((streams) => ({
    input: model.encode(streams),
    targets,
  }));
}

/** With `learning`, also takes a step for each batch. */
function meanLoss({ network }: RiskModel, rows: Row[], learning?: { adam: Adam; random: Random }): number {
  // Even batches: batch norm cannot work on a last batch of one or two rows.
  const batches = Math.ceil(rows.length / RECIPE.batchSize);
  const edge = (index: number) => Math.round((index * rows.length) / batches);
  let sum = 0;
  for (let index = 0; index < batches; index++) {
    const batch = rows.slice(edge(index), edge(index + 1));
    network.arena.scope(() => {
      const pass = network.forward(
        batch.map(({ input }) => input),
        learning?.random.uint32(),
      );
      sum +=
        batch.length *
        maskedCrossEntropy(
          pass.output,
          batch.map(({ targets }) => targets),
        );
      if (learning) pass.backward(pass.output);
    });
    learning?.adam.step();
  }
  return sum / rows.length;
}
