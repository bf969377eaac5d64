import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../project/folder.ts';
import { solassay } from './run.ts';

const counter = (body) => `contract Counter { uint a; uint b; function bump() external { ${body} } }`;

test('profile fails CI when gas grows past the threshold', () => {
  const cwd = folderWith({ 'A.sol': counter('a++;') });
  expect(solassay(['profile', '--format', 'json', '--out', 'old.json'], cwd).status).toBe(0);
  writeFileSync(join(cwd, 'A.sol'), counter('a++; b++;'));
  const { status, stdout } = solassay(['profile', '--against', 'old.json'], cwd);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/Counter bump\(\).*over the threshold/)]);
  expect(solassay(['profile', '--against', 'old.json', '--threshold', '150'], cwd).status).toBe(0);
});

test('measure goes on after a kill, and with nothing but its own output', () => {
  const record = (id) => JSON.stringify({ id, sources: { 'A.sol': counter('a++;') } });
  const cwd = folderWith({
    'in.jsonl': [record('a'), '{broken', record('a'), record('b')].join('\n'),
    'other.jsonl': record('c'),
    'notes.txt': 'mine',
  });
  const out = join(cwd, 'out.jsonl');
  const measure = (...args) => solassay(['measure', '--threads', '1', '--out', 'out.jsonl', ...args], cwd);
  expect(measure('in.jsonl').status).toBe(2);
  const whole = readFileSync(out, 'utf8');
  const lines = whole.trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line)).map(({ id, status }) => `${id} ${status}`)).toEqual([
    'a ok',
    'in.jsonl:2 failed',
    'a ok',
    'b ok',
  ]);

  writeFileSync(out, `${lines[0]}\n${lines[1]}\n${lines[2].slice(0, 50)}`);
  expect(measure('in.jsonl').stderr).toContain('4 records, 2 of them in an earlier run');
  expect(measure('in.jsonl', '--seed', '5').stderr).toContain('it was made with settings');
  expect(measure('other.jsonl').stderr).toContain('another record');
  expect(readFileSync(out, 'utf8')).toBe(whole);
  expect(measure('in.jsonl', '--out', 'notes.txt').stderr).toContain('has no journal');
  expect(readFileSync(join(cwd, 'notes.txt'), 'utf8')).toBe('mine');
});

test('measure finds the share that rewrites recover', () => {
  const source = 'contract Fee { uint rate = 3; uint total; function pay(uint x) external { total = x / rate; } }';
  const cwd = folderWith({ 'in.jsonl': JSON.stringify({ sources: { 'A.sol': source } }) });
  solassay(
    ['measure', 'in.jsonl', '--out', 'out.jsonl', '--job', 'optimize', '--allow', 'layout', '--effort', '0.2'],
    cwd,
  );
  const [{ recoverable }] = JSON.parse(readFileSync(join(cwd, 'out.jsonl'), 'utf8')).contracts;
  const [{ before, after }] = recoverable.functions;
  expect(before - after).toBeGreaterThanOrEqual(2100);
  expect(recoverable.callShare).toBeCloseTo(1 - after / before);
});
