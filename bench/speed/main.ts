// `npm run bench`: times every command and the library beside their peers, and prints Markdown.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { describeError } from '../../src/core/errors.ts';
import { timeCheck, timeGraph, timeStart } from './check.ts';
import { Inputs, SIZES, type Size } from './inputs.ts';
import { timeLibrary } from './library.ts';
import { timeEditing } from './lsp.ts';
import { timeDeepCheck, timeMeasure, timeOptimize, timeProfile } from './running.ts';
import { timeScan } from './scan.ts';
import { timeGrowth, timeQueue, timeTraining } from './scripts.ts';

/** Each gives the Markdown of its section. */
const PARTS: Record<string, (inputs: Inputs) => string | Promise<string>> = {
  start: timeStart,
  check: timeCheck,
  scan: timeScan,
  queue: timeQueue,
  library: timeLibrary,
  graph: timeGraph,
  lsp: timeEditing,
  deep: timeDeepCheck,
  profile: timeProfile,
  optimize: timeOptimize,
  measure: timeMeasure,
  training: timeTraining,
  growth: timeGrowth,
};

const { only, size, corpus, python } = new Command('npm run bench --')
  .addOption(new Option('--only <name...>', 'run these parts').choices(Object.keys(PARTS)))
  .addOption(new Option('--size <size...>', 'use these inputs').choices(SIZES))
  .option('--corpus <file...>', 'records for scan and training, in place of ones made from OpenZeppelin and Solady')
  .option('--python <path>', 'an interpreter that has torch_geometric')
  .parse()
  .opts<{ only?: string[]; size?: Size[]; corpus?: string[]; python?: string }>();

// Reading extra certificates can double the start of every Node process, which would flatter the ratio to a bare one.
delete process.env.NODE_EXTRA_CA_CERTS;

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, Node ${process.versions.node}.`);
const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
try {
  const inputs = new Inputs(folder, size ?? SIZES, corpus, python);
  for (const [name, time] of Object.entries(PARTS)) {
    if (only && !only.includes(name)) continue;
    console.log(`\n## ${name}\n`);
    try {
      console.log(await time(inputs));
    } catch (error) {
      console.log(`**Failed:** ${describeError(error)}`);
      process.exitCode = 1;
    }
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
