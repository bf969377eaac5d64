import { type Command, InvalidArgumentError, Option } from 'commander';
import { SEVERITIES } from '../core/result.ts';
import type { Threshold } from './exit-status.ts';

export interface AnalysisFlags {
  failOn: Threshold;
  models: boolean;
  info: boolean;
  rules?: string[];
}

/** Adds the flags that `check` and `scan` share. */
export function withAnalysisFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on a finding this severe or worse')
        .choices([...SEVERITIES, 'none'])
        .default('medium'),
    )
    .option('--no-models', 'skip GasGAT and GD-SAN')
    .option('--info', 'also show findings of severity info', false)
    .option('--rules <module>', 'also run the rules in this JavaScript module (repeatable)', repeated);
}

export function analysisOptions({ models, info, failOn }: AnalysisFlags): { models: boolean; info: boolean } {
  return { models, info: info || failOn === 'info' };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 0 up.');
  return Number(text);
}
