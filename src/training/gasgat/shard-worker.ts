import { Tinypool } from 'tinypool';
import { GasGat } from '../../models/gasgat/network.ts';
import { fromColumns } from './columns.ts';
import { type Job, runShards, type Share, type Workspace } from './shards.ts';

const { architecture, graphs: columns, values, gradients, nextShard }: Workspace = Tinypool.workerData;
const model = new GasGat(architecture);
const graphs = fromColumns(columns);

export default function runJob(job: Job): Share {
  model.parameters.assign(values);
  return runShards(model, graphs, job, nextShard, (shard) => gradients[shard]?.set(model.parameters.gradients));
}
