// Runs `solassay optimize --write` on one-file records, each in a process of its own, by default and with every level.
//   optimize.ts RECORDS.jsonl FOLDER [--recheck]
// FOLDER keeps each outcome, so a run resumes, and several runs can share the work.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { mean, median, sum } from 'simple-statistics';
import type { ContractSavings, OptimizeResult } from '../src/core/optimize-result.ts';
import { measure, SOLASSAY, type Usage } from './measure.ts';
import { type OneFileRecord, type Recheck, recheck } from './optimize-recheck.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { recheck: { type: 'boolean' } },
});
const [recordsFile = '', root = ''] = positionals;
const records: OneFileRecord[] = readFileSync(recordsFile, 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line));

/** Undefined while another run is at it. */
async function kept<Value>(path: string, job: () => Value | Promise<Value>): Promise<Value | undefined> {
  if (mkdirSync(`${path}.claim`, { recursive: true })) writeFileSync(path, JSON.stringify(await job()));
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

interface Run {
  usage: Usage;
  result: OptimizeResult;
  text: string;
}

function optimize({ sources, name, solc }: OneFileRecord, folder: string, levels: string[]): Run {
  writeFileSync(join(folder, 'Main.sol'), Object.values(sources).join(''));
  const command = [...SOLASSAY, 'optimize', 'Main.sol', '--write', ...levels];
  command.push('--format', 'json', '--out', 'result.json', '--contract', name, '--solc', solc);
  const usage = measure([...command, '--optimizer-runs', '200'], folder, [0, 2]);
  const read = (file: string) => readFileSync(join(folder, file), 'utf8');
  return { usage, result: JSON.parse(read('result.json')), text: read('Main.sol') };
}

/** A contract that could not be measured counts as saving nothing. */
function summary(runs: Run[]): Record<string, string | number> {
  const contracts = runs.map(({ result }) => result.contracts[0]);
  const measured = contracts.filter((contract) => contract !== undefined);
  const share = (before = 0, after = 0) => (before > 0 ? 1 - after / before : 0);
  const calls = (contract: ContractSavings | undefined, side: 'before' | 'after') =>
    sum((contract?.functions ?? []).map((row) => row[side]));
  const deploySavings = contracts.map((contract) => share(contract?.deploy.before, contract?.deploy.after));
  const callSavings = contracts.map((contract) => share(calls(contract, 'before'), calls(contract, 'after')));
  const percent = (values: number[]) => `${(100 * mean(values)).toFixed(2)}%`;
  return {
    contracts: runs.length,
    measured: percent(contracts.map((contract) => Number(contract !== undefined))),
    'functions called': percent(
      measured.map(({ functions, unreached }) => functions.length / (functions.length + unreached.length || 1)),
    ),
    improved: percent(deploySavings.map((saved, index) => Number(saved > 0 || (callSavings[index] ?? 0) > 0))),
    'deployment saving': percent(deploySavings),
    'call saving': percent(callSavings),
    'rewrites accepted': sum(runs.map(({ result }) => result.rewrites.filter(({ accepted }) => accepted).length)),
    'median CPU s': median(runs.map(({ usage }) => usage.cpuSeconds)).toFixed(1),
    'median wall s': median(runs.map(({ usage }) => usage.wallSeconds)),
    'most MB': Math.round(Math.max(...runs.map(({ usage }) => usage.megabytes))),
  };
}

const LEVELS = { 'layout,errors': ['--allow', 'layout,errors'], safe: [] };
const runs = new Map(Object.keys(LEVELS).map((level): [string, Run[]] => [level, []]));
const rechecks: Recheck[] = [];
for (const [index, record] of records.entries()) {
  const own: Run[] = [];
  for (const [level, levelFlags] of Object.entries(LEVELS)) {
    const folder = join(root, level, String(index));
    const run = await kept(join(folder, 'run.json'), () => optimize(record, folder, levelFlags));
    if (!run) continue;
    runs.get(level)?.push(run);
    own.push(run);
  }
  const changed = own.filter(({ result }) => result.diff);
  if (!flags.recheck || own.length < runs.size || changed.length === 0) continue;
  const checked = await kept(join(root, 'recheck', `${index}.json`), () => recheck(record, changed));
  for (const difference of checked?.differences ?? []) console.error(`record ${index}: ${difference}`);
  if (checked) rechecks.push(checked);
}

console.table(Object.fromEntries([...runs].map(([level, done]) => [level, summary(done)])));
if (flags.recheck) {
  console.table({
    contracts: rechecks.length,
    transactions: sum(rechecks.map(({ transactions }) => transactions)),
    differences: sum(rechecks.map(({ differences }) => differences.length)),
  });
}
