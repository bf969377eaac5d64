import type { Build } from '../chain/artifact.ts';
import { CompileError, type CompilerOptions, chooseSettings, compile } from '../chain/compile.ts';
import { type ExploreOptions, explore } from '../chain/explore.ts';
import { failureOf, groupBySettings, guessedSettings } from '../chain/runnable.ts';
import type { Problem } from '../core/result.ts';
import { importersOf } from '../project/import-graph.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Draft } from './draft.ts';
import { Measurement } from './measurement.ts';
import { createdBy, type Group, unitsIn } from './plan.ts';
import { Rig } from './rig.ts';

export interface SetUpOptions
  extends CompilerOptions,
    Pick<ExploreOptions, 'seed' | 'effort' | 'hardfork' | 'scenario' | 'steps'> {
  onProgress?(message: string): void;
}

export interface SetUp {
  /** Undefined if none of the contracts could be run. */
  rig: Rig | undefined;
  problems: Problem[];
  /** Files that hold code of a contract that could not be run, with the reason. */
  untestable: Map<string, string>;
}

/** Compiles the contracts as they are, and generates the calls that every rewrite will be put through. */
export async function setUp(draft: Draft, group: Group, options: SetUpOptions): Promise<SetUp> {
  const { offline, hardfork, onProgress } = options;
  const problems = guessedSettings(group.contracts, options);
  const untestable = new Map<string, string>();
  onProgress?.(`compiling ${group.contracts.map(({ definition }) => definition.name).join(', ')}`);
  const compiled = await compileGroup(draft, group, options).catch((error: unknown) => {
    problems.push(...group.contracts.flatMap((contract) => failureOf(contract, 'compile', error)));
    problems.push(...differingCompilers(group, options));
  });
  if (!compiled) return { rig: undefined, problems, untestable };

  const { build, alsoCheck } = compiled;
  const runs = [];
  for (const contract of group.contracts) {
    const { definition } = contract;
    onProgress?.(`generating calls of ${definition.name}`);
    try {
      const { workload, replay, unreached, timedOut } = await explore(contract, build, { ...options, probes: true });
      const late = `${definition.name}: the time limit ended the search for calls`;
      if (timedOut) problems.push(definition.unit.file.problem('limit', definition.nameStart, late));
      runs.push({ subject: { definition, created: createdBy(contract), workload, unreached }, replay });
    } catch (error) {
      problems.push(...failureOf(contract, 'deploy', error));
      for (const { file } of unitsIn(contract))
        untestable.set(file.path, `${definition.name} has code in this file, and could not be deployed to test it`);
    }
  }
  const rig =
    runs.length > 0 ? new Rig(new Measurement(draft, build, runs), { offline, hardfork, alsoCheck }) : undefined;
  return { rig, problems, untestable };
}

/** Why contracts that each compile alone may not compile together. */
function differingCompilers({ contracts }: Group, options: CompilerOptions): Problem[] {
  const parts = groupBySettings(contracts, options, []);
  if (parts.length < 2) return [];
  const needs = parts.map(
    ({ settings, contracts }) =>
      `${contracts.map(({ definition }) => definition.name).join(', ')} (solc ${settings.version})`,
  );
  const message = `${needs.join(' and ')} share code, so they are compiled together, but their compilers or settings differ. Optimize one at a time with --contract`;
  return [{ kind: 'compile', message }];
}

/** Files that import the group's are type-checked with it, unless they do not compile with it to begin with. */
async function compileGroup(
  { sources }: Draft,
  { contracts, units }: Group,
  options: CompilerOptions,
): Promise<{ build: Build; alsoCheck: SourceUnit[] }> {
  const definitions = [...new Set(contracts.flatMap((contract) => [contract.definition, ...createdBy(contract)]))];
  const roots = definitions.map(({ unit }) => unit);
  const settings = chooseSettings(sources, roots, options);
  let alsoCheck = importersOf(sources, units).filter((unit) => !roots.includes(unit));
  for (;;) {
    try {
      return {
        build: await compile(sources, definitions, { settings, alsoCheck, offline: options.offline }),
        alsoCheck,
      };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const faulty = sources.units.filter(({ file }) => error.problems.some((problem) => problem.file === file.path));
      const broken = new Set(importersOf(sources, faulty));
      if (roots.some((unit) => broken.has(unit)) || !alsoCheck.some((unit) => broken.has(unit))) throw error;
      alsoCheck = alsoCheck.filter((unit) => !broken.has(unit));
    }
  }
}
