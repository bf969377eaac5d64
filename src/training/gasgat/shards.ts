import { Random } from '../../core/random.ts';
import type { GraphTensors } from '../../graph/types.ts';
import type { Architecture } from '../../models/gasgat/architecture.ts';
import type { GasGat, Outputs } from '../../models/gasgat/network.ts';
import type { GraphColumns } from './columns.ts';
import { judge, type Target } from './objectives.ts';

/** Every batch is cut into this many, so that gradients are summed in one order however many threads there are. */
export const SHARD_COUNT = 8;

/** The arrays lie in shared memory. */
export interface Workspace {
  architecture: Architecture;
  graphs: GraphColumns;
  values: Float32Array;
  /** A vector for each shard. */
  gradients: Float32Array[];
  /** Threads claim shards from this counter. */
  nextShard: Int32Array;
}

export interface Lesson {
  graph: number;
  target: Target;
  weight: number;
  /** Of its dropout. */
  seed: number;
}

export type Job = { kind: 'learn'; shards: Lesson[][]; dropout: number } | { kind: 'predict'; shards: number[][] };

/** What one thread did of a job: the loss of each shard, or the outputs for each graph. */
export interface Share {
  losses: [shard: number, loss: number][];
  outputs: [graph: number, outputs: Outputs][];
}

/** Shards of about equal work. They depend on the items alone. */
export function intoShards<Item>(items: readonly Item[], work: (item: Item) => number): Item[][] {
  const shards = Array.from({ length: Math.min(SHARD_COUNT, items.length) }, () => ({ load: 0, items: [] as Item[] }));
  for (const item of items.toSorted((left, right) => work(right) - work(left))) {
    const lightest = shards.reduce((least, shard) => (shard.load < least.load ? shard : least));
    lightest.load += work(item);
    lightest.items.push(item);
  }
  return shards.sort((left, right) => right.load - left.load).map((shard) => shard.items);
}

/** What each thread does, the main one included. `keep` takes a shard's gradients from the model. */
export function runShards(
  model: GasGat,
  graphs: readonly GraphTensors[],
  job: Job,
  nextShard: Int32Array,
  keep: (shard: number) => void,
): Share {
  const share: Share = { losses: [], outputs: [] };
  const graphAt = (index: number) => {
    const graph = graphs[index];
    if (!graph) throw new RangeError(`There is no graph ${index}`);
    return graph;
  };
  for (let shard = Atomics.add(nextShard, 0, 1); shard < job.shards.length; shard = Atomics.add(nextShard, 0, 1)) {
    if (job.kind === 'predict') {
      for (const graph of job.shards[shard] ?? []) share.outputs.push([graph, model.predict(graphAt(graph))]);
      continue;
    }
    const examples = (job.shards[shard] ?? []).map(({ graph, target, weight, seed }) => ({
      graph: graphAt(graph),
      training: { dropout: job.dropout, random: new Random(seed) },
      judge: (outputs: Outputs) => judge(target, weight, graphAt(graph), outputs),
    }));
    model.parameters.clearGradients();
    share.losses.push([shard, model.learn(examples)]);
    keep(shard);
  }
  return share;
}
