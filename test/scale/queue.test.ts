import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../../bench/redis.ts';
import { readOffer } from '../../src/engine/queue/protocol.ts';
import { measure, runWorker, scan } from '../../src/index.ts';
import { folderWith } from '../project/folder.ts';
import { corpus, eventually, linesOf, RULES, record, start, textOf } from './support.ts';

const PASSWORD = 'se/cr@et';
const CORPUS = corpus(100, 70);
const SCAN = ['scan', 'in.jsonl', '--rules', 'rules.mjs', '--no-models'];
const isSkipped = !process.env.CI && spawnSync('redis-server', ['--version']).status !== 0;

let local: Promise<string> | undefined;

async function setUp(...settings) {
  const redis = await RedisServer.launch(PASSWORD, ...settings);
  onTestFinished(() => redis.remove());
  const cwd = folderWith({ 'in.jsonl': CORPUS, 'rules.mjs': RULES });
  const queue = ['--queue', redis.url];
  local ??= start([...SCAN, '--threads', '1'], cwd).ended.then(({ stdout }) => stdout);
  return {
    redis,
    cwd,
    expected: await local,
    worker: () => start(['worker', ...queue, '--threads', '1', '--rules', 'rules.mjs'], cwd),
    scanner: (lease, ...args) => start([...SCAN, ...queue, '--lease', `${lease}`, ...args], cwd),
    shutGate: () => writeFileSync(join(cwd, 'gate'), ''),
    held: () => eventually(() => textOf(cwd, 'held')).not.toBe(''),
    openGate: () => rmSync(join(cwd, 'gate')),
    keys: (pattern = '*') => redis.ask('keys', pattern),
  };
}

function serve(options) {
  const stop = new AbortController();
  const notices = [];
  const ended = runWorker({ threads: 1, signal: stop.signal, onNotice: (text) => notices.push(text), ...options });
  onTestFinished(() => {
    stop.abort();
    return ended;
  });
  return notices;
}

test('no path or module can come from the queue', () => {
  const job = { command: 'scan', models: false, info: false, timeLimit: 1, memoryLimit: 1 };
  const read = (more) => readOffer(JSON.stringify({ protocol: 1, identity: {}, lease: 1, job: { ...job, ...more } }));
  expect(read({ deep: {} })).toBeDefined();
  const paths = [{ ruleModules: ['a.js'] }, { riskWeights: 'a' }, { emitTests: 'a' }, { deep: { emitTests: 'a' } }];
  expect([...paths, { command: '../a' }].filter(read)).toEqual([]);
});

test('without the optional packages a queue is refused, and says what it needs', async () => {
  const hook = `export const resolve = (name, context, next) =>
    next(name, name === 'bullmq' ? { parentURL: import.meta.url } : context);`;
  const cwd = folderWith({
    'hook.mjs': hook,
    'hide.mjs': `(await import('node:module')).register('./hook.mjs', import.meta.url);`,
  });
  const worker = start(['worker', '--queue', 'unused'], cwd, { NODE_OPTIONS: '--import ./hide.mjs' });
  const stderr = expect.stringContaining('error: a queue needs the optional packages bullmq and ioredis');
  expect(await worker.ended).toMatchObject({ status: 2, stderr });
});

