import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { SOLASSAY } from '../measure.ts';
import { type Inputs, linesIn, type Size, type SourceRecord } from './inputs.ts';
import { FORGE_METHOD, forgeLint, missing, prepareForge } from './peers.ts';
import { compare, paragraphs, type Row, table, timesFaster, usageCells } from './timing.ts';

const COUNTS: Record<Size, number> = { small: 10, medium: 100, large: 5000 };
const FLAGS = ['--no-models --threads 1', '--no-models --threads 2', '--threads 1', '--threads 2'];

/** forge lint reads only 0.8, and a record's imports would need settings of their own. */
function isForForge({ sources }: SourceRecord): boolean {
  const [text = '', ...others] = Object.values(sources);
  return others.length === 0 && /pragma solidity[\s^>=]*0\.8/.test(text) && !/^\s*import\b/m.test(text);
}

/** One project that holds all the records, without those in which forge finds an error. */
function forgeProject(inputs: Inputs, records: SourceRecord[]) {
  const files = records.flatMap(({ sources }, at) =>
    // One compiler must do for all. A record's own paths are used only where they are the libraries'.
    Object.entries(sources).map(([path, text]) => [
      `src/${at}/${inputs.corpus ? 'Main.sol' : path}`,
      text.replace(/pragma solidity[^;\n]*;/g, 'pragma solidity >=0.8.0;'),
    ]),
  );
  const cwd = inputs.folder({ 'foundry.toml': '', ...Object.fromEntries(files) });
  const forge = forgeLint(cwd);
  const refused = new Set<number>();
  for (let errors = forge && prepareForge(forge, cwd); forge && errors; errors = prepareForge(forge, cwd)) {
    const named = [...errors.matchAll(/src\/(\d+)\//g)].map(([, at]) => Number(at));
    if (named.every((at) => refused.has(at))) throw new Error(`forge lint fails: ${errors}`);
    for (const at of named) rmSync(join(cwd, 'src', String(at)), { recursive: true, force: true });
    for (const at of named) refused.add(at);
  }
  return { cwd, forge, kept: records.filter((_, at) => !refused.has(at)) };
}

export async function timeScan(inputs: Inputs): Promise<string> {
  const most = Math.max(...inputs.sizes.map((size) => COUNTS[size]));
  const records = await inputs.records(most, inputs.corpus && isForForge);
  if (records.length === 0) throw new Error('the corpus has no record of one file for Solidity 0.8');

  const rows: Row[] = [];
  let hasForge = false;
  for (const size of inputs.sizes) {
    const { cwd, forge, kept } = forgeProject(inputs, records.slice(0, COUNTS[size]));
    const lines = linesIn(kept.flatMap(({ sources }) => Object.values(sources)));
    const file = inputs.recordFile(kept);
    const scans = FLAGS.map((flags) => [...SOLASSAY, 'scan', file, ...flags.split(' ')]);
    // A scan ends with 2 if one name in one record does not resolve.
    const usages = compare(forge ? [...scans, forge] : scans, cwd, [0, 1, 2]);
    hasForge = forge !== undefined;
    for (const [at, usage] of usages.entries()) {
      rows.push({
        Records: kept.length,
        Lines: lines,
        Command: at < FLAGS.length ? `\`scan ${FLAGS[at]}\`` : 'forge lint',
        ...usageCells(usage),
        'CPU ms a record': (1000 * usage.cpuSeconds) / kept.length,
        'Lines a CPU s': lines / usage.cpuSeconds,
        "Times forge lint's": timesFaster(usage, usages[FLAGS.length]),
      });
    }
  }
  const origin = inputs.corpus
    ? "The records are the corpus's first that forge lint can read: one file each, for Solidity 0.8."
    : 'Each record is a file of OpenZeppelin or Solady with its imports. They share more code than deployed contracts do; `--corpus` takes others.';
  return paragraphs(
    table(rows),
    `${origin} MB is of the largest process; \`queue\` sums them.`,
    hasForge ? FORGE_METHOD : missing('forge'),
  );
}
