import { Command, Option } from 'commander';
import { MEASURE_JOBS } from '../core/measurement.ts';
import type { MeasureOptions } from '../engine/measure.ts';
import { type CorpusFlags, progressText, withCorpusFlags, withCorpusOptions } from './corpus-flags.ts';
import { EXIT } from './exit-status.ts';
import { levels } from './optimize.ts';
import { type SearchFlags, withSearchFlags } from './profile.ts';
import { runOptions } from './run-flags.ts';

interface MeasureFlags extends SearchFlags, CorpusFlags, Pick<MeasureOptions, 'out' | 'job' | 'allow'> {}

export function measureCommand(): Command {
  const command = new Command('measure')
    .description('profile every record of a corpus, and write one measurement a line; run it again to resume')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files')
    .requiredOption('--out <file>', 'the .jsonl file to write, or to go on with')
    .addOption(
      new Option('--job <job>', 'optimize adds what rewrites would save').choices(MEASURE_JOBS).default('profile'),
    )
    .option('--allow <levels>', 'with --job optimize: layout, errors or layout,errors', levels);
  return withSearchFlags(withCorpusFlags(command)).action(run);
}

async function run(files: string[], flags: MeasureFlags): Promise<void> {
  const [{ measure }, { counted }] = await Promise.all([
    import('../engine/measure.ts'),
    import('../report/phrases.ts'),
  ]);
  const { out, job, allow, effort, sizes } = flags;
  const summary = await withCorpusOptions(flags, process.stderr.isTTY, (options) =>
    measure(files, { ...options, ...runOptions(flags), out, job, allow, effort, sizes }),
  );
  process.stderr.write(`Measured ${counted(summary.records, 'record')}${progressText(summary)}.\n`);
  process.exitCode = summary.statuses.ok === summary.records ? EXIT.clean : EXIT.incomplete;
}
