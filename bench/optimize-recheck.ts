// Compares an optimized contract with the original again, on ten times the calls and under another seed.
import { outcomesOf } from '../src/chain/measured.ts';
import { runnableContracts } from '../src/chain/runnable.ts';
import type { OptimizeResult } from '../src/core/optimize-result.ts';
import { programOf } from '../src/engine/program.ts';
import { Draft } from '../src/optimize/draft.ts';
import { setUp } from '../src/optimize/set-up.ts';
import { loadRecordSources } from '../src/project/record.ts';

export interface OneFileRecord {
  name: string;
  solc: string;
  sources: Record<string, string>;
}

export interface Recheck {
  transactions: number;
  differences: string[];
}

export async function recheck(
  record: OneFileRecord,
  runs: { text: string; result: OptimizeResult }[],
): Promise<Recheck> {
  const { name, solc } = record;
  const sources = loadRecordSources({ sources: { 'Main.sol': Object.values(record.sources).join('') }, solc });
  const draft = Draft.of(programOf(sources));
  const group = { contracts: runnableContracts(draft.program, name), units: new Set(sources.units) };
  const { rig, problems } = await setUp(draft, group, {
    optimizerRuns: 200,
    effort: 10,
    seed: 20_270_102,
    steps: false,
  });
  if (!rig) return { transactions: 0, differences: [`not run: ${problems[0]?.message}`] };
  const differences: string[] = [];
  for (const { text, result } of runs) {
    const rewritten = draft.with(sources.units.map((unit) => ({ unit, start: 0, end: unit.file.text.length, text })));
    const levels = new Set(result.rewrites.flatMap(({ accepted, level }) => (accepted ? level : [])));
    const verdict = await rig.test(rewritten, levels);
    if ('reason' in verdict) differences.push(`at ${[...levels]}, ${verdict.reason}`);
  }
  return { transactions: rig.original.runs.flatMap(({ replay }) => outcomesOf(replay)).length, differences };
}
