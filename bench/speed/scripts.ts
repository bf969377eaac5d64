// The parts that are scripts of their own, and print their own tables.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Inputs, Size } from './inputs.ts';

/** About half of the records get a label, and so become graphs to train on. */
const TRAINING_RECORDS: Record<Size, number> = { small: 60, medium: 250, large: 1000 };
const QUEUED_RECORDS: Record<Size, number> = { small: 10, medium: 100, large: 500 };

function runScript(name: string, ...args: string[]): string {
  const command = ['--import', 'tsx', join('bench', name), ...args];
  return execFileSync(process.execPath, command, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export async function timeQueue(inputs: Inputs): Promise<string> {
  if (spawnSync('redis-server', ['--version']).error) return '**redis-server is missing**, so the queue was not timed.';
  const records = await inputs.records(Math.max(...inputs.sizes.map((size) => QUEUED_RECORDS[size])));
  return runScript('scale.ts', inputs.recordFile(records), '--only', 'all,queue');
}

export const timeGrowth = () => runScript('growth.ts');

export async function timeTraining(inputs: Inputs): Promise<string> {
  const counts = inputs.sizes.map((size) => TRAINING_RECORDS[size]);
  const most = Math.max(...counts);
  const shares = counts.map((count) => String(count / most));
  const peer = inputs.python === undefined ? [] : ['--python', inputs.python];
  return runScript('training.ts', inputs.recordFile(await inputs.records(most)), '--shares', ...shares, ...peer);
}
