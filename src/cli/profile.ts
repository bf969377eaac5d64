import { Command, InvalidArgumentError, Option } from 'commander';
import { printableJson } from '../report/printable.ts';
import { type AddressFlags, addressOptions, withAddressFlags } from './address-flags.ts';
import { EXIT } from './exit-status.ts';
import { positiveInteger, wholeNumber } from './options.ts';
import { checkOutput, wantsColour, writeOutput } from './output.ts';
import { type RunFlags, runOptions, showProgress, withRunFlags } from './run-flags.ts';

export interface SearchFlags extends RunFlags {
  effort?: number;
  sizes?: number[];
}

interface ProfileFlags extends SearchFlags, AddressFlags {
  format: 'text' | 'json' | 'html';
  out?: string;
  contract?: string;
  scenario?: string;
  gasPrice?: number;
  lines: number;
  against?: string;
  threshold?: number;
  queue?: string;
}

const FOR_A_CORPUS = 'To profile a corpus, here or through a --queue, use `solassay measure`.';
const LARGEST_SIZE = 10_000;

/** Adds the flags that `profile` and `measure` share. */
export function withSearchFlags(command: Command): Command {
  return withRunFlags(command)
    .option('--effort <factor>', 'scale the search for calls (default: 1)', decimal)
    .option('--sizes <list>', 'input sizes at which to measure growth (default: 1,4,16,64)', sizeList);
}

export function profileCommand(): Command {
  const command = new Command('profile')
    .description('measure gas by function and line on a local EVM, with its growth and the fee')
    .argument('[target...]', "a folder, a .sol file, standard JSON or an explorer's answer", ['.'])
    .addOption(
      new Option('--format <format>', 'how to print the result').choices(['text', 'json', 'html']).default('text'),
    )
    .option('--out <file>', 'write the result to a file')
    .option('--contract <name>', 'run this contract alone')
    .option('--scenario <file>', 'your own deployment and calls, beside the generated ones')
    .option('--gas-price <gwei>', 'show fees in ether at this price', decimal)
    .option('--lines <count>', "how many of each contract's dearest lines to print", wholeNumber, 10)
    .option('--against <file>', 'compare with an earlier profile in JSON')
    .option('--threshold <percent>', 'with --against, exit with 1 if gas grew by more (default: 1)', decimal);
  command.addOption(new Option('--queue <url>').hideHelp()).addHelpText('after', `\n${FOR_A_CORPUS}`);
  return withAddressFlags(withSearchFlags(command)).action(run);
}

async function run(targets: string[], flags: ProfileFlags, command: Command): Promise<void> {
  const { contract, effort, sizes, gasPrice, against, threshold, scenario, out } = flags;
  if (flags.queue !== undefined) command.error(`error: profile runs on this machine. ${FOR_A_CORPUS}`);
  if (threshold !== undefined && against === undefined) command.error('error: --threshold needs --against');
  const inputs = [...targets, ...[against, scenario].filter((path) => path !== undefined)];
  checkOutput(out, inputs);
  const [{ profileWithSources }, { formatProfile }] = await Promise.all([
    import('../engine/profile.ts'),
    import('../report/profile.ts'),
  ]);
  const { result, sources } = await profileWithSources(targets, {
    ...runOptions(flags),
    ...(await addressOptions(targets, flags)),
    ...{ contract, effort, sizes, gasPrice, against, threshold, scenario },
    onProgress: showProgress,
  });
  const hasRegressed = result.comparison?.changes.some(({ regressed }) => regressed);
  process.exitCode = result.status !== 'ok' ? EXIT.incomplete : hasRegressed ? EXIT.findings : EXIT.clean;
  const view = { sources, colour: wantsColour(out), lines: flags.lines };
  if (flags.format === 'html') {
    const { profilePage } = await import('../report/html/index.ts');
    return writeOutput(profilePage(result, { targets, sources }), out, inputs);
  }
  writeOutput(flags.format === 'json' ? printableJson(result) : formatProfile(result, view), out, inputs);
}

function decimal(text: string): number {
  if (!/^(?:\d{1,9}(?:\.\d+)?|\.\d+)$/.test(text))
    throw new InvalidArgumentError('It must be a number such as 2 or 0.5.');
  return Number(text);
}

function sizeList(text: string): number[] {
  const sizes = [...new Set(text.split(',').map(positiveInteger))].sort((first, second) => first - second);
  if (sizes.length < 2 || sizes.some((size) => size > LARGEST_SIZE)) {
    throw new InvalidArgumentError(`It must list two or more sizes up to ${LARGEST_SIZE}.`);
  }
  return sizes;
}
