import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { check, checkRecord, fetchCorpus, graph, optimize, profile, scan } from '../../src/index.ts';
import { readMeasurements } from '../../src/training/gasgat/label-files.ts';
import { address, services } from '../addresses/services.ts';
import { pageAt } from '../docs/pages.ts';
import { folderWith } from '../project/folder.ts';

// A sample is never written again. A new version of a format gets a sample of its own.
const SAMPLES = 'test/formats/samples';
const textOf = (name) => readFileSync(join(SAMPLES, name), 'utf8');
const sample = (name) => JSON.parse(textOf(name));
const copy = (edit = (text) => text) =>
  folderWith({
    ...Object.fromEntries(readdirSync(SAMPLES).map((name) => [name, edit(textOf(name))])),
    list: `${address(1)}\n${address(2)}`,
  });
const fromTheFuture = () => copy((text) => text.replace(/("(?:version|fetchVersion|solassay\w+)": ?)1\b/, '$199'));

/** Such as `findings.line: number`. */
function fieldsOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, path));
  if (typeof value !== 'object') return value === undefined ? [] : [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

/** Which classes, reasons and paths there are is up to the models. */
const isFixed = (field) => !/\.(?:classes|reasons|paths)\./.test(field);

test.each([
  ['check-1.json', (cwd) => check('.', { cwd })],
  ['graph-1.json', (cwd) => graph('.', { cwd })],
  ['profile-1.json', (cwd) => profile('.', { cwd, gasPrice: 20 })],
  ['optimize-1.json', (cwd) => optimize('.', { cwd })],
])('a reader of %s finds all its fields in what is written today', async (name, write) => {
  const today = await write(copy());
  const present = new Set(fieldsOf(today));
  expect(today.version).toBe(sample(name).version);
  expect(fieldsOf(sample(name)).filter((field) => isFixed(field) && !present.has(field))).toEqual([]);
});

describe('a stored file is read, and refused under a version from the future', () => {
  test('a baseline', () => {
    const run = (cwd) => check('.', { cwd, baseline: 'baseline-1.json', only: ['unprotected-selfdestruct'] });
    expect(run(copy())).toMatchObject({ status: 'ok', findings: [], suppressed: { baseline: 1 } });
    expect(run(fromTheFuture()).problems).toMatchObject([{ message: expect.stringContaining('version 99') }]);
  });

  test('a profile', async () => {
    const dearer = copy((text) => text.replace('total += amounts[i];', 'total += amounts[i]; total += i;'));
    const { comparison } = await profile('.', { cwd: dearer, against: 'profile-1.json' });
    expect(comparison.changes).toContainEqual(expect.objectContaining({ subject: 'add(uint256[])', sameCalls: true }));
    await expect(profile('.', { cwd: fromTheFuture(), against: 'profile-1.json' })).rejects.toThrow('version 1');
  });

  test('a scenario', async () => {
    const { status, contracts } = await profile('.', { cwd: copy(), scenario: 'scenario-1.json' });
    expect(status).toBe('ok');
    expect(contracts[0].functions[0].calls).toBeGreaterThan(sample('profile-1.json').contracts[0].functions[0].calls);
    await expect(profile('.', { cwd: fromTheFuture(), scenario: 'scenario-1.json' })).rejects.toThrow('version 1');
  });

  test('measurements', async () => {
    const read = (cwd) => readMeasurements([join(cwd, 'measurement-1.jsonl')]);
    expect((await read(copy())).get('tally')[0].recoverable.callShare).toBeGreaterThan(0);
    await expect(read(fromTheFuture())).rejects.toThrow('version');
  });

  test('a journal, which tells that its results are from another build', async () => {
    const resume = (cwd) => scan([join(cwd, 'corpus-1.jsonl')], { out: join(cwd, 'results-1.jsonl'), models: false });
    await expect(resume(copy())).rejects.toThrow('it was made with');
    await expect(resume(fromTheFuture())).rejects.toThrow('version 99');
  });

  test('a fetched corpus', async () => {
    const { options, requests } = await services({});
    const resume = (cwd) => fetchCorpus(join(cwd, 'list'), { ...options, out: join(cwd, 'corpus-1.jsonl') });
    expect([(await resume(copy())).earlier, requests]).toEqual([2, []]);
    expect(checkRecord(sample('corpus-1.jsonl'))).toMatchObject({ status: 'ok', contracts: [{ name: 'Tally' }] });
    await expect(resume(fromTheFuture())).rejects.toThrow('version 99');
  });
});

describe('the manual', () => {
  const { text, spans } = pageAt('docs/reference/formats.md');

  test('lists the version of each format', () => {
    const listed = [...text.matchAll(/^\| \[?([\w -]+?)(?:\]\S+)? \| (\d+) \|/gm)].map(([, name, version]) => [
      name,
      +version,
    ]);
    const weights = (model) => JSON.parse(readFileSync(`weights/${model}.json`, 'utf8')).model.version;
    expect(Object.fromEntries(listed)).toEqual({
      'Check result': sample('check-1.json').version,
      Graph: sample('graph-1.json').version,
      'Optimize result': sample('optimize-1.json').version,
      Profile: sample('profile-1.json').version,
      Measurement: sample('measurement-1.jsonl').version,
      Baseline: sample('baseline-1.json').solassayBaseline,
      Scenario: sample('scenario-1.json').version,
      'Fetched corpus': sample('corpus-1.jsonl').fetchVersion,
      Journal: JSON.parse(textOf('results-1.jsonl.journal').split('\n')[0]).solassayJournal,
      'GasGAT weights': weights('gasgat'),
      'GD-SAN weights': weights('gdsan'),
    });
  });

  test.each(['check-1.json', 'profile-1.json', 'optimize-1.json', 'measurement-1.jsonl'])(
    'names each field of %s',
    (name) => {
      const named = new Set(spans.flatMap((span) => span.split('.')));
      const keys = fieldsOf(sample(name))
        .filter(isFixed)
        .flatMap((field) => field.split(':')[0].split('.').slice(1));
      expect([...new Set(keys)].filter((key) => !named.has(key))).toEqual([]);
    },
  );
});
