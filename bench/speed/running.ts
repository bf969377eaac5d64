// The commands that compile and run contracts.

import { join } from 'node:path';
import solc from 'solc/package.json' with { type: 'json' };
import { measure, SOLASSAY } from '../measure.ts';
import { type Inputs, linesIn, OPENZEPPELIN, recordOf, type Size, type SourceRecord } from './inputs.ts';
import { paragraphs, table, usageCells } from './timing.ts';

const CONTRACTS: Record<Size, [folder: string, file: string, contract: string]> = {
  small: ['examples/staking/src', 'StakingPool.sol', 'StakingPool'],
  medium: ['examples/market/src', 'Market.sol', 'Market'],
  large: [OPENZEPPELIN, 'governance/TimelockController.sol', 'TimelockController'],
};

function timeRunning(inputs: Inputs, argumentsFor: (target: string, record: SourceRecord) => string[]): string {
  const rows = inputs.sizes.map((size) => {
    const [folder, file, contract] = CONTRACTS[size];
    const cwd = inputs.project(folder);
    const target = join('src', file);
    const record = { ...recordOf(cwd, target), contract };
    const command = [...SOLASSAY, ...argumentsFor(target, record), '--offline', '--solc', solc.version];
    const usage = measure(['env', `SOLASSAY_CACHE=${inputs.folder()}`, ...command], cwd, [0, 1]);
    return { Contract: contract, 'Lines with imports': linesIn(Object.values(record.sources)), ...usageCells(usage) };
  });
  return paragraphs(table(rows), `One run each, with solc ${solc.version} and an empty cache.`);
}

export const timeDeepCheck = (inputs: Inputs) => timeRunning(inputs, (target) => ['check', '--deep', target]);
export const timeProfile = (inputs: Inputs) => timeRunning(inputs, (target) => ['profile', target]);
export const timeOptimize = (inputs: Inputs) => timeRunning(inputs, (target) => ['optimize', target]);
export const timeMeasure = (inputs: Inputs) =>
  timeRunning(inputs, (_, record) => ['measure', inputs.recordFile([record]), '--out', 'measured.jsonl']);
