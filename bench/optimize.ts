// Runs `solassay optimize --write` on one-file records, each in a process of its own, and sums up what it saves.
//   optimize.ts RECORDS.jsonl FOLDER [--allow LEVELS] [--recheck]
// FOLDER keeps each outcome, so a run resumes, and several runs can share the work.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { mean, sum } from 'simple-statistics';
import type { ContractSavings, OptimizeResult } from '../src/core/optimize-result.ts';
import { measure, median, type Usage } from './measure.ts';
import { type OneFileRecord, type Recheck, recheck } from './optimize-recheck.ts';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { allow: { type: 'string' }, recheck: { type: 'boolean' } },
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

function optimize({ sources, name, solc }: OneFileRecord, folder: string): { usage: Usage; result: OptimizeResult } {
  writeFileSync(join(folder, 'Main.sol'), Object.values(sources).join(''));
  const command = [process.execPath, resolve('dist/solassay.js'), 'optimize', 'Main.sol', '--write'];
  command.push('--format', 'json', '--out', 'result.json', ...(flags.allow ? ['--allow', flags.allow] : []));
  const usage = measure([...command, '--contract', name, '--solc', solc, '--optimizer-runs', '200'], folder, [0, 2]);
  return { usage, result: JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8')) };
}

const runs: { usage: Usage; result: OptimizeResult }[] = [];
const rechecks: Recheck[] = [];
for (const [index, record] of records.entries()) {
  const folder = join(root, String(index));
  const run = await kept(join(folder, 'run.json'), () => optimize(record, folder));
  if (run) runs.push(run);
  if (!flags.recheck || !run?.result.diff) continue;
  const text = readFileSync(join(folder, 'Main.sol'), 'utf8');
  const checked = await kept(join(folder, 'recheck.json'), () => recheck(record, text, run.result));
  if (checked?.difference) console.error(`${folder}: ${checked.difference}`);
  if (checked) rechecks.push(checked);
}

// A contract that could not be measured counts as saving nothing.
const contracts = runs.map(({ result }) => result.contracts[0]);
const measured = contracts.filter((contract) => contract !== undefined);
const share = (before = 0, after = 0) => (before > 0 ? 1 - after / before : 0);
const calls = (contract: ContractSavings | undefined, side: 'before' | 'after') =>
  sum((contract?.functions ?? []).map((row) => row[side]));
const deploySavings = contracts.map((contract) => share(contract?.deploy.before, contract?.deploy.after));
const callSavings = contracts.map((contract) => share(calls(contract, 'before'), calls(contract, 'after')));
const percent = (values: number[]) => `${(100 * mean(values)).toFixed(2)}%`;
console.table({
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
  ...(flags.recheck && {
    rechecked: rechecks.length,
    'transactions in the recheck': sum(rechecks.map(({ transactions }) => transactions)),
    'behaviour changed': rechecks.filter(({ difference }) => difference).length,
  }),
});
