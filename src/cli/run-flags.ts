import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_HARDFORK, HARDFORKS, type Hardfork } from '../chain/evm/hardforks.ts';
import { printable } from '../report/printable.ts';
import { wholeNumber } from './options.ts';

export interface RunFlags {
  solc?: string;
  optimizerRuns?: number;
  offline?: boolean;
  hardfork: Hardfork;
  seed?: number;
}

/** Adds the flags of every command that compiles and runs contracts. They have the names of the library's options. */
export function withRunFlags(command: Command): Command {
  return command
    .option('--solc <version>', "the compiler, in place of the project's", compilerVersion)
    .option('--optimizer-runs <count>', 'turn the optimizer on with this many runs', wholeNumber)
    .option('--offline', 'never use the network')
    .addOption(new Option('--hardfork <name>', "the EVM's rules").choices(HARDFORKS).default(DEFAULT_HARDFORK))
    .option('--seed <number>', 'seed of the generated calls', wholeNumber);
}

export function runOptions({ solc, optimizerRuns, offline, hardfork, seed }: RunFlags): RunFlags {
  return { solc, optimizerRuns, offline, hardfork, seed };
}

/** Only a terminal is told what is being compiled or run. */
export function showProgress(message: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${printable(message)}\n`);
}

function compilerVersion(text: string): string {
  const version = /^v?(0\.\d+\.\d+)(?:\+.*)?$/.exec(text)?.[1];
  if (!version) throw new InvalidArgumentError('It must be an exact version, such as 0.8.24.');
  return version;
}
