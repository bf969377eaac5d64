// Scans files of records on one core, on all cores and through a queue, and prints what each part of the system uses.
// It needs Linux, `taskset` and `redis-server`. Flags after `--` go to `scan`.
//   tsx bench/scale.ts FILE... [--only one,all,queue] [-- --no-models]

import { type ChildProcess, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { markdownTable } from 'markdown-table';
import { SOLASSAY } from './measure.ts';
import { RedisServer } from './redis.ts';

const TICKS_A_SECOND = 100;

const given = process.argv.slice(2);
const flags = given.includes('--') ? given.splice(given.indexOf('--')).slice(1) : [];
const { positionals: files, values } = parseArgs({
  args: given,
  allowPositionals: true,
  options: { only: { type: 'string', default: 'one,all,queue' } },
});

/** The fields after the process's name. */
const statOf = (pid: number) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
const parents = new Map<number, number>();

function childrenOf(parent: number): number[] {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  for (const pid of pids) if (!parents.has(pid)) parents.set(pid, Number(statOf(pid)[1]));
  return pids.filter((pid) => parents.get(pid) === parent);
}

/** Follows a process and its children. GNU time would give the memory of only the largest. */
class Watch {
  private readonly seen = new Map<number, { seconds: number; megabytes: number }>();
  /** The most that the peaks of the processes alive at one time add up to. */
  megabytes = 0;

  constructor(private readonly root = 0) {}

  sample(): void {
    if (this.root === 0) return;
    try {
      let sum = 0;
      for (const pid of [this.root, ...childrenOf(this.root)]) {
        const [user, system] = statOf(pid).slice(11);
        const megabytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
        if (megabytes > 0) this.seen.set(pid, { seconds: (Number(user) + Number(system)) / TICKS_A_SECOND, megabytes });
        sum += megabytes;
      }
      this.megabytes = Math.max(this.megabytes, sum);
    } catch {
      // A process has just ended.
    }
  }

  get own(): { seconds: number; megabytes: number } {
    return this.seen.get(this.root) ?? { seconds: 0, megabytes: 0 };
  }

  get childSeconds(): number {
    return [...this.seen.values()].reduce((sum, { seconds }) => sum + seconds, 0) - this.own.seconds;
  }
}

const launch = ([program = '', ...args]: string[]) => spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });

async function scan(name: string, command: string[], helpers: { worker?: ChildProcess; redis?: RedisServer } = {}) {
  const started = performance.now();
  const child = launch([...command, ...files, ...flags, '--out', out, '--overwrite']);
  const [main, worker, redis] = [new Watch(child.pid), new Watch(helpers.worker?.pid), new Watch(helpers.redis?.pid)];
  const sampling = setInterval(() => {
    for (const watch of [main, worker, redis]) watch.sample();
  }, 200);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await once(child, 'close').finally(() => clearInterval(sampling));
  const wall = (performance.now() - started) / 1000;
  const records = Number(/Scanned (\d+)/.exec(log)?.[1]);
  if (!records) throw new Error(`the scan failed: ${log}`);

  const hash = createHash('sha256');
  for await (const chunk of createReadStream(out)) hash.update(chunk);
  if (digests.add(hash.digest('hex')).size > 1) throw new Error(`the results differ: ${name}`);
  const each = (seconds: number) => ((1000 * seconds) / records).toFixed(2);
  const cpu = [main.childSeconds + worker.childSeconds, main.own.seconds, worker.own.seconds, redis.own.seconds];
  const memory = [main.megabytes + worker.megabytes, main.own.megabytes];
  rows.push([name, wall.toFixed(1), ...cpu.map(each), ...memory.map((megabytes) => megabytes.toFixed(0))]);
  notes.add(`${records} records, ${(statSync(out).size / records / 1000).toFixed(1)} kB of result for each.`);
  return records;
}

async function scanThroughQueue(): Promise<void> {
  const redis = await RedisServer.launch('bench');
  const worker = launch([...SOLASSAY, 'worker', '--queue', redis.url]);
  const figure = async (name: string) => Number(new RegExp(`${name}:(\\d+)`).exec(`${await redis.ask('info')}`)?.[1]);
  try {
    await once(worker.stderr, 'data');
    const empty = await figure('used_memory');
    const records = await scan('Queue', [...SOLASSAY, 'scan', '--queue', redis.url], { worker, redis });
    const [before, peak] = [empty, await figure('used_memory_peak')].map((bytes) => (bytes / 2 ** 20).toFixed(1));
    const traffic = ((await figure('total_net_input_bytes')) + (await figure('total_net_output_bytes'))) / records;
    notes.add(
      `Redis: ${before} MB empty and ${peak} MB at most, ${(traffic / 1000).toFixed(0)} kB in and out a record.`,
    );
    notes.add(`Keys left: ${await redis.ask('dbsize')}.`);
  } finally {
    if (worker.kill()) await once(worker, 'exit');
    await redis.remove();
  }
}

const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
const out = join(folder, 'results.jsonl');
const rows = [['', 'Wall s', 'Analysis, CPU ms a record', '`scan`', '`worker`', 'Redis', 'MB in all', 'MB of `scan`']];
const [notes, digests] = [new Set<string>(), new Set<string>()];
try {
  const wanted = values.only.split(',');
  if (wanted.includes('one')) await scan('One core', ['taskset', '--cpu-list', '0', ...SOLASSAY, 'scan']);
  if (wanted.includes('all')) await scan(`${availableParallelism()} cores`, [...SOLASSAY, 'scan']);
  if (wanted.includes('queue')) await scanThroughQueue();
  console.log(`${markdownTable(rows)}\n\n${[...notes].join(' ')}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
