import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOf, ResultFile } from '../../src/engine/corpus/result-file.ts';
import { BIN, solassay } from '../cli/run.ts';
import { folderWith } from '../project/folder.ts';
import { corpus, eventually, linesOf, RULES, record, start, textOf } from './support.ts';

function isRunning(pid) {
  try {
    // One that nobody has reaped can still be signalled.
    return process.kill(pid, 0) && !/\) Z /.test(textOf('/proc', `${pid}/stat`));
  } catch {
    return false;
  }
}

test('a scan that is killed goes on where it stopped, and sums up the whole file', async () => {
  const cwd = folderWith({ 'in.jsonl': corpus(100, 70), 'rules.mjs': RULES });
  const scan = ['scan', 'in.jsonl', '--rules', 'rules.mjs', '--threads', '1'];
  const whole = solassay([...scan, '--riskiest', 'whole-risks.jsonl'], cwd);
  const args = [...scan, '--out', 'out.jsonl', '--riskiest', 'risks.jsonl'];

  writeFileSync(join(cwd, 'gate'), '');
  const killed = start(args, cwd);
  await eventually(() => textOf(cwd, 'held') && linesOf(textOf(cwd, 'out.jsonl.journal')).length).toBe(1 + 64);
  await killed.stop('SIGKILL');
  await eventually(() => isRunning(Number(textOf(cwd, 'held')))).toBe(false);
  expect(['out.jsonl', 'risks.jsonl'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);

  rmSync(join(cwd, 'gate'));
  truncateSync(join(cwd, 'out.jsonl.partial'), readFileSync(join(cwd, 'out.jsonl.partial')).length - 20);
  const resumed = solassay(args, cwd);
  expect(resumed.stderr).toBe(whole.stderr.replace('100 records', '100 records, 63 of them in an earlier run'));
  expect(resumed.status).toBe(2);
  expect(textOf(cwd, 'out.jsonl')).toBe(whole.stdout);
  expect(linesOf(textOf(cwd, 'risks.jsonl'))).toHaveLength(7);
  expect(textOf(cwd, 'risks.jsonl')).toBe(textOf(cwd, 'whole-risks.jsonl'));
  expect(existsSync(join(cwd, 'out.jsonl.partial'))).toBe(false);
});

test('finished results are added to or kept, and replaced only with --overwrite', () => {
  const cwd = folderWith({ 'in.jsonl': record('a'), 'rules.mjs': RULES, 'notes.txt': 'mine' });
  const scan = (...args) => solassay(['scan', 'in.jsonl', '--rules', 'rules.mjs', '--out', 'out.jsonl', ...args], cwd);
  expect(scan().status).toBe(1);
  expect(scan()).toMatchObject({ status: 1, stderr: expect.stringContaining('1 of them in an earlier run') });
  const before = textOf(cwd, 'out.jsonl');
  const refusal = (...args) => {
    const { status, stderr } = scan(...args);
    expect([status, textOf(cwd, 'out.jsonl'), textOf(cwd, 'notes.txt')]).toEqual([2, before, 'mine']);
    return stderr;
  };
  expect(refusal('--info')).toContain('it was made with info false, not true');
  expect(refusal('--riskiest', 'notes.txt')).toContain('it holds something else');
  expect(refusal('--out', 'notes.txt')).toContain('it exists, and has no journal');
  writeFileSync(join(cwd, 'rules.mjs'), `${RULES}\n`);
  expect(refusal()).toContain('it was made with --rules');
  expect(scan('--overwrite').stderr).toContain('Scanned 1 record (1 ok');
});

test('a record that hangs, exhausts memory or kills its process fails alone', () => {
  const names = ['Bank', 'Hangs', 'Prints', 'Hoards', 'Dies', 'Bank'];
  const cwd = folderWith({ 'in.jsonl': names.map((name, id) => record(id, name)).join('\n'), 'rules.mjs': RULES });
  const limits = ['--time-limit', '4', '--memory-limit', '200', '--threads', '2'];
  const { status, stdout } = solassay(['scan', 'in.jsonl', '--rules', 'rules.mjs', '--no-models', ...limits], cwd);
  const failed = (id, kind, message) => ({ id, status: 'failed', problems: [{ kind, message, line: id + 1 }] });
  expect(status).toBe(2);
  expect(linesOf(stdout).map((line) => JSON.parse(line))).toMatchObject([
    { id: 0, status: 'ok' },
    failed(1, 'limit', 'passed the time limit of 4 s for one record'),
    { id: 2, status: 'ok' },
    failed(3, 'limit', 'ran out of memory, of which a worker may use 200 MiB'),
    failed(4, 'internal', 'stopped its worker: SIGUSR2'),
    { id: 5, status: 'ok' },
  ]);
});

test('a full disk stops a scan, and the same command then finishes it', () => {
  const cwd = folderWith({ 'in.jsonl': corpus(60) });
  const args = ['scan', 'in.jsonl', '--no-models', '--threads', '1', '--out', 'out.jsonl'];
  const whole = solassay(args.slice(0, -2), cwd).stdout;
  const blocks = Math.floor((whole.length - 1) / 512);
  const limited = ['-c', `ulimit -f ${blocks}; exec "$0" "$@"`, process.execPath, BIN, ...args];
  const full = spawnSync('/bin/sh', limited, { cwd, encoding: 'utf8' });
  expect(full).toMatchObject({ status: 2, stderr: 'error: cannot write out.jsonl: file too large\n' });
  expect(solassay(args, cwd).stderr).toContain('60 records, 32 of them in an earlier run (59 ok');
  expect(textOf(cwd, 'out.jsonl')).toBe(whole);
});

const itemsOf = (texts, file = 'in.jsonl') =>
  texts.map((text, index) => ({ file, line: index + 1, bytes: Buffer.from(text) }));
const resultOf = ({ bytes }) => `${JSON.stringify({ id: `é${bytes}` })}\n`;
const ITEMS = itemsOf(['a', 'a', 'b', 'c']);

/** Opens the file as a run does. `rest` are the items that it still lacks. */
async function reopen(cwd, items, origin = { build: 'one' }) {
  const file = new ResultFile(join(cwd, 'out'), origin, [], false);
  const iterator = (async function* () {
    yield* items;
  })();
  const kept = [];
  const first = await file.skipFinished(iterator, (text) => kept.push(text));
  file.begin(first !== undefined);
  const append = (some) => some.length > 0 && file.append(some.map(resultOf), some.map(digestOf));
  return { file, append, rest: items.slice(kept.length) };
}

async function complete(cwd, items, origin?) {
  const { file, append, rest } = await reopen(cwd, items, origin);
  append(rest);
  file.finish();
  return rest.length;
}

test('wherever either file is cut or zeroed, each record ends up there once', async () => {
  const cwd = folderWith({});
  await complete(cwd, ITEMS);
  const [results, journal] = ['out', 'out.journal'].map((name) => readFileSync(join(cwd, name)));
  const header = journal.indexOf('\n') + 1;
  const ends = [fc.nat(results.length), fc.integer({ min: header, max: journal.length }), fc.nat(40)];
  await fc.assert(
    fc.asyncProperty(...ends, async (resultsEnd, journalEnd, zeros) => {
      rmSync(join(cwd, 'out'));
      writeFileSync(join(cwd, 'out.partial'), Buffer.concat([results.subarray(0, resultsEnd), Buffer.alloc(zeros)]));
      writeFileSync(join(cwd, 'out.journal'), journal.subarray(0, journalEnd));
      const whole = [results.subarray(0, resultsEnd), journal.subarray(header, journalEnd)];
      expect(await complete(cwd, ITEMS)).toBe(4 - Math.min(...whole.map((bytes) => linesOf(`${bytes}`).length)));
      expect([textOf(cwd, 'out'), textOf(cwd, 'out.journal')]).toEqual([`${results}`, `${journal}`]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('an input that has grown is added to', async () => {
  const cwd = folderWith({});
  await complete(cwd, ITEMS.slice(0, 3));
  expect(await complete(cwd, ITEMS)).toBe(1);
  expect(textOf(cwd, 'out')).toBe(ITEMS.map(resultOf).join(''));
});

const edit = (name, change) => (cwd) => writeFileSync(join(cwd, name), change(textOf(cwd, name)));
test.each([
  ['its line 3 is of another record than in.jsonl:3', { items: itemsOf(['a', 'a', 'B', 'c']) }],
  ['its line 1 is of another record than moved.jsonl:1', { items: itemsOf(['a', 'a', 'b', 'c'], 'moved.jsonl') }],
  ['it holds more records than the input', { items: ITEMS.slice(0, 3) }],
  ['it was made with build one, not two', { origin: { build: 'two' } }],
  ['its line 3 has been changed', { change: edit('out', (text) => text.replace('b', 'B')) }],
  ['its line 5 has been changed', { change: edit('out', (text) => `${text}a note`) }],
  ['its journal has version 9, not 1', { change: edit('out.journal', (text) => text.replace('1', '9')) }],
  ['is not its journal', { change: edit('out.journal', () => 'my diary') }],
  ['out.partial exist', { change: edit('out.partial', () => 'more') }],
])('is refused, and no file changes: %s', async (message, { items = ITEMS, origin, change }) => {
  const cwd = folderWith({});
  await complete(cwd, ITEMS);
  change?.(cwd);
  const contents = () => readdirSync(cwd).map((name) => [name, textOf(cwd, name)]);
  const before = contents();
  await expect(complete(cwd, items, origin)).rejects.toThrow(message);
  expect(contents()).toEqual(before);
});

test('of two runs on one file, one stops', async () => {
  const cwd = folderWith({});
  const first = await reopen(cwd, ITEMS);
  first.append(ITEMS.slice(0, 2));
  await complete(cwd, ITEMS);
  expect(() => first.append(ITEMS.slice(2))).toThrow('another program is changing it');
  first.file.close();
  expect(textOf(cwd, 'out')).toBe(ITEMS.map(resultOf).join(''));
});
