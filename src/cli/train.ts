import { Command } from 'commander';
import { trainGasGatCommand } from './gasgat.ts';
import { gdsanCommand, gdsanDataCommand } from './gdsan.ts';

export function trainCommand(): Command {
  const command = new Command('train').description('train a model on corpus records');
  for (const model of [trainGasGatCommand(), gdsanCommand(), gdsanDataCommand()])
    command.addCommand(model.exitOverride());
  return command;
}
