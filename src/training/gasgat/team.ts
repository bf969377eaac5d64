import { Tinypool } from 'tinypool';
import type { GraphTensors } from '../../graph/types.ts';
import type { GasGat } from '../../models/gasgat/network.ts';
import { workerPath } from '../worker-path.ts';
import { toColumns } from './columns.ts';
import { intoShards, type Job, type Lesson, SHARD_COUNT, ShardRunner, type Workspace } from './shards.ts';

/** The classifier costs about as much as this many nodes. */
const NODES_PER_GRAPH = 5;

/** Runs `model` on threads, the calling one among them. Graphs are named by their index. */
export class Team {
  private readonly workspace: Workspace;
  private readonly runner: ShardRunner;
  private readonly workers: number;
  private readonly pool: Tinypool | undefined;

  constructor(
    private readonly model: GasGat,
    graphs: readonly GraphTensors[],
    threads: number,
  ) {
    const vector = () => new Float32Array(new SharedArrayBuffer(model.parameters.values.byteLength));
    this.workspace = {
      graphs: toColumns(graphs),
      values: vector(),
      gradients: Array.from({ length: SHARD_COUNT }, vector),
      losses: new Float64Array(new SharedArrayBuffer(8 * SHARD_COUNT)),
      probabilities: new Float64Array(new SharedArrayBuffer(8 * graphs.length)),
      nextShard: new Int32Array(new SharedArrayBuffer(4)),
    };
    this.runner = new ShardRunner(model, this.workspace);
    this.workers = Math.min(threads, SHARD_COUNT) - 1;
    if (this.workers > 0) {
      const size = { minThreads: this.workers, maxThreads: this.workers };
      this.pool = new Tinypool({ filename: workerPath('gasgat-shard-worker'), workerData: this.workspace, ...size });
      // The running task is rejected as well, and that is where the failure surfaces.
      this.pool.on('error', () => {});
    }
  }

  /** Returns the weighted sum of the batch's losses, and sets the model's gradients to that sum's. */
  async learn(batch: readonly Lesson[], dropout: number): Promise<number> {
    const shards = this.shard(batch);
    await this.run({ kind: 'learn', shards, dropout });
    const { parameters } = this.model;
    const { arena, gradients } = parameters;
    parameters.clearGradients();
    for (const part of this.workspace.gradients.slice(0, shards.length)) {
      arena.scope(() => arena.kernels.addScaled(gradients.byteOffset, arena.copy(part).byteOffset, 1, part.length));
    }
    return this.workspace.losses.subarray(0, shards.length).reduce((sum, loss) => sum + loss, 0);
  }

  /** The probability that each is inefficient. */
  async predict(graphs: readonly number[]): Promise<number[]> {
    await this.run({ kind: 'predict', shards: this.shard(graphs.map((graph) => ({ graph }))) });
    return graphs.map((graph) => this.workspace.probabilities[graph] ?? Number.NaN);
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }

  private shard<Item extends { graph: number }>(items: readonly Item[]): Item[][] {
    return intoShards(items, ({ graph }) => this.runner.graph(graph).nodeCount + NODES_PER_GRAPH);
  }

  private async run(job: Job): Promise<void> {
    if (this.pool) this.workspace.values.set(this.model.parameters.values);
    Atomics.store(this.workspace.nextShard, 0, 0);
    const others = Array.from({ length: this.workers }, () => this.pool?.run(job));
    await Promise.all([...others, (async () => this.runner.run(job))()]);
  }
}
