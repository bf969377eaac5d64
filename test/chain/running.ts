import { readFileSync } from 'node:fs';
import { compile } from '../../src/chain/compile.ts';
import { programOf } from '../../src/engine/program.ts';
import { loadRecordSources } from '../../src/project/record.ts';

/** Compiles every deployable contract in `text` at once, and gives each by name. */
export async function prepare(text, options = {}) {
  const sources = loadRecordSources({ sources: { 'A.sol': text } });
  const contracts = programOf(sources).contracts.filter(({ model }) => model.deployable);
  const definitions = contracts.map(({ definition }) => definition);
  const build = await compile(sources, definitions, { offline: true, ...options });
  return { build, named: (name) => contracts.find(({ definition }) => definition.name === name) };
}

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');

/** Each call of an exploration with its outcome. */
export function callsOf({ workload, replay }) {
  return workload.sequences.flatMap((sequence, index) =>
    sequence.map((transaction, position) => ({
      ...transaction,
      before: sequence.slice(0, position).map(({ signature }) => signature),
      outcome: replay.sequences[index][position],
    })),
  );
}
