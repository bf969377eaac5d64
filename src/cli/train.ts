import { Command } from 'commander';
import { printable } from '../report/printable.ts';
import { positiveInteger, wholeNumber } from './options.ts';
import { gdsanCommand } from './train-gdsan.ts';

interface GasGatFlags {
  out: string;
  seed: number;
  epochs: number;
  perFamily: number;
  limit?: number;
  threads?: number;
}

export function trainCommand(): Command {
  const command = new Command('train').description('train a model on corpus records');
  for (const model of [gasGatCommand(), gdsanCommand()]) command.addCommand(model.exitOverride());
  return command;
}

function gasGatCommand(): Command {
  return new Command('gasgat')
    .description("train GasGAT on the quartiles of the gas rules' score; a killed run resumes")
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files of records, each with a "family"')
    .requiredOption('--out <folder>', 'where to write the weights, their manifest and the cache')
    .option('--seed <number>', 'fixes the split, the first weights, the batches and dropout', wholeNumber, 42)
    .option('--epochs <count>', 'the most epochs to run', positiveInteger, 20)
    .option('--per-family <count>', 'the most records to use from one family', positiveInteger, 1)
    .option('--limit <count>', 'the most records to use, drawn from all the files', positiveInteger)
    .option(
      '--threads <count>',
      'threads, which do not change the result (default: one for each core)',
      positiveInteger,
    )
    .action(runGasGat);
}

async function runGasGat(files: string[], flags: GasGatFlags): Promise<void> {
  const { trainGasGat } = await import('../training/gasgat/index.ts');
  const scores = await trainGasGat(files, { ...flags, log: (line) => process.stderr.write(`${printable(line)}\n`) });
  const row = (name: string, cells: string[]) =>
    `${name.padEnd(16)}${cells.map((cell) => cell.padStart(10)).join('')}\n`;
  const rows = { GasGAT: scores.gasgat, 'Graph size': scores.graphSize, 'Majority class': scores.majorityClass };
  process.stdout.write(row('Test families', ['Accuracy', 'Macro F1', 'AUC']));
  for (const [name, { accuracy, macroF1, auc }] of Object.entries(rows)) {
    process.stdout.write(
      row(
        name,
        [accuracy, macroF1, auc].map((value) => value.toFixed(4)),
      ),
    );
  }
}
