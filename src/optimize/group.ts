import { meanGas, measuredCalls, outcomesOf } from '../chain/measured.ts';
import type { ContractSavings, Level, RewriteResult, SettingsAdvice } from '../core/optimize-result.ts';
import type { Problem } from '../core/result.ts';
import type { Rule } from '../rules/rule.ts';
import { adviseOnSettings } from './advice.ts';
import type { Candidate } from './candidates.ts';
import type { Draft, Revision } from './draft.ts';
import type { Run } from './measurement.ts';
import { meteredCode } from './metered.ts';
import type { Group } from './plan.ts';
import { Search, type SearchOptions } from './search.ts';
import { type SetUpOptions, setUp } from './set-up.ts';

export interface GroupOptions extends SetUpOptions {
  rules: readonly Rule[];
  allowed: ReadonlySet<Level>;
  /** Files that have to stay as they are, with the reason. */
  kept: ReadonlyMap<string, string>;
  /** Also measures the compiler settings that take long to try. */
  trySettings?: boolean;
  isSilenced?: SearchOptions['isSilenced'];
  isWanted?: SearchOptions['isWanted'];
}

export interface GroupResult {
  contracts: ContractSavings[];
  rewrites: RewriteResult[];
  withheld: Candidate[];
  settings: SettingsAdvice[];
  problems: Problem[];
  revisions: ReadonlyMap<string, Revision>;
}

/** Compiles, runs and rewrites contracts that share code. What cannot be compiled or deployed is a problem. */
export async function optimizeGroup(draft: Draft, group: Group, options: GroupOptions): Promise<GroupResult> {
  const { rig, problems, untestable } = await setUp(draft, group, options);
  if (!rig) return { contracts: [], rewrites: [], withheld: [], settings: [], problems, revisions: new Map() };

  const files = new Set([...group.units].map(({ file }) => file.path));
  const keptBecause = (path: string) =>
    options.kept.get(path) ??
    untestable.get(path) ??
    (files.has(path) ? undefined : `it would also change ${path}, which is not being optimized`);
  const metered = group.contracts
    .flatMap(meteredCode)
    .map((owner) => draft.pointsOf({ unit: owner.unit, span: owner }));
  const { final, ...found } = await new Search(rig, { ...options, files, keptBecause, metered }).run();
  return {
    ...found,
    problems: [...problems, ...found.problems],
    contracts: rig.original.runs.map((run, index) => savingsOf(run, final.runs[index] ?? run)),
    settings: await adviseOnSettings(rig, final, options.trySettings ?? false),
    revisions: final.draft.revisions,
  };
}

function savingsOf({ subject: { definition, workload, unreached }, replay }: Run, revised: Run): ContractSavings {
  const after = measuredCalls(workload, revised.replay);
  return {
    name: definition.name,
    file: definition.unit.file.path,
    deploy: { before: replay.deployment.gasUsed, after: revised.replay.deployment.gasUsed },
    functions: [...measuredCalls(workload, replay)]
      .map(([signature, outcomes]) => ({
        signature,
        before: Math.round(meanGas(outcomes)),
        after: Math.round(meanGas(after.get(signature) ?? outcomes)),
      }))
      .sort((first, second) => (first.signature < second.signature ? -1 : 1)),
    unreached,
    compared: outcomesOf(replay).length,
  };
}