describe.skipIf(isSkipped)('with Redis', () => {
  test('the records of a killed worker go to another', async () => {
    const { expected, worker, scanner, shutGate, held, openGate, keys } = await setUp();
    shutGate();
    const [first, run] = [worker(), scanner(2)];
    await held();
    await first.stop('SIGKILL');
    await run.says('has fallen silent');
    openGate();
    worker();
    expect((await run.ended).stdout).toBe(expected);
    await eventually(() => keys()).toEqual([]);
  });

  test('a worker that is told to stop finishes the records in hand', async () => {
    const { cwd, worker, scanner, shutGate, held, openGate } = await setUp();
    // There is one batch, so nothing is left for a later worker.
    writeFileSync(join(cwd, 'in.jsonl'), record('a', 'Gated'));
    shutGate();
    const [working, run] = [worker(), scanner(60)];
    await held();
    const stopped = working.stop('SIGTERM');
    await working.says('finishing the records in hand');
    openGate();
    expect((await stopped).status).toBe(0);
    expect(JSON.parse((await run.ended).stdout)).toMatchObject({ id: 'a', status: 'ok' });
  });

  test.each([
    ['without persistence', []],
    ['with persistence', ['--appendonly', 'yes']],
  ])('a run outlives a restart of Redis %s', async (_, settings) => {
    const { redis, expected, worker, scanner, shutGate, held, openGate, keys } = await setUp(...settings);
    shutGate();
    const [working, run] = [worker(), scanner(6)];
    await held();
    await redis.kill();
    openGate();
    await working.says('cannot use Redis');
    await redis.start();
    expect((await run.ended).stdout).toBe(expected);
    await eventually(() => keys()).toEqual([]);
    expect((await working.stop('SIGTERM')).stderr).not.toMatch(/se(\/|%2F)cr/);
  });

  test('a killed or interrupted coordinator resumes, and what it left is removed', async () => {
    const { cwd, expected, worker, scanner, shutGate, held, openGate, keys } = await setUp();
    shutGate();
    worker();
    const killed = scanner(1, '--out', 'out.jsonl');
    await held();
    await eventually(() => linesOf(textOf(cwd, 'out.jsonl.journal')).length).toBe(1 + 64);
    await killed.stop('SIGKILL');
    await eventually(() => keys()).toEqual([]);

    rmSync(join(cwd, 'held'));
    const interrupted = scanner(60, '--out', 'out.jsonl');
    await held();
    const stderr = expect.stringContaining('run the command again to go on');
    expect(await interrupted.stop('SIGINT')).toMatchObject({ status: 2, stderr });
    await eventually(() => keys()).toEqual([]);
    expect(existsSync(join(cwd, 'out.jsonl'))).toBe(false);

    openGate();
    expect((await scanner(60, '--out', 'out.jsonl').ended).stderr).toContain('100 records, 64 of them in an earlier');
    expect(textOf(cwd, 'out.jsonl')).toBe(expected);
  });

  test('a record that kills every worker fails alone', async () => {
    const { cwd, worker, scanner } = await setUp();
    writeFileSync(join(cwd, 'in.jsonl'), ['Bank', 'Poison', 'Bank'].map((name, id) => record(id, name)).join('\n'));
    const run = scanner(1);
    let deaths = 0;
    while (await Promise.race([worker().ended, run.ended.then(() => false)])) deaths++;
    // Twice in its batch, and twice alone. On a busy machine a lock that is renewed late counts as one of them.
    expect(deaths).toBeLessThanOrEqual(4);
    expect(linesOf((await run.ended).stdout).map((line) => JSON.parse(line))).toMatchObject([
      { id: 0, status: 'ok' },
      { id: 1, status: 'failed', problems: [{ message: 'each worker that took this record died', line: 2 }] },
      { id: 2, status: 'ok' },
    ]);
  });

  test('a scan, a deep scan and a measurement at once each equal the local one', async () => {
    const { redis, cwd, keys } = await setUp();
    const [many, one] = [join(cwd, 'in.jsonl'), join(cwd, 'one.jsonl')];
    const origin = 'address owner = msg.sender; function set(address to) external { owner = to; }';
    writeFileSync(one, record('a', 'Owned', origin));
    const runs = (place, where) =>
      Promise.all([
        scan([many], { out: join(cwd, `${place}-plain`), riskiest: join(cwd, `${place}-risks`), ...where }),
        scan([one], { out: join(cwd, `${place}-deep`), deep: { seed: 3 }, models: false, ...where }),
        measure([one], { out: join(cwd, `${place}-measure`), effort: 0.1, seed: 3, ...where }),
      ]);
    const summaries = await runs('local', { threads: 1 });
    expect(summaries.map(({ statuses }) => statuses.ok)).toEqual([99, 1, 1]);
    serve({ queue: `redis://127.0.0.1:${redis.port}`, password: PASSWORD });
    expect(await runs('queue', { queue: redis.url })).toEqual(summaries);
    for (const name of ['plain', 'risks', 'deep', 'measure']) {
      expect(textOf(cwd, `queue-${name}`)).toBe(textOf(cwd, `local-${name}`));
    }
    await eventually(() => keys()).toEqual([]);
  });

  test('a run waits only so long for a worker, sends little meanwhile, and says why one declines', async () => {
    const { redis, cwd, keys } = await setUp();
    const files = [join(cwd, 'long.jsonl')];
    writeFileSync(files[0], corpus(1000));
    const options = { out: new PassThrough(), queue: redis.url, wait: 1 };
    const alone = expect(scan(files, options)).rejects.toThrow(/gave up after 1 s: no worker is at redis:\/\/127/);
    await eventually(() => keys('*:batch-*')).toHaveLength(4);
    await alone;

    const notices = serve({ queue: redis.url, offline: true });
    await eventually(() => notices).toHaveLength(1);
    const declined = (more, reason) => expect(scan(files, { ...options, wait: 2, ...more })).rejects.toThrow(reason);
    await Promise.all([
      declined({ ruleModules: [join(cwd, 'rules.mjs')] }, 'the worker has --rules none, not '),
      declined({ riskWeights: 'weights/gdsan.weights' }, 'the worker has --risk-weights none, not '),
      declined({ deep: {} }, 'the worker has --offline'),
    ]);
    await eventually(() => keys()).toEqual([]);

    const job = { command: 'scan', models: false, info: false, timeLimit: 1, memoryLimit: 1 };
    const offer = { protocol: 1, identity: { version: '0.0.1' }, lease: 1, job };
    await redis.ask('set', 'solassay:old:offer', JSON.stringify(offer));
    await redis.ask('sadd', 'solassay:runs', 'old');
    await eventually(() => notices.at(-1)).toMatch(/declined the run old: the worker has version [\d.]+, not 0.0.1/);
  });

  test('a Redis that cannot be used is named at once, without its password', async () => {
    const { redis, cwd } = await setUp();
    const place = `127.0.0.1:${redis.port}`;
    const refusal = async (queue, more = {}) => {
      const error = await scan([join(cwd, 'in.jsonl')], { out: join(cwd, 'out'), queue, ...more }).catch((it) => it);
      expect([error.name, error.cause, existsSync(join(cwd, 'out.partial'))]).toEqual(['InputError', undefined, false]);
      expect(error.message).not.toMatch(/hunter2|se(\/|%2F)cr/);
      return error.message;
    };
    expect(await refusal(`redis://:hunter2@${place}`)).toContain(`cannot use Redis at redis://${place}: WRONGPASS`);
    expect(await refusal(`redis://${place}`)).toContain('NOAUTH');
    expect(await refusal(`${redis.url}/99`)).toContain('out of range');
    expect(await refusal(`redis://:hunter2/@${place}`)).toContain('must be a URL');
    expect(await refusal(`${redis.url}?password=hunter2`)).toContain('must be a URL');
    expect(await refusal(redis.url, { deep: { emitTests: 'tests' } })).toContain('--emit-tests cannot go with --queue');
    await redis.kill();
    expect(await refusal(redis.url)).toContain('ECONNREFUSED');
  });
});
