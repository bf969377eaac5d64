import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { folderWith } from '../project/folder.ts';
import { CLEAN, solassay } from './run.ts';

const record = (id) => JSON.stringify({ id, sources: { 'A.sol': CLEAN } });
const results = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test('results keep the order of the input, whatever the number of threads', () => {
  const ids = Array.from({ length: 200 }, (_, index) => `record-${index}`);
  const cwd = folderWith({
    'a.jsonl': ids.slice(0, 90).map(record).join('\n'),
    'b.jsonl.gz': gzipSync(ids.slice(90).map(record).join('\n')),
  });
  const one = solassay(['scan', 'a.jsonl', 'b.jsonl.gz', '--threads', '1'], cwd);
  expect([one.status, one.stderr]).toEqual([
    0,
    'Scanned 200 records (200 ok, 0 partial, 0 failed): no findings.\nRisk: 0 high (above 0.8), 0 elevated (above 0.5), 0 moderate (above 0.2), 200 low.\n',
  ]);
  expect(results(one.stdout).map(({ id }) => id)).toEqual(ids);
  solassay(['scan', 'a.jsonl', 'b.jsonl.gz', '--threads', '3', '--out', 'out.jsonl'], cwd);
  expect(readFileSync(join(cwd, 'out.jsonl'), 'utf8')).toBe(one.stdout);
});

test('a broken record or archive fails alone', () => {
  const cwd = folderWith({
    'a.jsonl': [record('cut').slice(0, 30), 'null', '{"id":7,"runtime":"xy"}', record('good')].join('\n'),
    'b.jsonl.gz': gzipSync(record('lost')).subarray(0, 20),
    'c.jsonl': '',
    'd.jsonl': record('last'),
  });
  const { status, stdout } = solassay(['scan', 'a.jsonl', 'b.jsonl.gz', 'c.jsonl', 'd.jsonl'], cwd);
  const failed = (id, file, line) => ({
    id,
    status: 'failed',
    findings: [],
    problems: [{ kind: 'input', file, line }],
  });
  expect(status).toBe(2);
  expect(results(stdout)).toMatchObject([
    failed('cut', 'a.jsonl', 1),
    failed('a.jsonl:2', 'a.jsonl', 2),
    failed(7, 'a.jsonl', 3),
    { id: 'good', status: 'ok' },
    failed('b.jsonl.gz:1', 'b.jsonl.gz', 1),
    failed('c.jsonl:1', 'c.jsonl', 1),
    { id: 'last', status: 'ok' },
  ]);
});

test.each([
  [['a.jsonl', '--out', 'link.jsonl'], /is the input a.jsonl/],
  [['gone.jsonl', '--out', 'a.jsonl'], /cannot read gone.jsonl: no such file/],
  [['a.jsonl', '--out', 'absent/out.jsonl'], /cannot write/],
  [['a.jsonl', '--threads', '0'], /whole number/],
])('%j is refused, and nothing is lost', (args, message) => {
  const cwd = folderWith({ 'a.jsonl': record('a'), 'link.jsonl': { link: 'a.jsonl' } });
  expect(solassay(['scan', ...args], cwd)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(readFileSync(join(cwd, 'a.jsonl'), 'utf8')).toBe(record('a'));
});
