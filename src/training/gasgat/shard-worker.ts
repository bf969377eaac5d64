import { Tinypool } from 'tinypool';
import { GasGat } from '../../models/gasgat/network.ts';
import { type Job, ShardRunner, type Workspace } from './shards.ts';

const workspace: Workspace = Tinypool.workerData;
const model = new GasGat();
const runner = new ShardRunner(model, workspace);

export default function runShards(job: Job): void {
  model.parameters.assign(workspace.values);
  runner.run(job);
}
