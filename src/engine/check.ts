import type { CheckResult, Severity } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { filesByPath, type LoadOptions, loadTargets, type Program } from '../project/targets.ts';
import type { Origins } from '../rules/findings.ts';
import { ALL_RULES } from '../rules/index.ts';
import type { Rule } from '../rules/rule.ts';
import { type AnalysisOptions, checkProgram } from './check-record.ts';
import { distinct, failedResult, mergeResults } from './results.ts';
import { Triage, type TriageOptions } from './triage/triage.ts';

export interface CheckOptions extends AnalysisOptions, TriageOptions, Pick<LoadOptions, 'cwd' | 'env'> {
  /** The one contract to grade and score. Findings still cover all the code. */
  contract?: string;
}

/** A result, with what reports and the command need beside it. */
export interface CheckRun {
  result: CheckResult;
  /** The text that was analysed, by the path that the result shows. */
  sources: Map<string, SourceFile>;
  /** The paths of `sources` in which a comment can suppress a finding. */
  ownFiles: Set<string>;
  rules: readonly Omit<Rule, 'scope' | 'check'>[];
  /** The threshold that the configuration asks for. */
  failOn: Severity | 'none';
  /** The configuration files and baselines that were read. */
  inputs: string[];
  /** The text of a baseline that accepts the result's findings. */
  baseline(): string;
}

/** A check between reading and reporting, for callers that analyse in their own way. */
export interface CheckPlan {
  jobs: { program: Program; options: AnalysisOptions & { origins: Origins } }[];
  /** Takes one result for each job, and applies comments, configuration and baselines. */
  finish(results: readonly CheckResult[]): CheckRun;
}

/** Checks folders, files and bytecode. Bad input never throws: it is listed in the result's `problems`. */
export function check(targets: string | readonly string[] = '.', options: CheckOptions = {}): CheckResult {
  return checkWithSources(targets, options).result;
}

export function checkWithSources(targets: string | readonly string[], options: CheckOptions & LoadOptions): CheckRun {
  const { jobs, finish } = planCheck(targets, options);
  return finish(jobs.map((job) => checkProgram(job.program, job.options)));
}

export function planCheck(targets: string | readonly string[], options: CheckOptions & LoadOptions): CheckPlan {
  const { contract, suppress = true } = options;
  const rules = [...ALL_RULES, ...(options.rules ?? [])];
  const triage = new Triage(rules, options);
  const loaded = loadTargets(targets, { ...options, isExcluded: triage.isExcluded });

  const isFound = contract !== undefined && loaded.programs.some((program) => declares(program, contract));
  const jobs = loaded.programs.map((program) => {
    const isAside = isFound && !declares(program, contract);
    const sources = suppress ? program.sources : { ...program.sources, isOwn: false };
    const origins: Origins = new Map();
    return {
      isAside,
      program: { ...program, sources, ...(contract !== undefined && !isAside && { contract }) },
      options: {
        ...options,
        origins,
        info: options.info || triage.needsInfo(sources),
        ...(isAside && { models: false }),
      },
    };
  });

  const finish = (results: readonly CheckResult[]): CheckRun => {
    const parts = jobs.flatMap(({ program, isAside, options: { origins } }, at) => {
      const result = results[at];
      return result ? triage.apply(program.sources, isAside ? { ...result, contracts: [] } : result, origins) : [];
    });
    if (loaded.problems.length > 0) parts.unshift(failedResult(loaded.problems));
    const merged = mergeResults(parts);
    const warnings = [...loaded.warnings, ...parts.flatMap((part) => part.warnings ?? [])];
    const sets = jobs.map(({ program }) => program.sources);
    const result = triage.finish({ ...merged, warnings: distinct(warnings) });
    return {
      result,
      sources: filesByPath(loaded.programs),
      ownFiles: new Set(sets.flatMap(({ units, isOwn }) => (isOwn ? units.map(({ file }) => file.path) : []))),
      rules,
      failOn: triage.failOn,
      inputs: triage.inputs,
      baseline: () => triage.baselineOf(result),
    };
  };
  return { jobs, finish };
}

function declares({ sources, contract }: Program, name: string): boolean {
  const members = [...sources.userUnits].flatMap((unit) => unit.members);
  return contract === name || members.some((member) => member.kind === 'ContractDefinition' && member.name === name);
}
