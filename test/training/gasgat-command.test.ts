import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';

/** Odd families write storage in a loop. Filler blurs the sizes. */
function record(family) {
  const filler = Array.from(
    { length: family % 5 },
    (_, n) => `function f${n}() external pure returns (uint) { return ${n}; }`,
  );
  const body = family % 2 ? 'for (uint i; i < n; ++i) while (n > 1) add(--n);' : 'add(n);';
  const text = `pragma solidity 0.8.28; contract C { uint total; ${filler.join(' ')}
    function run(uint n) external { ${body} } function add(uint n) internal { total += n; } }`;
  return JSON.stringify({ family, sources: { 'C.sol': text } });
}

const RECORDS = Array.from({ length: 300 }, (_, index) => record(index % 200)).join('\n');
const train = (out, ...flags) => ['train', 'gasgat', 'records.jsonl', '--out', out, '--epochs', '40', ...flags];

test('trains from records, and after a kill resumes to the same weights on other threads', async () => {
  const cwd = folderWith({ 'records.jsonl': `${RECORDS}\n{"family":"empty","sources":{"E.sol":""}}` });
  const read = (path) => readFileSync(join(cwd, path));
  const whole = solassay(train('whole', '--threads', '1'), cwd);
  expect(whole.status, whole.stderr).toBe(0);
  expect(whole.stderr).toContain('Left out 1 of the records');
  expect(whole.stdout).toMatch(/GasGAT +1\.0000 +1\.0000 +1\.0000\nGraph size +0\.\d+.*\nMajority class/);
  expect(JSON.parse(read('whole/gasgat.json')).data).toMatchObject({ records: 301, graphs: 200 });

  const child = spawn(process.execPath, [BIN, ...train('killed', '--threads', '2')], { cwd });
  child.stderr.on('data', (text) => text.includes('Epoch') && child.kill('SIGKILL'));
  await once(child, 'exit');
  const resumed = solassay(train('killed', '--threads', '2'), cwd);
  expect(resumed.stderr).toContain('Resuming after epoch');
  expect(resumed.stderr).not.toContain('Analysed');
  expect(read('killed/gasgat.weights').equals(read('whole/gasgat.weights'))).toBe(true);
  expect(read('killed/gasgat.json').toString()).toBe(read('whole/gasgat.json').toString());

  writeFileSync(join(cwd, 'records.jsonl'), RECORDS);
  const changed = solassay(train('killed', '--epochs', '1', '--per-family', '2', '--limit', '250'), cwd);
  expect(changed.stderr).toContain('Analysed 250 of 250');
});

test.each([
  ['{"sources":{"C.sol":""}}', 'records.jsonl:2: the record needs a "family"'],
  ['{"family":', 'records.jsonl:2: not valid JSON'],
  ['{"family":1,"sources":[]}', 'records.jsonl:2: "sources" must be an object'],
  [record(2), 'different gas scores'],
])('refuses bad or too little data: %#', (line, message) => {
  const cwd = folderWith({ 'records.jsonl': `${record(0)}\n${line}` });
  const { status, stderr } = solassay(train('out'), cwd);
  expect(stderr).toContain(message);
  expect(status).toBe(2);
  expect(existsSync(join(cwd, 'out', 'gasgat.weights'))).toBe(false);
});
