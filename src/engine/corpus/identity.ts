import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import manifest from '../../../package.json' with { type: 'json' };
import { attempt, failingAs } from '../../core/errors.ts';
import { packageFile } from '../../package-file.ts';
import { hashWorker, workerPath } from '../worker-path.ts';
import { type Job, type LocalFiles, runsContracts } from './job.ts';

/** What a result depends on beside its record and its job. The keys are words for messages. */
export type Identity = Record<string, string>;

/** Rejects with an `InputError` if the user's rules or weights are faulty, which would otherwise fail every record. */
export async function identify(job: Job, { ruleModules = [], riskWeights, gasWeights }: LocalFiles): Promise<Identity> {
  const rules = ruleModules.length > 0 ? await (await import('../../rules/load.ts')).loadRules(ruleModules) : [];
  if (riskWeights !== undefined) (await import('../../models/gdsan/load.ts')).riskModelAt(riskWeights);
  if (gasWeights !== undefined) (await import('../../models/gasgat/model.ts')).gasModelAt(gasWeights);
  // A module may only pass on the rules of others.
  const loaded = rules.map((rule) => `${JSON.stringify(rule)}${rule.check}`);
  return {
    version: manifest.version,
    build: digest([], [hashWorker(workerPath(`${job.command}-worker`))]),
    weights: digest(modelFiles(job)),
    '--rules': digest(ruleModules, loaded),
    '--risk-weights': digest(riskWeights === undefined ? [] : [riskWeights]),
    '--gas-weights': digest(gasWeights === undefined ? [] : [gasWeights]),
    ...(runsContracts(job) && { solc: versionOf('solc'), 'z3-solver': versionOf('z3-solver') }),
  };
}

/** Such as `version 0.2.0, not 0.1.0`. Undefined if the two are the same. */
export function difference(found: object, wanted: object): string | undefined {
  const [left, right] = [new Map(Object.entries(found)), new Map(Object.entries(wanted))];
  const shown = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? 'none'));
  const key = [...left.keys(), ...right.keys()].find((name) => shown(left.get(name)) !== shown(right.get(name)));
  return key && `${key} ${shown(left.get(key))}, not ${shown(right.get(key))}`;
}

/** Changes when a file that a new worker would load does. */
export function stamp(job: Job, { ruleModules = [], riskWeights, gasWeights }: LocalFiles): string {
  const files = [workerPath(`${job.command}-worker`), ...modelFiles(job), ...ruleModules, riskWeights, gasWeights];
  return files.map((file) => file && statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
}

function modelFiles(job: Job): string[] {
  const names = ['build/kernels.wasm', 'weights/gasgat.weights', 'weights/gdsan.weights'];
  return job.command === 'scan' && job.models ? names.map(packageFile) : [];
}

function digest(files: readonly string[], texts: string[] = []): string {
  const parts = [...files.map(readWhole), ...texts];
  if (parts.length === 0) return 'none';
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest('hex')
    .slice(0, 16);
}

function readWhole(file: string): Buffer {
  return failingAs(`cannot read ${file}`, () => readFileSync(file));
}

function versionOf(name: string): string {
  return attempt(() => createRequire(import.meta.url)(`${name}/package.json`).version) ?? 'none';
}
