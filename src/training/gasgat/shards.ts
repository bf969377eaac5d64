import { Random } from '../../core/random.ts';
import type { GraphTensors } from '../../graph/types.ts';
import type { GasGat } from '../../models/gasgat/network.ts';
import { fromColumns, type GraphColumns } from './columns.ts';

/** Every batch is cut into this many, so that gradients are summed in one order however many threads there are. */
export const SHARD_COUNT = 8;

/** All in shared memory. */
export interface Workspace {
  graphs: GraphColumns;
  values: Float32Array;
  /** A vector for each shard. */
  gradients: Float32Array[];
  /** A loss for each shard. */
  losses: Float64Array;
  /** One for each graph. */
  probabilities: Float64Array;
  /** Threads claim shards from this counter. */
  nextShard: Int32Array;
}

export interface Lesson {
  graph: number;
  inefficient: boolean;
  weight: number;
  /** Of its dropout. */
  seed: number;
}

export type Job =
  { kind: 'learn'; shards: Lesson[][]; dropout: number } | { kind: 'predict'; shards: { graph: number }[][] };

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

/** What each thread does, the main one included. */
export class ShardRunner {
  private readonly graphs: GraphTensors[];

  constructor(
    private readonly model: GasGat,
    private readonly workspace: Workspace,
  ) {
    this.graphs = fromColumns(workspace.graphs);
  }

  run(job: Job): void {
    const { model } = this;
    const { gradients, losses, probabilities, nextShard } = this.workspace;
    for (let shard = Atomics.add(nextShard, 0, 1); shard < job.shards.length; shard = Atomics.add(nextShard, 0, 1)) {
      if (job.kind === 'predict') {
        for (const { graph } of job.shards[shard] ?? []) {
          probabilities[graph] = model.inspect(this.graph(graph), ({ probability }) => probability);
        }
        continue;
      }
      const examples = (job.shards[shard] ?? []).map(({ graph, inefficient, weight, seed }) => ({
        graph: this.graph(graph),
        inefficient,
        weight,
        training: { dropout: job.dropout, random: new Random(seed) },
      }));
      model.parameters.clearGradients();
      losses[shard] = model.learn(examples);
      gradients[shard]?.set(model.parameters.gradients);
    }
  }

  graph(index: number): GraphTensors {
    const graph = this.graphs[index];
    if (!graph) throw new RangeError(`There is no graph ${index}`);
    return graph;
  }
}
