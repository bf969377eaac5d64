import { parentPort, workerData } from 'node:worker_threads';
import { deriveSeed, Random } from '../../src/core/random.ts';
import type { Job, Message } from './fuzz.ts';
import type { Target } from './targets.ts';

const MOST_SHRINKING_RUNS = 1500;

const counters: Int32Array = workerData.counters;
const send = (message: Message) => parentPort.postMessage(message);
const seen = new Set<string>();

/** Where it was thrown. An assertion of ours stands for many faults, so there its message counts, less its particulars. */
function kindOf(error): string {
  if (error.code === 'ERR_ASSERTION') return error.message.replace(/\d+|"[^"]*"|`[^`]*`/g, '').slice(0, 90);
  return `${error.name} ${/^\s+at .*file:.*/m.exec(error.stack)}`;
}

/** Drops ever shorter runs of words, for as long as the input still fails in the same way. */
async function shrink(target: Target, input: string, kind: string): Promise<string> {
  let words = input.match(/\w+\s*|\W\s*/g) ?? [];
  let runs = MOST_SHRINKING_RUNS / (1 + input.length / 2000);
  for (let size = words.length >> 1; size >= 1; size = size > 4 ? size >> 1 : size - 1) {
    for (let at = 0; at < words.length && runs-- > 0; ) {
      const fewer = words.toSpliced(at, size);
      Atomics.add(counters, 0, 1);
      const fails = await (async () => target.run(fewer.join('')))().then(
        () => false,
        (error) => kindOf(error) === kind,
      );
      if (fails) words = fewer;
      else at += size > 4 ? size : 1;
    }
  }
  return words.join('');
}

export function serve(targets: Record<string, Target>): void {
  parentPort.on('message', (job: Job) => runJob(targets[job.name], job));
}

async function runJob(target: Target, { name, seed, from, to, given, isDry }: Job): Promise<void> {
  for (let index = from; index < to; index++) {
    Atomics.add(counters, 0, 1);
    Atomics.store(counters, 1, index);
    const input = given ?? target.make(new Random(deriveSeed(seed, name, index)), index);
    if (isDry) return send({ input });
    try {
      if (await target.run(input)) Atomics.add(counters, 2, 1);
    } catch (error) {
      const kind = kindOf(error);
      const isRepeat = seen.has(name + kind);
      const shrunk = isRepeat ? undefined : await shrink(target, input, kind);
      seen.add(name + kind);
      send({ failure: { name, seed, index, error: String(error?.stack), input, isRepeat, shrunk } });
    }
  }
  send({});
}
