import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { printable } from '../report/printable.ts';
import type { PrepareOptions } from '../training/gdsan/prepare.ts';
import { positiveInteger, share, wholeNumber } from './options.ts';
import { writeOutput } from './output.ts';

interface GdSanFlags {
  out: string;
  seed: number;
  epochs?: number;
  configuration?: 'shipped' | 'paper';
  cache?: string;
  threads?: number;
}

const RECORDS = '.jsonl, .jsonl.gz or .jsonl.br files of records, each with a "family"';

const log = (line: string) => void process.stderr.write(`${printable(line)}\n`);

function withGdSanFlags(command: Command, configurations: string): Command {
  return command
    .argument('<file...>', `${RECORDS}; or .csv files with the columns of BCCC-VolSCs-2023`)
    .addOption(new Option('--configuration <name>', configurations).choices(['shipped', 'paper']))
    .option('--seed <number>', 'fixes the split, the first weights, the batches and dropout', wholeNumber, 42)
    .option('--epochs <count>', 'the most epochs of tuning (default: as the configuration has it)', positiveInteger)
    .option('--cache <folder>', 'where finished work is kept (default: .cache in the output folder)')
    .option(
      '--threads <count>',
      'threads for the analysis, which do not change the result (default: one for each core)',
      positiveInteger,
    );
}

function optionsOf<Flags extends GdSanFlags>(flags: Flags) {
  return {
    ...flags,
    cache: flags.cache ?? join(flags.out, '.cache'),
    threads: flags.threads ?? availableParallelism(),
    log,
  };
}

export function gdsanCommand(): Command {
  const command = new Command('gdsan')
    .description('train GD-SAN on labelled records; unlabelled ones are presumed sound')
    .requiredOption('--out <folder>', 'where to write the weights and their manifest');
  return withGdSanFlags(command, 'the inputs and the recipe (default: shipped; paper for CSV)').action(
    async (files: string[], flags: GdSanFlags) => {
      const { trainGdSan } = await import('../training/gdsan/index.ts');
      await trainGdSan(files, optionsOf(flags));
      log(`Wrote ${join(flags.out, 'gdsan.weights')}.`);
    },
  );
}

export function gdsanDataCommand(): Command {
  return new Command('gdsan-data')
    .description("make GD-SAN's training records: sample a corpus, inject flaws into twins, and compile")
    .argument('<file...>', RECORDS)
    .requiredOption('--out <file>', 'the .jsonl file to write')
    .option('--seed <number>', 'fixes the sample and the flaws', wholeNumber, 42)
    .option('--share <share>', 'the share of the unlabelled families to take', share, 0.2)
    .option('--compile <count>', 'how many short records without bytecode to compile', wholeNumber, 5000)
    .option('--long-pairs <count>', 'how many pairs of long twins to compile', wholeNumber, 400)
    .action(async (files: string[], flags: Omit<PrepareOptions, 'log'>) => {
      const { prepareRecords } = await import('../training/gdsan/prepare.ts');
      await prepareRecords(files, { ...flags, log });
    });
}

export function gdsanStudyCommand(): Command {
  const command = new Command('gdsan')
    .description("cross-validate GD-SAN by family, in the shipped and the paper's configuration; a killed run resumes")
    .requiredOption('--out <folder>', 'where to write the tables and the pictures')
    .addOption(new Option('--folds <count>', 'the number of folds').choices(['2', '3', '5', '10']).default('5'))
    .option('--checked <count>', 'how many obfuscated contracts to run on the EVM', wholeNumber, 100);
  return withGdSanFlags(command, 'study this one alone').action(
    async (files: string[], flags: GdSanFlags & { folds: string; checked: number }) => {
      const { evaluateGdSan } = await import('../training/gdsan/study/index.ts');
      const text = await evaluateGdSan(files, { ...optionsOf(flags), folds: Number(flags.folds) });
      writeOutput(text.split('\n').map(printable).join('\n'));
    },
  );
}
