import { Command } from 'commander';
import type { WorkerOptions } from '../engine/corpus/options.ts';
import { printable } from '../report/printable.ts';
import { queuePassword, stopSignal } from './corpus-flags.ts';
import { positiveInteger, repeated } from './options.ts';

interface WorkerFlags extends Pick<WorkerOptions, 'queue' | 'threads' | 'riskWeights' | 'gasWeights' | 'offline'> {
  rules?: string[];
}

export function workerCommand(): Command {
  return new Command('worker')
    .description('work for each `scan --queue` and `measure --queue` at a Redis server, until stopped')
    .requiredOption('--queue <url>', 'such as redis://host:6379')
    .option('--threads <count>', 'worker processes (default: one for each core)', positiveInteger)
    .option('--rules <module>', 'also serve scans with these rules (repeatable)', repeated)
    .option('--risk-weights <file>', 'also serve scans with these weights of GD-SAN')
    .option('--gas-weights <file>', 'also serve scans with these weights of GasGAT')
    .option('--offline', 'decline runs that may fetch a compiler')
    .action(run);
}

async function run({ rules, ...flags }: WorkerFlags): Promise<void> {
  const { runWorker } = await import('../engine/queue/load.ts');
  const onNotice = (message: string) => process.stderr.write(`${printable(message)}\n`);
  const signal = stopSignal();
  signal.addEventListener('abort', () => onNotice('finishing the records in hand; a second signal stops at once'));
  await runWorker({ ...flags, ruleModules: rules, password: queuePassword(), signal, onNotice });
}
