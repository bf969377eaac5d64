import { Command, InvalidArgumentError } from 'commander';
import { printable } from '../report/printable.ts';
import type { Score, ScoreTable } from '../training/gdsan/scores.ts';
import { positiveInteger, wholeNumber } from './options.ts';

interface GdSanFlags {
  out: string;
  seed: number;
  epochs: number;
  presumedShare: number;
  threads?: number;
}

export function gdsanCommand(): Command {
  return new Command('gdsan')
    .description('train GD-SAN on labelled records; a sample of the unlabelled ones is presumed sound')
    .argument('<file...>', '.jsonl, .jsonl.gz or .jsonl.br files of records, each with a "family"')
    .requiredOption('--out <folder>', 'where to write the weights and their manifest')
    .option(
      '--seed <number>',
      'fixes the split, the sample, the first weights, the batches and dropout',
      wholeNumber,
      42,
    )
    .option('--epochs <count>', 'epochs to run; the best on the validation part is kept', positiveInteger, 40)
    .option('--presumed-share <share>', 'the share of the unlabelled families to presume sound', share, 0.2)
    .option(
      '--threads <count>',
      'threads for the analysis, which do not change the result (default: one for each core)',
      positiveInteger,
    )
    .action(runGdSan);
}

async function runGdSan(files: string[], flags: GdSanFlags): Promise<void> {
  const { trainGdSan } = await import('../training/gdsan/index.ts');
  const scores = await trainGdSan(files, { ...flags, log: (line) => process.stderr.write(`${printable(line)}\n`) });
  process.stdout.write(`${table('source and bytecode', scores.bothStreams)}\n${table('source', scores.anySource)}`);
}

function table(streams: string, { contracts, classes, mean, overall }: ScoreTable): string {
  const line = (name: string, counts: string, cells: string[]) =>
    `${name.padEnd(22)}${counts.padStart(9)}${cells.map((cell) => cell.padStart(19)).join('')}\n`;
  const cells = (scores: Record<string, Score>) =>
    Object.values(scores).map(({ auc, f1, accuracy }) =>
      [auc, f1, accuracy].map((value) => value?.toFixed(3) ?? '-').join(' '),
    );
  const rows = Object.entries({ ...classes, overall }).map(([name, { positives, negatives, scores }]) =>
    line(name, `${positives}/${negatives}`, cells(scores)),
  );
  return [
    `AUC, F1 and accuracy on ${contracts} test contracts with ${streams}, labelled by people\n`,
    line('', 'yes/no', Object.keys(overall.scores)),
    ...rows,
    line('mean of the classes', '', cells(mean)),
  ].join('');
}

function share(text: string): number {
  if (!/^(0?\.\d+|0|1(\.0+)?)$/.test(text)) throw new InvalidArgumentError('It must be a number from 0 to 1.');
  return Number(text);
}
