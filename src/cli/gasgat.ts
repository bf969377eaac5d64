import { Command, InvalidArgumentError, Option } from 'commander';
import { printable } from '../report/printable.ts';
import type { GasGatTrainingOptions } from '../training/gasgat/index.ts';
import type { StudyOptions } from '../training/gasgat/study/index.ts';
import { positiveInteger, wholeNumber } from './options.ts';
import { writeOutput } from './output.ts';

const MOST_FOLDS = 20;

const log = (line: string) => process.stderr.write(`${printable(line)}\n`);

function gasGatCommand(description: string): Command {
  return new Command('gasgat')
    .description(`${description}; a killed run resumes`)
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files of records, each with an "id" and a "family"')
    .requiredOption('--out <folder>', 'where to write the results and the cache')
    .option('--seed <number>', 'fixes the split, the first weights, the batches and dropout', wholeNumber, 42)
    .option(
      '--threads <count>',
      'threads, which do not change the result (default: one for each core)',
      positiveInteger,
    );
}

function width(text: string): number {
  const value = positiveInteger(text);
  if (value % 32 !== 0) throw new InvalidArgumentError('It must be a multiple of 32.');
  return value;
}

function folds(text: string): number {
  const value = positiveInteger(text);
  if (value < 2 || value > MOST_FOLDS) throw new InvalidArgumentError(`It must be from 2 to ${MOST_FOLDS}.`);
  return value;
}

export function trainGasGatCommand(): Command {
  return gasGatCommand('train GasGAT on measured gas')
    .requiredOption('--measured <file...>', 'what `measure` wrote for those records, with either job')
    .option('--epochs <count>', 'epochs to run', positiveInteger, 25)
    .addOption(new Option('--layer <kind>', 'the kind of attention').choices(['gat', 'gatv2']).default('gatv2'))
    .option('--width <count>', "the length of a node's vector", width, 32)
    .option('--no-reverse-edges', 'pass messages from cause to effect only')
    .option('--edge-types', 'give attention a bias for each type of edge', false)
    .option('--paper', "the paper's layers, features and protocol, in place of the four options above")
    .option('--folds <count>', 'also score every contract by cross-validation; the weights stay the same', folds)
    .action(async (files: string[], flags: Omit<GasGatTrainingOptions, 'log'>) => {
      const { trainGasGat } = await import('../training/gasgat/index.ts');
      writeOutput(await trainGasGat(files, { ...flags, log }));
    });
}

export function evaluateGasGatCommand(): Command {
  return gasGatCommand("run the GasGAT paper's study, and write its tables and pictures")
    .option('--labels <file>', 'lines of { "id", "score" }, whose quartiles are data set B')
    .option('--measured <file...>', "what `measure --job optimize` wrote, to validate data set A's labels")
    .option('--limit <count>', 'the most records to use; all that have labels are used', positiveInteger)
    .option('--graphs <count>', 'contracts for the rows that have one fold', positiveInteger, 4000)
    .option('--epochs <count>', "the most epochs under the paper's protocol", positiveInteger, 200)
    .option(
      '--patience <count>',
      'epochs without gain before it stops; the rate halves after half as many',
      positiveInteger,
      20,
    )
    .action(async (files: string[], flags: Omit<StudyOptions, 'log'>) => {
      const { evaluateGasGat } = await import('../training/gasgat/study/index.ts');
      writeOutput(await evaluateGasGat(files, { ...flags, log }));
    });
}
