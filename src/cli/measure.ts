import { Command, Option } from 'commander';
import { MEASURE_JOBS } from '../core/measurement.ts';
import type { MeasureOptions } from '../engine/measure.ts';
import { EXIT } from './exit-status.ts';
import { levels } from './optimize.ts';
import { positiveInteger } from './options.ts';
import { type SearchFlags, withSearchFlags } from './profile.ts';
import { runOptions } from './run-flags.ts';
import { startProgressBar } from './scan.ts';

interface MeasureFlags extends SearchFlags, Pick<MeasureOptions, 'out' | 'threads' | 'job' | 'allow'> {}

export function measureCommand(): Command {
  const command = new Command('measure')
    .description('profile every record of a corpus, and write one measurement a line; run it again to resume')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files')
    .requiredOption('--out <file>', 'the .jsonl file to write, or to go on with')
    .addOption(
      new Option('--job <job>', 'optimize adds what rewrites would save').choices(MEASURE_JOBS).default('profile'),
    )
    .option('--allow <levels>', 'with --job optimize: layout, errors or layout,errors', levels)
    .option('--threads <count>', 'worker processes (default: one for each core)', positiveInteger);
  return withSearchFlags(command).action(run);
}

async function run(files: string[], flags: MeasureFlags): Promise<void> {
  const [{ measure }, { counted }] = await Promise.all([import('../engine/measure.ts'), import('../report/text.ts')]);
  const { out, threads, job, allow, effort, sizes } = flags;
  const bar = process.stderr.isTTY ? await startProgressBar() : undefined;
  const { records, resumed, statuses } = await measure(files, {
    ...runOptions(flags),
    ...{ out, threads, job, allow, effort, sizes },
    onProgress: ({ share, records }) => bar?.update(share, { records }),
  }).finally(() => bar?.stop());

  const earlier = resumed > 0 ? `, ${resumed} of them in an earlier run` : '';
  const read = `${statuses.ok} ok, ${statuses.partial} partial, ${statuses.failed} failed`;
  process.stderr.write(`Measured ${counted(records, 'record')}${earlier} (${read}).\n`);
  process.exitCode = statuses.ok === records ? EXIT.clean : EXIT.incomplete;
}
