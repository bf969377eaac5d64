import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkRecord } from '../../src/engine/check-record.ts';
import { gasModelAt } from '../../src/models/gasgat/model.ts';
import { BIN, solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

const FAMILIES = Array.from({ length: 72 }, (_, family) => family);
const lines = (make) => FAMILIES.map((family) => JSON.stringify(make(family))).join('\n');

/** A family has none, one or two loops that write storage. The last few are for an old compiler. */
function record(family) {
  const loop = 'for (uint i; i < n; ++i) add(i);';
  const text = `pragma solidity ${family < 66 ? '0.8.28' : '0.6.12'}; contract C { uint public total;
    function run(uint n) external { add(n); ${loop.repeat(family % 3)} } function add(uint n) internal { total += n; } }`;
  return { id: `r${family}`, family, sources: { 'C.sol': text } };
}

/** Invented figures, far above what the price list gives. */
function measurement(family) {
  const mean = 60_000 + 5000 * (family % 3);
  const callShare = (family % 3) / 10;
  const functions = [{ signature: 'run(uint256)', mean, growth: [], before: mean, after: mean * (1 - callShare) }];
  return { version: 1, id: `r${family}`, contracts: [{ name: 'C', functions, recoverable: { callShare, functions } }] };
}

const FILES = {
  'records.jsonl': lines(record),
  'measured.jsonl': lines(measurement),
  'labels.jsonl': lines((family) => ({ id: `r${family}`, score: 2 - (family % 3) })),
};
const train = (out, threads) =>
  `train gasgat records.jsonl --measured measured.jsonl --out ${out} --folds 3 --threads ${threads}`.split(' ');

/** The library, `check` and `scan` predict the invented figures with these weights, and refuse files that are not weights. */
function expectUsable(cwd, path) {
  const gasOf = ({ contracts }) => contracts[0].gas.functions[0].gas;
  const own = gasOf(checkRecord(record(0), { gasWeights: join(cwd, path) }));
  expect(Math.abs(own / 60_000 - 1)).toBeLessThan(0.15);
  expect(gasOf(checkRecord(record(0)))).toBeLessThan(30_000);
  writeFileSync(join(cwd, 'C.sol'), record(0).sources['C.sol']);
  writeFileSync(join(cwd, 'one.jsonl'), JSON.stringify(record(0)));
  for (const command of ['check C.sol --format json', 'scan one.jsonl --threads 1']) {
    expect(gasOf(JSON.parse(solassay([...command.split(' '), '--gas-weights', path], cwd).stdout))).toBe(own);
  }

  writeFileSync(join(cwd, 'cut'), readFileSync(join(cwd, path)).subarray(0, 5000));
  const foreign = join(import.meta.dirname, '../../weights/gdsan.weights');
  for (const [command, file, cause] of [
    ['check C.sol', foreign, 'not gasgat of version'],
    ['check C.sol', 'absent', 'no such file'],
    ['scan one.jsonl', 'cut', 'is damaged'],
  ]) {
    const { status, stdout, stderr } = solassay([...command.split(' '), '--gas-weights', file], cwd);
    expect(stdout + stderr).toMatch(new RegExp(`cannot use the weights .*${cause}`));
    expect(status).toBe(2);
  }
}

test('learns measured gas, and after a kill resumes to the same weights on other threads', async () => {
  const cwd = folderWith(FILES);
  const read = (path) => readFileSync(join(cwd, path));
  const whole = solassay(train('whole', 1), cwd);
  expect(whole.status, whole.stderr).toBe(0);
  expect(whole.stdout).toMatch(/Shipped \| +Network \| +Trees \| Static estimate/);
  const { test: scores, crossValidation } = JSON.parse(read('whole/gasgat.json')).scores;
  expect(crossValidation.Shipped.optimizedContracts).toBe(FAMILIES.length);
  for (const name of ['Shipped', 'Network', 'Trees']) expect(scores[name].medianFactor).toBeLessThan(1.1);
  expect(scores['Static estimate'].medianFactor).toBeGreaterThan(3);
  expect(gasModelAt(join(cwd, 'whole/gasgat.weights')).network.architecture).toMatchObject({
    width: 32,
    entryOutputs: 3,
  });

  expectUsable(cwd, 'whole/gasgat.weights');

  const child = spawn(process.execPath, [BIN, ...train('killed', 2)], { cwd });
  child.stderr.on('data', (text) => text.includes('Epoch') && child.kill('SIGKILL'));
  await once(child, 'exit');
  const resumed = solassay(train('killed', 2), cwd);
  expect(resumed.stderr).toContain('Resuming after epoch');
  expect(resumed.stderr).not.toContain('Analysed');
  expect(read('killed/gasgat.weights').equals(read('whole/gasgat.weights'))).toBe(true);
  expect(read('killed/gasgat.json').toString()).toBe(read('whole/gasgat.json').toString());
});

test('the study writes its tables and pictures, and fits nothing when it is run again', () => {
  const cwd = folderWith(FILES);
  const flags = '--labels labels.jsonl --measured measured.jsonl --out out --epochs 2 --threads 1';
  const study = () => solassay(`evaluate gasgat records.jsonl ${flags}`.split(' '), cwd);
  const first = study();
  expect(first.status, first.stderr).toBe(0);
  // The labels of B are the reverse of A's, and the savings are in the same order.
  expect(first.stdout).toMatch(/\| B .* -1\.00 \|\n\| Measured savings .* 1\.00 \|/);
  expect(first.stdout).toMatch(/\| GasGAT, improved +\| +100\.00 ± 0\.00/);
  expect(first.stdout).toMatch(/\| The mean of those two +\| +100\.00 \| +100\.00/);
  expect(first.stdout).toContain('on 4 contracts for Solidity 0.5 to 0.7');
  expect(readFileSync(join(cwd, 'out/gasgat-study.md'), 'utf8')).toBe(first.stdout);
  expect(readFileSync(join(cwd, 'out/gasgat-loss.svg'), 'utf8')).toContain('Fold 5');
  expect(study()).toMatchObject({ stdout: first.stdout, stderr: '' });
});

test.each([
  ['records.jsonl', '{"sources":{"C.sol":""}}', 'records.jsonl:1: the record needs a "family"'],
  ['measured.jsonl', '{"id":', 'measured.jsonl:1: not valid JSON'],
  ['measured.jsonl', '{"version":9,"id":1,"contracts":[]}', 'measured.jsonl:1: "version"'],
  ['measured.jsonl', JSON.stringify(measurement(0)), 'too few families'],
])('refuses bad or too little data: %#', (file, text, message) => {
  const cwd = folderWith({ ...FILES, [file]: text });
  const { status, stderr } = solassay(train('out', 1), cwd);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
  expect(existsSync(join(cwd, 'out', 'gasgat.weights'))).toBe(false);
});
