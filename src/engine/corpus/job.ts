import type { Hardfork } from '../../chain/evm/hardforks.ts';
import type { MeasureSettings } from '../../core/measurement.ts';
import type { CheckResult, Problem } from '../../core/result.ts';
import type { DeepOptions } from '../deep.ts';
import { measuredLine } from '../measure-output.ts';
import { failedResult } from '../results.ts';
import { toScanLine } from '../scan-line.ts';
import { type Item, placed, recoverId } from './items.ts';

export interface ScanTask {
  command: 'scan';
  models: boolean;
  info: boolean;
  deep?: Omit<DeepOptions, 'emitTests'>;
}

export interface MeasureTask {
  command: 'measure';
  settings: MeasureSettings & { hardfork: Hardfork };
  offline?: boolean;
}

export type Task = ScanTask | MeasureTask;

/** What is done with each record. It holds no path and no code, so it may go through a queue. */
export type Job = Task & { timeLimit: number; memoryLimit: number };

/** The paths that a job uses. They are always given on the machine that does the work. */
export interface LocalFiles {
  ruleModules?: readonly string[];
  riskWeights?: string;
  gasWeights?: string;
  emitTests?: string;
}

/** One line of output, already as text so that the main process only counts and writes. */
export interface Line {
  text: string;
  status: CheckResult['status'];
  /** The size of the process that made it. */
  residentBytes?: number;
}

/** Such a job takes seconds for a record, where a plain scan takes milliseconds. */
export function runsContracts(task: Task): boolean {
  return task.command === 'measure' || task.deep !== undefined;
}

/** The line of a record that no worker could answer for. */
export function failedLine(task: Task, item: Item, problem: Problem): Line {
  const [id, problems] = [recoverId(item), placed([problem], item)];
  return task.command === 'scan'
    ? toScanLine(id, failedResult(problems))
    : measuredLine(id, task.settings, { problems, contracts: [] });
}
