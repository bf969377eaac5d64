import { Command, Option } from 'commander';
import { type DeepFlags, deepOptions, withDeepFlags } from './deep-flags.ts';
import { enforceMaxRisk, exitStatus } from './exit-status.ts';
import { type AnalysisFlags, analysisOptions, positiveInteger, withAnalysisFlags } from './options.ts';
import { standardOutput } from './output.ts';

interface ScanFlags extends AnalysisFlags, DeepFlags {
  out?: string;
  riskiest?: string;
  threads?: number;
}

export function scanCommand(): Command {
  const command = new Command('scan')
    .description('check every record of a corpus, and write one result a line')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files')
    .option('--out <file>', 'write the results to a file')
    .addOption(
      new Option(
        '--riskiest <file>',
        'also write the records that score above 0.5 to a file, riskiest first',
      ).conflicts('models'),
    )
    .option('--threads <count>', 'worker threads (default: one for each core)', positiveInteger);
  return withDeepFlags(withAnalysisFlags(command)).action(run);
}

async function run(files: string[], flags: ScanFlags): Promise<void> {
  const [{ scan }, { counted, formatCounts }, { bandsText }, { tuneForManyRecords }] = await Promise.all([
    import('../engine/scan.ts'),
    import('../report/text.ts'),
    import('../report/risk-text.ts'),
    import('./v8-flags.ts'),
  ]);
  tuneForManyRecords();
  // Results on the same terminal would tear the bar apart.
  const bar = process.stderr.isTTY && (flags.out || !process.stdout.isTTY) ? await startProgressBar() : undefined;
  const { records, statuses, findings, bands, highestRisk } = await scan(files, {
    ...analysisOptions(flags),
    out: flags.out ?? standardOutput(),
    riskiest: flags.riskiest,
    threads: flags.threads,
    deep: deepOptions(flags),
    ruleModules: flags.rules,
    onProgress: ({ share, records }) => bar?.update(share, { records }),
  }).finally(() => bar?.stop());

  const read = `${statuses.ok} ok, ${statuses.partial} partial, ${statuses.failed} failed`;
  process.stderr.write(`Scanned ${counted(records, 'record')} (${read}): ${formatCounts(findings)}.\n`);
  if (flags.models) process.stderr.write(`${bandsText(bands)}\n`);
  process.exitCode = exitStatus(statuses.ok === records, findings, flags.failOn);
  enforceMaxRisk(highestRisk, flags.maxRisk);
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
