import { Command } from 'commander';
import { evaluateGasGatCommand } from './gasgat.ts';
import { gdsanStudyCommand } from './gdsan.ts';

export function evaluateCommand(): Command {
  const command = new Command('evaluate').description("run a model's study: folds, baselines, tables and pictures");
  const studies = [evaluateGasGatCommand(), gdsanStudyCommand()];
  for (const study of studies) command.addCommand(study.exitOverride());
  return command;
}
