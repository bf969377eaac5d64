import { Command, Option } from 'commander';
import { type CorpusFlags, progressText, withCorpusFlags, withCorpusOptions } from './corpus-flags.ts';
import { type DeepFlags, deepOptions, withDeepFlags } from './deep-flags.ts';
import { enforceMaxRisk, exitStatus } from './exit-status.ts';
import { type AnalysisFlags, analysisOptions, withAnalysisFlags } from './options.ts';
import { standardOutput } from './output.ts';

interface ScanFlags extends AnalysisFlags, CorpusFlags, DeepFlags {
  out?: string;
  riskiest?: string;
}

export function scanCommand(): Command {
  const command = new Command('scan')
    .description('check every record of a corpus, and write one result a line; run it again to resume')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files')
    .option('--out <file>', 'the .jsonl file to write, or to go on with')
    .addOption(
      new Option(
        '--riskiest <file>',
        'also write the records that score above 0.5 to a file, riskiest first',
      ).conflicts('models'),
    );
  return withDeepFlags(withAnalysisFlags(withCorpusFlags(command))).action(run);
}

async function run(files: string[], flags: ScanFlags): Promise<void> {
  const [{ scan }, { counted, formatCounts }, { bandsText }] = await Promise.all([
    import('../engine/scan.ts'),
    import('../report/phrases.ts'),
    import('../report/risk-text.ts'),
  ]);
  // Results on the same terminal would tear the bar apart.
  const showsBar = process.stderr.isTTY && (flags.out !== undefined || !process.stdout.isTTY);
  const summary = await withCorpusOptions(flags, showsBar, (options) =>
    scan(files, {
      ...options,
      ...analysisOptions(flags),
      out: flags.out ?? standardOutput(),
      riskiest: flags.riskiest,
      deep: deepOptions(flags),
      ruleModules: flags.rules,
    }),
  );

  const { records, statuses, findings, bands, highestRisk } = summary;
  process.stderr.write(`Scanned ${counted(records, 'record')}${progressText(summary)}: ${formatCounts(findings)}.\n`);
  if (flags.models) process.stderr.write(`${bandsText(bands)}\n`);
  process.exitCode = exitStatus(statuses.ok === records, findings, flags.failOn);
  enforceMaxRisk(highestRisk, flags.maxRisk);
}
