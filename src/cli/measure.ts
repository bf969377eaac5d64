import { Command } from 'commander';
import { EXIT } from './exit-status.ts';
import { positiveInteger } from './options.ts';
import { type SearchFlags, withSearchFlags } from './profile.ts';
import { runOptions } from './run-flags.ts';
import { startProgressBar } from './scan.ts';

interface MeasureFlags extends SearchFlags {
  out: string;
  threads?: number;
}

export function measureCommand(): Command {
  const command = new Command('measure')
    .description('profile every record of a corpus, and write one measurement a line; run it again to resume')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files')
    .requiredOption('--out <file>', 'the .jsonl file to write, or to go on with')
    .option('--threads <count>', 'worker processes (default: one for each core)', positiveInteger);
  return withSearchFlags(command).action(run);
}

async function run(files: string[], flags: MeasureFlags): Promise<void> {
  const [{ measure }, { counted }] = await Promise.all([import('../engine/measure.ts'), import('../report/text.ts')]);
  const { out, threads, effort, sizes } = flags;
  const bar = process.stderr.isTTY ? await startProgressBar() : undefined;
  const { records, resumed, statuses } = await measure(files, {
    ...runOptions(flags),
    ...{ out, threads, effort, sizes },
    onProgress: ({ share, records }) => bar?.update(share, { records }),
  }).finally(() => bar?.stop());

  const earlier = resumed > 0 ? `, ${resumed} of them in an earlier run` : '';
  const read = `${statuses.ok} ok, ${statuses.partial} partial, ${statuses.failed} failed`;
  process.stderr.write(`Measured ${counted(records, 'record')}${earlier} (${read}).\n`);
  process.exitCode = statuses.ok === records ? EXIT.clean : EXIT.incomplete;
}
