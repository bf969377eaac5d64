import { deriveSeed, Random } from '../../core/random.ts';
import type { GraphTensors } from '../../graph/types.ts';
import type { Architecture } from '../../models/gasgat/architecture.ts';
import { GasGat, type Outputs } from '../../models/gasgat/network.ts';
import { Adam } from '../../nn/adam.ts';
import type { Cache } from '../cache.ts';
import { schedule } from '../schedule.ts';
import type { Target } from './objectives.ts';
import { Team } from './team.ts';

/** The paper's, from section 3.3.2. */
export const PAPER_RECIPE = {
  batchSize: 32,
  dropout: 0.3,
  learningRate: 1e-3,
  weightDecay: 1e-4,
  maximumNorm: 1,
  epochs: 200,
  patience: 20,
  /** The rate falls along a cosine through all the epochs, and not on plateaus. */
  anneals: false,
};
export type Recipe = typeof PAPER_RECIPE;

export const CHECKPOINT_FORMAT = { name: 'gasgat-checkpoint', version: 2 };

export interface LabelledGraph {
  graph: GraphTensors;
  target: Target;
  /** A batch's loss is the weighted mean. */
  weight: number;
}

export interface FitOptions {
  architecture: Architecture;
  recipe: Recipe;
  seed: number;
  threads: number;
  validation: readonly GraphTensors[];
  /** Scores the outputs for the validation part. Higher is better. */
  validate(outputs: Outputs[]): number;
  checkpoints: Cache;
  /** Of the checkpoint. */
  name: string;
  log(line: string): void;
}

export interface Epoch {
  loss: number;
  validation: number;
}

export interface Fit {
  /** With the weights of the best epoch. */
  model: GasGat;
  history: Epoch[];
  bestEpoch: number;
}

interface Checkpoint {
  metadata: { history: Epoch[]; steps: number };
  arrays: Record<'values' | 'best' | 'means' | 'variances', Float32Array>;
}

/** Trains on one part and picks the epoch on another. It never sees a test part. */
export async function fit(train: readonly LabelledGraph[], options: FitOptions): Promise<Fit> {
  const { architecture, recipe, seed, validation, checkpoints, name, log } = options;
  const model = new GasGat(architecture);
  const { parameters } = model;
  model.initialize(new Random(seed));
  const adam = new Adam(parameters, recipe);
  const history: Epoch[] = [];
  const best = parameters.values.slice();
  const saved = checkpoints.read<Checkpoint>(name);
  if (saved && saved.metadata.history.length <= recipe.epochs) {
    history.push(...saved.metadata.history);
    adam.steps = saved.metadata.steps;
    adam.means.set(saved.arrays.means);
    adam.variances.set(saved.arrays.variances);
    parameters.assign(saved.arrays.values);
    best.set(saved.arrays.best);
    log(`Resuming after epoch ${history.length}.`);
  }

  const team = new Team(model, [...train.map(({ graph }) => graph), ...validation], options.threads);
  const plan = () =>
    schedule(
      history.map((epoch) => epoch.validation),
      recipe.patience,
    );
  try {
    while (history.length < recipe.epochs && (recipe.anneals || !plan().isOver)) {
      const epoch = history.length + 1;
      const annealed = (1 + Math.cos((Math.PI * history.length) / recipe.epochs)) / 2;
      adam.learningRate = recipe.learningRate * (recipe.anneals ? annealed : plan().rateFactor);
      const loss = await runEpoch(team, adam, train, recipe, new Random(deriveSeed('epoch', seed, epoch)));
      const score = options.validate(await team.predict(validation.map((_, index) => train.length + index)));
      history.push({ loss, validation: score });
      if (plan().bestEpoch === epoch) best.set(parameters.values);
      checkpoints.write<Checkpoint>(name, {
        metadata: { history, steps: adam.steps },
        arrays: { values: parameters.values, best, means: adam.means, variances: adam.variances },
      });
      log(`Epoch ${epoch} of at most ${recipe.epochs}: loss ${loss.toFixed(4)}, validation ${score.toFixed(4)}`);
    }
  } finally {
    await team.close();
  }
  parameters.assign(best);
  return { model, history, bestEpoch: plan().bestEpoch };
}

/** Returns the mean loss. The team's graphs start with those of `train`. */
export async function runEpoch(
  team: Team,
  adam: Adam,
  train: readonly LabelledGraph[],
  recipe: Recipe,
  random: Random,
): Promise<number> {
  const order = random.shuffled(train.entries());
  let loss = 0;
  for (let start = 0; start < order.length; start += recipe.batchSize) {
    const batch = order.slice(start, start + recipe.batchSize);
    const total = batch.reduce((sum, [, { weight }]) => sum + weight, 0);
    const lessons = batch.map(([graph, { target, weight }]) => ({
      graph,
      target,
      weight: weight / total,
      seed: random.uint32(),
    }));
    loss += (await team.learn(lessons, recipe.dropout)) * batch.length;
    adam.step();
  }
  return loss / order.length;
}
