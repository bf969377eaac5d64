import type { ContractAnalysis } from '../analysis/contract.ts';
import { artifactId, type Build } from '../chain/artifact.ts';
import type { CompilerOptions } from '../chain/compile.ts';
import { DEFAULT_HARDFORK, type Hardfork } from '../chain/evm/hardforks.ts';
import { explore } from '../chain/explore.ts';
import { buildEach, failureOf, guessedSettings, nothingToRun, runnableContracts } from '../chain/runnable.ts';
import { readScenario, type Scenario, type ScenarioFile } from '../chain/scenario.ts';
import { InputError } from '../core/errors.ts';
import { type ContractProfile, PROFILE_VERSION, type ProfileResult } from '../core/profile-result.ts';
import type { Problem } from '../core/result.ts';
import type { SourceFile } from '../core/source-file.ts';
import { changesSince, counterpart, repeatCalls } from '../profile/compare.ts';
import { contractProfile } from '../profile/contract.ts';
import { DEFAULT_SIZES } from '../profile/growth.ts';
import { packWorkload, readProfile, type SavedProfile } from '../profile/saved.ts';
import { filesByPath, type LoadOptions, loadTargets, type Program } from '../project/targets.ts';
import { programOf } from './program.ts';
import { distinct, statusOf } from './results.ts';

export interface ProfileOptions extends CompilerOptions, LoadOptions {
  /** The one contract to run. By default, each deployable one that nothing inherits from. */
  contract?: string;
  hardfork?: Hardfork;
  seed?: number;
  /** Scales the search for calls. 1 by default. */
  effort?: number;
  /** The input sizes at which growth is measured. */
  sizes?: readonly number[];
  /** The path of a scenario file, or its content. */
  scenario?: string | ScenarioFile;
  /** In gwei. Without it there are no fees. */
  gasPrice?: number;
  /** An earlier result, or the path of one. */
  against?: string | ProfileResult;
  /** The growth since `against`, in percent, past which a change counts as a regression. 1 by default. */
  threshold?: number;
  onProgress?: (message: string) => void;
}

/** One run over any number of programs. */
class Profiler {
  readonly problems: Problem[] = [];
  /** Each with the gas of the earlier profile's calls. */
  private readonly profiles = new Map<ContractProfile, ReadonlyMap<string, number>>();
  private readonly hardfork: Hardfork;
  private readonly earlier: SavedProfile | undefined;
  private readonly scenario: Scenario | undefined;

  constructor(private readonly options: ProfileOptions) {
    this.hardfork = options.hardfork ?? DEFAULT_HARDFORK;
    this.earlier = options.against === undefined ? undefined : readProfile(options.against, options.cwd);
    this.scenario = options.scenario === undefined ? undefined : readScenario(options.scenario, options.cwd);
    if (this.earlier && this.earlier.hardfork !== this.hardfork) {
      throw new InputError(`the earlier profile was measured under ${this.earlier.hardfork}, not ${this.hardfork}`);
    }
  }

  async add({ sources, contract: name }: Program): Promise<void> {
    const contracts = runnableContracts(programOf(sources), this.options.contract ?? name);
    this.problems.push(...sources.problems);
    if (name !== undefined && contracts.length === 0) this.problems.push(nothingToRun(this.options.contract ?? name));
    this.problems.push(...guessedSettings(contracts, this.options));
    for await (const [contract, build] of buildEach(contracts, this.options, this.problems))
      await this.run(contract, build).catch((error) => this.problems.push(...failureOf(contract, 'deploy', error)));
  }

  result(): ProfileResult {
    const { gasPrice, threshold = 1, contract } = this.options;
    const contracts = [...this.profiles.keys()];
    const problems = distinct(this.problems);
    if (contracts.length + problems.length === 0) problems.push(nothingToRun(contract));
    // With one contract chosen, or one that failed, the scenario's other names are no mistake.
    const keys = problems.length > 0 || contract !== undefined ? [] : Object.keys(this.scenario?.contracts ?? {});
    for (const key of keys) {
      if (contracts.some(({ name, file }) => key === name || key === `${file}:${name}`)) continue;
      problems.push({ kind: 'input', message: `the scenario names ${key}, which is not among the contracts that ran` });
    }
    const earlier = this.earlier && {
      ...this.earlier,
      contracts: this.earlier.contracts.filter(({ name }) => name === (contract ?? name)),
    };
    if (earlier && contracts.length > 0 && !contracts.some((now) => counterpart(now, earlier.contracts))) {
      problems.push({
        kind: 'input',
        message: 'nothing was compared: the earlier profile has none of these contracts',
      });
    }
    return {
      version: PROFILE_VERSION,
      status: statusOf(problems, contracts),
      problems,
      hardfork: this.hardfork,
      gasPrice,
      contracts,
      comparison: earlier && { threshold, changes: changesSince(earlier, this.profiles, threshold) },
    };
  }

  private async run(contract: ContractAnalysis, build: Build): Promise<void> {
    const { hardfork, earlier, scenario } = this;
    const { seed, effort, gasPrice, sizes = DEFAULT_SIZES, onProgress } = this.options;
    const { definition } = contract;
    onProgress?.(`Running ${definition.name}`);
    const exploration = await explore(contract, build, { seed, effort, scenario, hardfork, steps: true, sizes });
    if (exploration.timedOut) {
      const message = `${definition.name}: the search for calls hit its time limit, so another run may differ`;
      this.problems.push(definition.unit.file.problem('limit', definition.nameStart, message));
    }
    for (const failure of exploration.scenarioFailures) {
      this.problems.push(definition.unit.file.problem('input', definition.nameStart, `${definition.name}: ${failure}`));
    }
    const profiled = contractProfile(contract, build, exploration, { hardfork, sizes, gasPrice });
    const old = earlier && counterpart(profiled, earlier.contracts);
    const repeated = old ? await repeatCalls(old, build, artifactId(definition), hardfork) : new Map();
    this.profiles.set({ ...profiled, workload: packWorkload(exploration.workload) }, repeated);
  }
}

/** Also returns the text that was compiled, by the path that the result shows, for reports that quote it. */
export async function profileWithSources(
  targets: string | readonly string[],
  options: ProfileOptions,
): Promise<{ result: ProfileResult; sources: Map<string, SourceFile> }> {
  const profiler = new Profiler(options);
  const { programs, problems } = loadTargets(targets, options);
  profiler.problems.push(...problems);
  for (const program of programs) await profiler.add(program);
  return { result: profiler.result(), sources: filesByPath(programs) };
}

/** For sources that are held in memory, such as a record's. */
export async function profileProgram(program: Program, options: ProfileOptions = {}): Promise<ProfileResult> {
  const profiler = new Profiler(options);
  await profiler.add(program);
  return profiler.result();
}
