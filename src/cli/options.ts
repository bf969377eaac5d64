import { type Command, InvalidArgumentError, Option } from 'commander';
import { SEVERITIES } from '../core/result.ts';
import type { Threshold } from './exit-status.ts';

export interface AnalysisFlags {
  failOn: Threshold;
  models: boolean;
  info: boolean;
  rules?: string[];
  maxRisk?: number;
  riskWeights?: string;
  gasWeights?: string;
}

/** Adds the flags that `check` and `scan` share. */
export function withAnalysisFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on a finding this severe or worse')
        .choices([...SEVERITIES, 'none'])
        .default('medium'),
    )
    .addOption(
      new Option('--max-risk <score>', "also exit with 1 if GD-SAN's score for a contract is above this, from 0 to 1")
        .argParser(share)
        .conflicts('models'),
    )
    .addOption(new Option('--risk-weights <file>', 'score with weights from `train gdsan`').conflicts('models'))
    .addOption(new Option('--gas-weights <file>', 'predict gas with weights from `train gasgat`').conflicts('models'))
    .option('--no-models', 'skip GasGAT and GD-SAN')
    .option('--info', 'also show findings of severity info', false)
    .option('--rules <module>', 'also run the rules in this JavaScript module (repeatable)', repeated);
}

export function analysisOptions({ models, info, failOn, riskWeights, gasWeights }: AnalysisFlags): {
  models: boolean;
  info: boolean;
  riskWeights?: string;
  gasWeights?: string;
} {
  return { models, info: info || failOn === 'info', riskWeights, gasWeights };
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function share(text: string): number {
  if (!/^(0?\.\d+|0|1(\.0+)?)$/.test(text)) throw new InvalidArgumentError('It must be a number from 0 to 1.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 0 up.');
  return Number(text);
}
