import { Tinypool } from 'tinypool';
import { workerPath } from '../../engine/worker-path.ts';
import type { GraphTensors } from '../../graph/types.ts';
import type { GasGat, Outputs } from '../../models/gasgat/network.ts';
import { toColumns } from './columns.ts';
import { intoShards, type Job, type Lesson, runShards, SHARD_COUNT, type Share, type Workspace } from './shards.ts';

/** The classifier costs about as much as this many nodes. */
const NODES_PER_GRAPH = 5;

/** Runs `model` on threads, the calling one among them. Graphs are named by their index. */
export class Team {
  private readonly nextShard = new Int32Array(new SharedArrayBuffer(4));
  private readonly sum: Float32Array;
  private readonly others: { count: number; pool: Tinypool; workspace: Workspace } | undefined;

  constructor(
    private readonly model: GasGat,
    private readonly graphs: readonly GraphTensors[],
    threads: number,
  ) {
    const { arena, values } = model.parameters;
    this.sum = arena.floats(values.length);
    const count = Math.min(threads, SHARD_COUNT) - 1;
    if (count === 0) return;
    const vector = () => new Float32Array(new SharedArrayBuffer(values.byteLength));
    const workspace = {
      architecture: model.architecture,
      graphs: toColumns(graphs),
      values: vector(),
      gradients: Array.from({ length: SHARD_COUNT }, vector),
      nextShard: this.nextShard,
    };
    const filename = workerPath('gasgat-shard-worker');
    const pool = new Tinypool({ filename, workerData: workspace, minThreads: count, maxThreads: count });
    // The running task is rejected as well, and that is where the failure surfaces.
    pool.on('error', () => {});
    this.others = { count, pool, workspace };
  }

  /** Returns the weighted sum of the batch's losses, and sets the model's gradients to that sum's. */
  async learn(batch: readonly Lesson[], dropout: number): Promise<number> {
    const { sum } = this;
    const { arena, gradients } = this.model.parameters;
    const add = (part: Float32Array) => arena.kernels.addScaled(sum.byteOffset, part.byteOffset, 1, sum.length);
    const shards = intoShards(batch, ({ graph }) => this.work(graph));
    const shared = this.others?.workspace.gradients.slice(0, shards.length);
    arena.kernels.clear(sum.byteOffset, sum.length);
    // Alone, this thread meets the shards in order, and need not keep them.
    const keep = (shard: number) => (shared ? shared[shard]?.set(gradients) : add(gradients));
    const shares = await this.run({ kind: 'learn', shards, dropout }, keep);
    for (const part of shared ?? []) arena.scope(() => add(arena.copy(part)));
    gradients.set(sum);
    const losses = shares.flatMap((share) => share.losses).sort(([left], [right]) => left - right);
    return losses.reduce((total, [, loss]) => total + loss, 0);
  }

  async predict(graphs: readonly number[]): Promise<Outputs[]> {
    const shares = await this.run(
      { kind: 'predict', shards: intoShards(graphs, (graph) => this.work(graph)) },
      () => {},
    );
    const outputs = new Map(shares.flatMap((share) => share.outputs));
    return graphs.flatMap((graph) => outputs.get(graph) ?? []);
  }

  async close(): Promise<void> {
    await this.others?.pool.destroy();
  }

  private work(graph: number): number {
    return (this.graphs[graph]?.nodeCount ?? 0) + NODES_PER_GRAPH;
  }

  private run(job: Job, keep: (shard: number) => void): Promise<Share[]> {
    const { model, graphs, nextShard, others } = this;
    others?.workspace.values.set(model.parameters.values);
    Atomics.store(nextShard, 0, 0);
    const shares = others ? Array.from({ length: others.count }, (): Promise<Share> => others.pool.run(job)) : [];
    return Promise.all([...shares, (async () => runShards(model, graphs, job, nextShard, keep))()]);
  }
}
