import type { Random } from '../../core/random.ts';
import type { Pass } from '../../models/gdsan/kernels.ts';
import { maskedCrossEntropy, type Targets } from '../../models/gdsan/loss.ts';
import { Adam, type AdamOptions } from '../../nn/adam.ts';
import type { ParameterSet } from '../../nn/parameters.ts';

const BATCH_SIZE = 64;

/** GD-SAN in either configuration, or a baseline. */
export interface Network<Input> {
  parameters: ParameterSet;
  norm?: { moments: Float32Array };
  forward(batch: readonly Input[], dropoutSeed?: number): Pass<unknown>;
}

export interface Row<Input> {
  input: Input;
  targets: Targets;
}

export interface Epoch {
  epoch: number;
  trainingLoss: number;
  validationLoss: number;
}

export interface Course<Input> extends AdamOptions {
  epochs: number;
  /** It stops after this many epochs without a lower validation loss. */
  patience: number;
  /** Whether the learning rate falls linearly towards zero. */
  decays: boolean;
  /** The rows of one epoch. */
  draw(): Row<Input>[];
  /** Without any, the last epoch is kept. */
  validation: readonly Row<Input>[];
  onEpoch?(epoch: Epoch): void;
}

/** Leaves the network as it was after the epoch with the lowest validation loss. */
export function optimise<Input>(network: Network<Input>, course: Course<Input>, random: Random): Epoch {
  const { parameters, norm } = network;
  const { epochs, patience, validation } = course;
  const adam = new Adam(parameters, course);
  const snapshot = (epoch: Epoch) => ({ epoch, values: parameters.values.slice(), moments: norm?.moments.slice() });
  let best = snapshot({ epoch: 0, trainingLoss: Number.NaN, validationLoss: Number.POSITIVE_INFINITY });
  for (let epoch = 1; epoch <= epochs && epoch - best.epoch.epoch <= patience; epoch++) {
    if (course.decays) adam.learningRate = course.learningRate * (1 - (epoch - 1) / epochs);
    const trainingLoss = meanLoss(network, random.shuffled(course.draw()), { adam, random });
    const result = { epoch, trainingLoss, validationLoss: meanLoss(network, validation) };
    course.onEpoch?.(result);
    if (validation.length === 0 || result.validationLoss < best.epoch.validationLoss) best = snapshot(result);
  }
  parameters.assign(best.values);
  norm?.moments.set(best.moments ?? []);
  return best.epoch;
}

/** With `learning`, also takes a step for each batch. */
function meanLoss<Input>(
  network: Network<Input>,
  rows: readonly Row<Input>[],
  learning?: { adam: Adam; random: Random },
): number {
  // Even batches: batch norm cannot work on a last batch of one or two rows.
  const batches = Math.ceil(rows.length / BATCH_SIZE);
  const edge = (index: number) => Math.round((index * rows.length) / batches);
  let sum = 0;
  for (let index = 0; index < batches; index++) {
    const batch = rows.slice(edge(index), edge(index + 1));
    network.parameters.arena.scope(() => {
      const inputs = batch.map(({ input }) => input);
      const targets = batch.map(({ targets }) => targets);
      const pass = network.forward(inputs, learning?.random.uint32());
      sum += batch.length * maskedCrossEntropy(pass.output, targets);
      if (learning) pass.backward(pass.output);
    });
    learning?.adam.step();
  }
  return sum / rows.length;
}
