import { Command } from 'commander';
import type { FetchSummary } from '../engine/fetch/fetch.ts';
import { printable } from '../report/printable.ts';
import { type AddressFlags, serviceOptions, withAddressFlags } from './address-flags.ts';
import { startProgressBar } from './corpus-flags.ts';
import { EXIT } from './exit-status.ts';
import { positiveInteger } from './options.ts';

interface FetchFlags extends AddressFlags {
  out: string;
  solcRange?: string;
  minTransactions?: number;
}

export function fetchCommand(): Command {
  const command = new Command('fetch')
    .description('build a corpus for scan from a list of addresses; run it again to go on')
    .argument('<list>', 'a file with one address a line')
    .requiredOption('--out <file>', 'the .jsonl file to add the records to')
    .option('--solc-range <range>', 'keep only contracts compiled with these versions, such as ">=0.8.0"')
    .option('--min-transactions <count>', 'keep only addresses with so many transactions', positiveInteger)
    .option('--offline', 'never use the network');
  return withAddressFlags(command).action(run);
}

const settledIn = ({ earlier, fetched, skipped }: FetchSummary) => earlier + fetched + skipped;

async function run(list: string, flags: FetchFlags): Promise<void> {
  const { out, solcRange, minTransactions } = flags;
  const options = { ...serviceOptions(flags), out, solcRange, minTransactions };
  const { fetchCorpus } = await import('../engine/fetch/fetch.ts');
  const bar = process.stderr.isTTY ? await startProgressBar() : undefined;
  const summary = await fetchCorpus(list, {
    ...options,
    onProgress: (now) => bar?.update((settledIn(now) + now.failed) / now.listed, { records: now.fetched }),
    onFailure: (address, reason) => process.stderr.write(`${bar ? '\n' : ''}${address}: ${printable(reason)}\n`),
  }).finally(() => bar?.stop());

  const { listed, earlier, fetched, skipped } = summary;
  const left = listed - settledIn(summary);
  const rest = left > 0 ? ` ${left} left: run the same command again to go on.` : '';
  process.stderr.write(
    `Of ${listed} listed: ${fetched} fetched, ${skipped} skipped, ${earlier} done earlier.${rest}\n`,
  );
  process.exitCode = left > 0 ? EXIT.incomplete : EXIT.clean;
}
