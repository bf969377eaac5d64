import type { CheckResult } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { type LoadOptions, loadTargets, type Program } from '../project/targets.ts';
import { type AnalysisOptions, checkProgram } from './check-record.ts';
import { failedResult, mergeResults } from './results.ts';

export interface CheckOptions extends AnalysisOptions, LoadOptions {
  /** The one contract to grade and score. Findings still cover all the code. */
  contract?: string;
}

/** Checks folders, files and bytecode. Bad input never throws: it is listed in the result's `problems`. */
export function check(targets: string | readonly string[] = '.', options: CheckOptions = {}): CheckResult {
  return checkWithSources(targets, options).result;
}

/** Also returns the text that was analysed, by the path that the result shows, for reports that quote it. */
export function checkWithSources(
  targets: string | readonly string[],
  options: CheckOptions,
): { result: CheckResult; sources: Map<string, SourceFile> } {
  const named = [targets].flat();
  const { programs, problems } = loadTargets(named.length > 0 ? named : ['.'], options);
  const { contract } = options;
  const isFound = contract !== undefined && programs.some((program) => declares(program, contract));
  const results = programs.map((program) => {
    if (contract === undefined) return checkProgram(program, options);
    if (!isFound || declares(program, contract)) return checkProgram({ ...program, contract }, options);
    return { ...checkProgram(program, { ...options, models: false }), contracts: [] };
  });
  if (problems.length > 0) results.unshift(failedResult(problems));
  const files = programs.flatMap(({ sources }) => sources.units.map(({ file }) => file));
  return { result: mergeResults(results), sources: new Map(files.map((file) => [file.path, file])) };
}

function declares({ sources, contract }: Program, name: string): boolean {
  const members = [...sources.userUnits].flatMap((unit) => unit.members);
  return contract === name || members.some((member) => member.kind === 'ContractDefinition' && member.name === name);
}
