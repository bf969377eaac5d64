import { deriveSeed, Random } from '../../core/random.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { GasGat } from '../../models/gasgat/network.ts';
import { Adam } from '../../nn/adam.ts';
import type { Cache } from '../cache.ts';
import { measure, type Prediction } from '../metrics.ts';
import { schedule } from '../schedule.ts';
import type { Split } from '../split.ts';
import { Team } from './team.ts';

/** The paper's, from section 3.3.2. */
export const HYPERPARAMETERS = { batchSize: 32, dropout: 0.3, learningRate: 1e-3, weightDecay: 1e-4, maximumNorm: 1 };
const CHECKPOINT = 'checkpoint';

export interface LabelledGraph {
  graph: GraphTensors;
  inefficient: boolean;
}

/** A graph of a team, by its index. */
export interface Member {
  graph: number;
  inefficient: boolean;
}

export interface FitOptions {
  seed: number;
  /** At most. */
  epochs: number;
  threads: number;
  checkpoints: Cache;
  log(line: string): void;
}

export interface Epoch {
  loss: number;
  validationF1: number;
}

export interface Fit {
  /** With the weights of the best epoch. */
  model: GasGat;
  history: Epoch[];
  bestEpoch: number;
  validation: Prediction[];
  test: Prediction[];
}

interface Checkpoint {
  metadata: { history: Epoch[]; steps: number };
  arrays: Record<'values' | 'best' | 'means' | 'variances', Float32Array>;
}

/** Trains on one part, picks the epoch on the second, and only then looks at the third. */
export async function fit(split: Split<LabelledGraph>, options: FitOptions): Promise<Fit> {
  const { seed, epochs, checkpoints, log } = options;
  const graphs: GraphTensors[] = [];
  const enrol = (part: LabelledGraph[]) =>
    part.map(({ graph, inefficient }) => ({ graph: graphs.push(graph) - 1, inefficient }));
  const [train, validation, test] = [enrol(split.train), enrol(split.validation), enrol(split.test)];

  const model = new GasGat();
  const { parameters } = model;
  parameters.initialize(new Random(seed));
  const adam = new Adam(parameters, HYPERPARAMETERS);
  const history: Epoch[] = [];
  const best = parameters.values.slice();
  const saved = checkpoints.read<Checkpoint>(CHECKPOINT);
  if (saved && saved.metadata.history.length <= epochs) {
    history.push(...saved.metadata.history);
    adam.steps = saved.metadata.steps;
    adam.means.set(saved.arrays.means);
    adam.variances.set(saved.arrays.variances);
    parameters.assign(saved.arrays.values);
    best.set(saved.arrays.best);
    log(`Resuming after epoch ${history.length}.`);
  }

  const team = new Team(model, graphs, options.threads);
  const plan = () => schedule(history.map(({ validationF1 }) => validationF1));
  const predict = async (part: Member[]) => {
    const scores = await team.predict(part.map(({ graph }) => graph));
    return scores.map((score, index) => ({ score, positive: part[index]?.inefficient === true }));
  };
  try {
    while (history.length < epochs && !plan().isOver) {
      const started = performance.now();
      const epoch = history.length + 1;
      adam.learningRate = HYPERPARAMETERS.learningRate * plan().rateFactor;
      const loss = await runEpoch(team, adam, train, new Random(deriveSeed('epoch', seed, epoch)));
      const validationF1 = measure(await predict(validation)).macroF1;
      history.push({ loss, validationF1 });
      if (plan().bestEpoch === epoch) best.set(parameters.values);
      checkpoints.write<Checkpoint>(CHECKPOINT, {
        metadata: { history, steps: adam.steps },
        arrays: { values: parameters.values, best, means: adam.means, variances: adam.variances },
      });
      const seconds = ((performance.now() - started) / 1000).toFixed(1);
      log(
        `Epoch ${epoch} of ${epochs}: loss ${loss.toFixed(4)}, validation macro F1 ${validationF1.toFixed(4)}, ${seconds} s`,
      );
    }
    parameters.assign(best);
    return {
      model,
      history,
      bestEpoch: plan().bestEpoch,
      validation: await predict(validation),
      test: await predict(test),
    };
  } finally {
    await team.close();
  }
}

/** Returns the mean loss. Each class weighs the same in all, and a batch's loss is its weighted mean. */
export async function runEpoch(team: Team, adam: Adam, members: readonly Member[], random: Random): Promise<number> {
  const { batchSize, dropout } = HYPERPARAMETERS;
  const positives = members.filter(({ inefficient }) => inefficient).length;
  const classWeight = ({ inefficient }: Member) => 1 / (inefficient ? positives : members.length - positives);
  const order = random.shuffled(members);
  let loss = 0;
  for (let start = 0; start < order.length; start += batchSize) {
    const batch = order.slice(start, start + batchSize);
    const total = batch.reduce((sum, member) => sum + classWeight(member), 0);
    const lessons = batch.map((member) => ({ ...member, weight: classWeight(member) / total, seed: random.uint32() }));
    loss += (await team.learn(lessons, dropout)) * batch.length;
    adam.step();
  }
  return loss / order.length;
}
