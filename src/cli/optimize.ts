import { Command, InvalidArgumentError, Option } from 'commander';
import type { OptimizeOptions } from '../engine/optimize.ts';
import { printableJson } from '../report/printable.ts';
import { type AddressFlags, addressOptions, withAddressFlags } from './address-flags.ts';
import { EXIT } from './exit-status.ts';
import { positiveInteger } from './options.ts';
import { checkOutput, wantsColour, writeOutput } from './output.ts';
import { type RunFlags, runOptions, showProgress, withRunFlags } from './run-flags.ts';

interface OptimizeFlags
  extends RunFlags,
    AddressFlags,
    Pick<OptimizeOptions, 'allow' | 'write' | 'contract' | 'effort' | 'trySettings'> {
  format: 'text' | 'json' | 'diff' | 'html';
  out?: string;
  scenario?: string;
  verbose: boolean;
}

export function optimizeCommand(): Command {
  const formats = ['text', 'json', 'diff', 'html'];
  const command = new Command('optimize')
    .description('rewrite code to save gas; each rewrite is compiled, tested against the old code and measured')
    .argument('[target...]', "a folder, a .sol file, standard JSON or an explorer's answer", ['.'])
    .option('--write', 'apply the accepted rewrites to the files')
    .option('--allow <levels>', 'let rewrites change more than gas: layout, errors or layout,errors', levels)
    .addOption(new Option('--format <format>', 'how to print the result').choices(formats).default('text'))
    .option('--out <file>', 'write the result to a file')
    .option('--contract <name>', 'run this contract alone')
    .option('--scenario <file>', 'constructor arguments and calls to add to the generated ones')
    .option('--effort <times>', 'generate this many times the calls', positiveInteger)
    .option('--try-settings', 'also measure via-IR and more optimizer runs')
    .option('--verbose', 'list the rewrites that were not made, with the reason', false);
  return withAddressFlags(withRunFlags(command)).action(run);
}

export function levels(text: string, earlier: OptimizeFlags['allow'] = []): OptimizeFlags['allow'] {
  const named = text.split(',').map((name) => name.trim());
  const known = named.filter((name) => name === 'layout' || name === 'errors');
  if (known.length < named.length) throw new InvalidArgumentError('The levels are layout and errors.');
  return [...earlier, ...known];
}

/** Files are written in one step at the very end, so a signal that is seen before then finds them as they were. */
async function watchForInterruption(): Promise<() => void> {
  const { STOP_SIGNALS } = await import('../optimize/patch.ts');
  const stop = (signal: NodeJS.Signals) => {
    process.stderr.write('Interrupted: no file was changed.\n');
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  return () => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  };
}

async function run(targets: string[], flags: OptimizeFlags): Promise<void> {
  const [{ optimizeWithSources }, { formatOptimization }] = await Promise.all([
    import('../engine/optimize.ts'),
    import('../report/optimize.ts'),
  ]);
  const { allow, write, contract, effort, trySettings, scenario, format, out, verbose } = flags;
  const inputs = [...targets, ...(scenario ? [scenario] : [])];
  checkOutput(out, inputs);
  const unwatch = write ? await watchForInterruption() : undefined;
  const { result, sources } = await optimizeWithSources(targets, {
    ...runOptions(flags),
    ...(await addressOptions(targets, flags)),
    ...{ allow, write, contract, effort, trySettings, scenario },
    onProgress: showProgress,
  }).finally(unwatch);
  process.exitCode = result.status === 'ok' ? EXIT.clean : EXIT.incomplete;
  if (format === 'json') writeOutput(printableJson(result), out, inputs);
  else if (format === 'html') {
    const { optimizePage } = await import('../report/html/index.ts');
    writeOutput(optimizePage(result, { targets, sources }), out, inputs);
  } else if (format === 'text')
    writeOutput(formatOptimization(result, { colour: wantsColour(out), verbose }), out, inputs);
  else {
    process.stderr.write(formatOptimization({ ...result, diff: '' }, { colour: false, verbose }));
    writeOutput(result.diff, out, inputs);
  }
}
