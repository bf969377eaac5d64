import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import type { CorpusOptions, CorpusSummary } from '../engine/corpus/options.ts';
import { printable } from '../report/printable.ts';
import { positiveInteger } from './options.ts';

export type CorpusFlags = Pick<
  CorpusOptions,
  'overwrite' | 'threads' | 'timeLimit' | 'memoryLimit' | 'queue' | 'wait' | 'lease'
>;

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Adds the flags that `scan` and `measure` share. */
export function withCorpusFlags(command: Command): Command {
  return (
    command
      .option('--overwrite', 'discard what the output holds, and start again')
      .option('--threads <count>', 'worker processes (default: one for each core)', positiveInteger)
      .option('--time-limit <seconds>', 'for one record (default: 60, or 1800 to run contracts)', positiveInteger)
      .option('--memory-limit <MiB>', 'for one worker process (default: 4096)', positiveInteger)
      // It has no parser, because Commander repeats a value that is refused, and this one may hold a password.
      .option('--queue <url>', 'have the work done by each `solassay worker` at this redis:// URL')
      .option('--wait <seconds>', 'how long to wait without Redis or a worker (default: 600)', positiveInteger)
      .option('--lease <seconds>', 'silence after which a worker or the run is dead (default: 15)', positiveInteger)
  );
}

/** Calls `work` with the options for these flags, a progress bar if `showsBar`, and a signal for Ctrl-C. */
export async function withCorpusOptions<Summary>(
  { overwrite, threads, timeLimit, memoryLimit, queue, wait, lease, out }: CorpusFlags & { out?: string },
  showsBar: boolean,
  work: (options: CorpusOptions) => Promise<Summary>,
): Promise<Summary> {
  if (queue === undefined && (wait ?? lease) !== undefined) throw new InputError('--wait and --lease need --queue');
  const bar = showsBar ? await startProgressBar() : undefined;
  const remedy = out === undefined ? '' : `; run the command again${overwrite ? ' without --overwrite' : ''} to go on`;
  return work({
    ...{ overwrite, threads, timeLimit, memoryLimit, queue, wait, lease },
    password: queuePassword(),
    // Only a queue has anything to clean up.
    signal: queue === undefined ? undefined : stopSignal(new InputError(`stopped before the end${remedy}`)),
    onProgress: ({ share, records }) => bar?.update(share, { records }),
    onNotice: (message) => process.stderr.write(`${bar ? '\n' : ''}${printable(message)}\n`),
  }).finally(() => bar?.stop());
}

/** Other users can read a command line. */
export function queuePassword(): string | undefined {
  return process.env.SOLASSAY_REDIS_PASSWORD || undefined;
}

/** Aborted by the first Ctrl-C or SIGTERM. A second one ends the process. */
export function stopSignal(reason?: Error): AbortSignal {
  const controller = new AbortController();
  const stop = () => {
    for (const name of SIGNALS) process.off(name, stop);
    controller.abort(reason);
  };
  for (const name of SIGNALS) process.on(name, stop);
  return controller.signal;
}

/** Such as `, 2 of them in an earlier run (3 ok, 0 partial, 1 failed)`. */
export function progressText({ resumed, statuses: { ok, partial, failed } }: CorpusSummary): string {
  const earlier = resumed > 0 ? `, ${resumed} of them in an earlier run` : '';
  return `${earlier} (${ok} ok, ${partial} partial, ${failed} failed)`;
}

export async function startProgressBar() {
  const { SingleBar, Presets } = (await import('cli-progress')).default;
  const format = '{bar} {percentage}%  {records} records  {duration_formatted}';
  // Left to itself the bar turns line wrapping off, and an interrupted scan would leave the terminal so.
  const bar = new SingleBar(
    { format, stream: process.stderr, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  bar.start(1, 0, { records: 0 });
  return bar;
}
