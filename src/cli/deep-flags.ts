import type { Command } from 'commander';
import { InputError } from '../core/errors.ts';
import type { DeepOptions } from '../engine/deep.ts';
import { type RunFlags, runOptions, withRunFlags } from './run-flags.ts';

export interface DeepFlags extends RunFlags {
  deep?: boolean;
  emitTests?: string;
}

/** Adds the flags of a deep check, which `check` and `scan` share. */
export function withDeepFlags(command: Command): Command {
  return withRunFlags(
    command
      .option('--deep', 'also compile, reproduce findings on a local EVM, and remove those that cannot happen')
      .option('--emit-tests <folder>', 'write a Foundry test for each confirmed finding (implies --deep)'),
  );
}

/** Undefined for a plain check. */
export function deepOptions(flags: DeepFlags): DeepOptions | undefined {
  const { deep, emitTests, solc, optimizerRuns, seed } = flags;
  if (deep || emitTests !== undefined) return { ...runOptions(flags), emitTests };
  if ((solc ?? optimizerRuns ?? seed) === undefined) return undefined;
  throw new InputError('--solc, --optimizer-runs and --seed need --deep, since a plain check compiles nothing');
}
