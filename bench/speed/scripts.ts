// The parts that are scripts of their own, and print their own tables.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Inputs, Size, SourceRecord } from './inputs.ts';

/** About half of the records get a label, and so become graphs to train on. */
const TRAINING_RECORDS: Record<Size, number> = { small: 60, medium: 250, large: 1000 };

function runScript(name: string, ...args: string[]): string {
  const command = ['--import', 'tsx', join('bench', name), ...args];
  return execFileSync(process.execPath, command, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export const timeGrowth = () => runScript('growth.ts');

export async function timeTraining(inputs: Inputs): Promise<string> {
  const counts = inputs.sizes.map((size) => TRAINING_RECORDS[size]);
  const most = Math.max(...counts);
  const records: SourceRecord[] = [];
  for await (const record of inputs.records()) if (records.push(record) === most) break;
  const shares = counts.map((count) => String(count / most));
  const peer = inputs.python === undefined ? [] : ['--python', inputs.python];
  return runScript('training.ts', inputs.recordFile(records), '--shares', ...shares, ...peer);
}
