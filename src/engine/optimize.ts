import { resolve } from 'node:path';
import { nothingToRun } from '../chain/runnable.ts';
import { readScenario, type ScenarioFile } from '../chain/scenario.ts';
import { withOverrides } from '../chain/solc/choice.ts';
import { describeError } from '../core/errors.ts';
import { LEVELS, type Level, OPTIMIZE_VERSION, type OptimizeResult } from '../core/optimize-result.ts';
import type { Problem } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import type { Candidate } from '../optimize/candidates.ts';
import type { GroupResult } from '../optimize/group.ts';
import { diffOf, type FileChange, inStyleOf, readSaved, writeChanges } from '../optimize/patch.ts';
import { editableUnits, optimizeContracts, type ProgramOptions } from '../optimize/program.ts';
import { realPath } from '../project/disk.ts';
import { filesByPath, type LoadOptions, loadTargets, type Program } from '../project/targets.ts';
import { GAS_RULES } from '../rules/gas/index.ts';
import { ALL_RULES } from '../rules/index.ts';
import { problemsOf, programOf } from './program.ts';
import { distinct, statusOf } from './results.ts';
import { Triage } from './triage/triage.ts';

export interface OptimizeOptions
  extends Omit<ProgramOptions, 'rules' | 'allowed' | 'kept' | 'dependents' | 'isSilenced' | 'steps' | 'scenario'>,
    Omit<LoadOptions, 'withDependents'> {
  /** What rewrites may change besides gas. By default, nothing. */
  allow?: readonly Exclude<Level, 'safe'>[];
  /** Applies the accepted rewrites to the files. */
  write?: boolean;
  /** The path of a scenario file, or its content. */
  scenario?: string | ScenarioFile;
}

interface Part {
  groups: GroupResult[];
  problems: Problem[];
  changes: FileChange[];
  written: string[];
}

/** Also returns the text before any rewrite, by the path that the result shows, and each changed file's new text. */
export async function optimizeWithSources(
  targets: string | readonly string[],
  options: OptimizeOptions,
): Promise<{ result: OptimizeResult; sources: Map<string, SourceFile>; changes: FileChange[] }> {
  const triage = new Triage(ALL_RULES, { cwd: options.cwd });
  const loading = { ...options, withDependents: true, isExcluded: triage.isExcluded };
  const { programs, problems } = loadTargets(targets, loading);
  const silencers = programs.map(({ sources }) => triage.silencerFor(sources));
  const parts: Part[] = [{ groups: [], problems: [...problems, ...triage.problems], changes: [], written: [] }];
  // A faulty configuration may have been meant to keep rewrites away from some file.
  for (const [index, program] of triage.problems.length > 0 ? [] : programs.entries())
    parts.push(await optimizePart(program, { ...options, isSilenced: silencers[index] }));
  return {
    // Last of all, so that a run that is interrupted has changed nothing.
    result: resultOf(options.write ? parts.map(written) : parts, options),
    sources: filesByPath(programs),
    changes: parts.flatMap((part) => part.changes),
  };
}

/** For sources that are held in memory, such as a record's. */
export async function optimizeProgram(program: Program, options: OptimizeOptions = {}): Promise<OptimizeResult> {
  return resultOf([await optimizePart(program, options)], options);
}

async function optimizePart(
  { sources, dependents, contract }: Program,
  options: OptimizeOptions & Pick<ProgramOptions, 'isSilenced'>,
): Promise<Part> {
  const { write = false, cwd = process.cwd() } = options;
  const problems: Problem[] = [];
  if (write && !dependents) {
    const message = 'only source files can be written to, not a JSON document or an address; apply the diff instead';
    return { groups: [], problems: [{ kind: 'input', message }], changes: [], written: [] };
  }

  const program = programOf(withOverrides(sources, options));
  const locationOf = ({ path }: SourceFile) => resolve(realPath(cwd) ?? cwd, path);
  const files = editableUnits(program, dependents).map(({ file }) => file);
  const saved = new Map<SourceFile, string>();
  const kept = new Map<string, string>();
  for (const file of files) {
    try {
      const typed = options.unsaved?.get(locationOf(file));
      saved.set(file, dependents ? (typed ?? readSaved(locationOf(file), file, write)) : file.text);
    } catch (error) {
      kept.set(file.path, `the file cannot be changed: ${describeError(error)}`);
      problems.push({ kind: 'input', message: `cannot be changed: ${describeError(error)}`, file: file.path });
    }
  }

  const groups = await optimizeContracts(program, {
    ...options,
    contract: options.contract ?? contract,
    scenario: options.scenario === undefined ? undefined : readScenario(options.scenario, cwd),
    rules: GAS_RULES,
    allowed: new Set(['safe', ...(options.allow ?? [])]),
    kept,
    dependents,
  });
  const changesOf = ({ revisions }: GroupResult): FileChange[] =>
    [...saved].flatMap(([file, before]) => {
      const revision = revisions.get(file.path);
      return revision
        ? { path: file.path, location: locationOf(file), before, after: inStyleOf(before, revision) }
        : [];
    });
  const changes = groups.flatMap(changesOf);
  const others = new Set([...(dependents?.code ?? []), ...(dependents?.tests ?? [])].map(({ file }) => file.path));
  const own = problemsOf(program).filter(({ file = '' }) => !others.has(file));
  return { groups, problems: [...own, ...problems], changes, written: [] };
}

function written(part: Part): Part {
  try {
    return { ...part, written: writeChanges(part.changes) };
  } catch (error) {
    const message = `no file was changed: ${describeError(error)}`;
    return { ...part, problems: [...part.problems, { kind: 'input', message }] };
  }
}

function resultOf(parts: Part[], options: OptimizeOptions): OptimizeResult {
  const groups = parts.flatMap((part) => part.groups);
  const problems = distinct([...groups, ...parts].flatMap((part) => part.problems));
  if (groups.length + problems.length === 0) problems.push(nothingToRun(options.contract));
  const contracts = groups.flatMap((group) => group.contracts);
  const withheld = groups.flatMap((group) => group.withheld);
  return {
    version: OPTIMIZE_VERSION,
    status: statusOf(problems, contracts),
    problems,
    rewrites: groups
      .flatMap((group) => group.rewrites)
      .sort((one, other) => (one.file === other.file ? one.line - other.line : one.file < other.file ? -1 : 1)),
    contracts,
    levels: LEVELS.map((level) => outlookOf(level, withheld)).filter(({ rewrites }) => rewrites > 0),
    settings: groups.flatMap((group) => group.settings),
    diff: diffOf(parts.flatMap((part) => part.changes)),
    written: parts.flatMap((part) => part.written),
  };
}

function outlookOf(level: Level, withheld: readonly Candidate[]): OptimizeResult['levels'][number] {
  const estimates = withheld.filter(({ rewrite }) => rewrite.level === level).map(({ estimate }) => estimate);
  return {
    level,
    rewrites: estimates.length,
    deploy: Math.round(estimates.reduce((sum, { deploy = 0 }) => sum + deploy, 0)),
    calls: Math.round(estimates.reduce((sum, { call = 0, iteration = 0 }) => sum + call + iteration, 0)),
  };
}
