import { Command, Option } from 'commander';
import { countBySeverity } from '../engine/results.ts';
import { printableJson } from '../report/printable.ts';
import { exitStatus } from './exit-status.ts';
import { type AnalysisFlags, analysisOptions, withAnalysisFlags } from './options.ts';
import { wantsColour, writeOutput } from './output.ts';

interface CheckFlags extends AnalysisFlags {
  format: 'text' | 'json';
  out?: string;
  contract?: string;
}

export function checkCommand(): Command {
  const command = new Command('check')
    .description('find security flaws and gas hot spots, and grade each contract (the default)')
    .argument('[target...]', "a folder, a .sol file, standard JSON, an explorer's answer, an artifact or hex", ['.'])
    .addOption(new Option('--format <format>', 'how to print the result').choices(['text', 'json']).default('text'))
    .option('--out <file>', 'write the result to a file')
    .option('--contract <name>', 'grade and score this contract alone');
  return withAnalysisFlags(command).action(run);
}

async function run(targets: string[], flags: CheckFlags): Promise<void> {
  const [{ loadCheckBundle }, { tuneForOneProject }] = await Promise.all([
    import('./compiled.ts'),
    import('./v8-flags.ts'),
  ]);
  const { checkWithSources, formatText } = loadCheckBundle();
  tuneForOneProject();
  const { result, sources } = checkWithSources(targets, { ...analysisOptions(flags), contract: flags.contract });
  const text = flags.format === 'json' ? printableJson(result) : formatText(result, sources, wantsColour(flags.out));
  process.exitCode = exitStatus(result.status === 'ok', countBySeverity(result), flags.failOn);
  writeOutput(text, flags.out, targets);
}
