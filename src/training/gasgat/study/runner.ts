import { hash } from 'node:crypto';
import { hashWorker, workerPath } from '../../../engine/worker-path.ts';
import type { Outputs } from '../../../models/gasgat/network.ts';
import { predictForest } from '../../../nn/forest.ts';
import { Cache } from '../../cache.ts';
import { type Answer, measureClasses, measureRegression } from '../../metrics.ts';
import type { Split } from '../../split.ts';
import { fitForest } from '../../trees.ts';
import type { Sample } from '../dataset.ts';
import { CHECKPOINT_FORMAT, type Epoch, fit, PAPER_RECIPE } from '../fit.ts';
import { type Contender, callsOnly, type Network, type Trees } from './contenders.ts';

export type Item = Sample & { actual: number };

export interface Task {
  name: string;
  /** 1 for regression. */
  classes: number;
  folds: Split<Item>[];
  /** Also answered by each fold's model. */
  transfer?: Item[];
}

/** One contender on one fold. */
export interface Run {
  validation: Answer[];
  test: Answer[];
  transfer: Answer[];
  /** Empty for trees. */
  history: Epoch[];
}

export interface RunOptions {
  seed: number;
  /** Of the paper's protocol. */
  epochs: number;
  patience: number;
  threads: number;
  cacheFolder: string;
  log(line: string): void;
}

/** Fits contenders to tasks. Every run is kept, and a network's every epoch. */
export class Runner {
  private readonly program = hashWorker(workerPath('gasgat-shard-worker'));

  constructor(
    private readonly dataKey: string,
    private readonly options: RunOptions,
  ) {}

  async run(task: Task, contender: Contender): Promise<Run[]> {
    const { seed, epochs, patience, cacheFolder, log } = this.options;
    const runs: Run[] = [];
    for (const [index, fold] of task.folds.entries()) {
      const labels = [...Object.values(fold), task.transfer ?? []].map((part) =>
        part.map(({ id, actual }) => [id, actual]),
      );
      const followsPaper = !('columns' in contender || contender.recipe);
      const inputs = [this.dataKey, this.program, seed, followsPaper && patience, contender, task.classes, labels];
      const key = hash('sha256', JSON.stringify(inputs));
      const cache = new Cache(cacheFolder, CHECKPOINT_FORMAT, key, log);
      // Epochs are kept apart from answers, so that a run with more of them goes on from the last.
      const checkpoint = `run-${key.slice(0, 16)}`;
      const name = `${checkpoint}-answers-${followsPaper ? epochs : ''}`;
      let run = cache.read<{ metadata: Run; arrays: Record<string, never> }>(name)?.metadata;
      if (!run) {
        log(`${task.name}: ${contender.name}, fold ${index + 1} of ${task.folds.length}.`);
        const { predict, history } =
          'columns' in contender
            ? this.fitTrees(task, fold, contender)
            : await this.fitNetwork(task, fold, contender, cache, checkpoint);
        const answer = (items: Item[] = []) => items.map((item) => ({ actual: item.actual, predicted: predict(item) }));
        run = {
          validation: answer(fold.validation),
          test: answer(fold.test),
          transfer: answer(task.transfer),
          history,
        };
        cache.write(name, { metadata: run, arrays: {} });
      }
      runs.push(run);
    }
    return runs;
  }

  private async fitNetwork(
    { classes }: Task,
    { train, validation }: Split<Item>,
    network: Network,
    checkpoints: Cache,
    name: string,
  ) {
    const { seed, epochs, patience, threads, log } = this.options;
    const graphOf = ({ graph }: Item) => (network.callsOnly ? callsOnly(graph) : graph);
    const weightOf = balancing(train, classes);
    const decide = ({ graph }: Outputs) => decision(Array.from(graph));
    const context = network.context ? (train[0]?.graph.context.length ?? 0) - network.context.without : 0;
    const labelled = train.map((item) => ({
      graph: graphOf(item),
      target: classes > 1 ? { label: item.actual } : { value: item.actual },
      weight: weightOf(item),
    }));
    const { model, history } = await fit(labelled, {
      architecture: { ...network.architecture, outputs: classes, context },
      recipe: network.recipe ?? { ...PAPER_RECIPE, epochs, patience },
      validation: validation.map(graphOf),
      validate(outputs) {
        const answers = outputs.map((output, at) => ({
          actual: validation[at]?.actual ?? 0,
          predicted: decide(output),
        }));
        return classes > 1 ? measureClasses(answers, classes).macroF1 : measureRegression(answers).rSquared;
      },
      ...{ seed, threads, checkpoints, name, log },
    });
    return { history, predict: (item: Item) => decide(model.predict(graphOf(item))) };
  }

  /** Three classes are one forest for each against the rest. */
  private fitTrees({ classes }: Task, { train, validation }: Split<Item>, { columns }: Trees) {
    const weightOf = columns > 0 ? balancing(train, classes) : () => 1;
    const featuresOf = ({ graph }: Item) => graph.context.subarray(0, columns);
    const forests = (classes === 3 ? [0, 1, 2] : [1]).map((label) => {
      const rows = (items: Item[]) =>
        items.map((item) => ({
          features: featuresOf(item),
          target: classes > 1 ? Number(item.actual === label) : item.actual,
          weight: weightOf(item),
        }));
      const loss = classes > 1 ? 'logistic' : 'squared';
      return fitForest(rows(train), { loss, seed: this.options.seed, validation: rows(validation) });
    });
    const predict = (item: Item) => {
      const margins = forests.map((forest) => predictForest(forest, featuresOf(item)));
      return decision(classes === 2 ? [0, ...margins] : margins);
    };
    return { history: [], predict };
  }
}

/** The likeliest class, or the one value. */
function decision(outputs: number[]): number {
  return outputs.length > 1 ? outputs.indexOf(Math.max(...outputs)) : (outputs[0] ?? 0);
}

/** Each class weighs the same in all. */
function balancing(train: Item[], classes: number): (item: Item) => number {
  if (classes === 1) return () => 1;
  const sizes = Array.from({ length: classes }, (_, label) => train.filter(({ actual }) => actual === label).length);
  return ({ actual }) => train.length / (classes * (sizes[actual] ?? 1));
}
