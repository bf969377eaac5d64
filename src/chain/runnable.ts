import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import { describeError, InputError } from '../core/errors.ts';
import type { Problem } from '../core/result.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import type { Build } from './artifact.ts';
import { CompileError, type CompilerOptions, chooseSettings, compile } from './compile.ts';
import { guessesFor } from './solc/choice.ts';

/**
 * The user's contracts to deploy and run: those called `name`, or else each deployable one that no other deployable
 * one inherits from. A base is measured in its heirs, and a library in the contracts that use it.
 */
export function runnableContracts(
  program: Program,
  name?: string,
  counts: (contract: ContractDefinition) => boolean = () => true,
): ContractAnalysis[] {
  const deployable = program.contracts.filter(({ model }) => model.deployable && counts(model.definition));
  // A joined file may hold a contract twice, and the first copy is the one that is compiled.
  const unique = deployable.filter(
    ({ definition }) =>
      definition.unit.members.find((member) => 'name' in member && member.name === definition.name) === definition,
  );
  if (name !== undefined) return unique.filter(({ definition }) => definition.name === name);
  return unique.filter(
    ({ definition }) =>
      !program.heirsOf(definition).some((heir) => counts(heir) && program.analysisOf(heir)?.model.deployable),
  );
}

/** For when no program gave a contract to run. */
export function nothingToRun(name: string | undefined): Problem {
  const what = name === undefined ? 'no contract' : `no contract named ${name}`;
  return { kind: 'input', message: `the sources hold ${what} that can be deployed` };
}

/** Contracts that one run of the compiler can build. Those for which none can be chosen add to `problems`. */
export function groupBySettings(
  contracts: readonly ContractAnalysis[],
  options: CompilerOptions,
  problems: Problem[],
): { settings: Build['settings']; contracts: ContractAnalysis[] }[] {
  const groups = new Map<string, { settings: Build['settings']; contracts: ContractAnalysis[] }>();
  for (const contract of contracts) {
    try {
      const settings = chooseSettings(contract.program.semantics.sources, [contract.definition.unit], options);
      const key = JSON.stringify(settings);
      groups.set(key, { settings, contracts: [...(groups.get(key)?.contracts ?? []), contract] });
    } catch (error) {
      problems.push(...failureOf(contract, 'compile', error));
    }
  }
  return [...groups.values()];
}

/** The build of each contract that compiles, as it becomes ready. The others add to `problems`. */
export async function* buildEach(
  contracts: readonly ContractAnalysis[],
  options: CompilerOptions & { onProgress?: (message: string) => void },
  problems: Problem[],
): AsyncGenerator<[ContractAnalysis, Build]> {
  const pending = groupBySettings(contracts, options, problems);
  for (let group = pending.shift(); group?.contracts[0]; group = pending.shift()) {
    const { settings, contracts: members } = group;
    const { sources } = group.contracts[0].program.semantics;
    const definitions = members.map(({ definition }) => definition);
    options.onProgress?.(`Compiling ${definitions.map(({ name }) => name).join(', ')} with solc ${settings.version}`);
    try {
      const build = await compile(sources, definitions, { settings, offline: options.offline });
      for (const contract of members) yield [contract, build];
    } catch (error) {
      // One broken file must not cost the contracts that do not import it.
      const half = error instanceof CompileError ? members.length >> 1 : 0;
      if (half === 0) problems.push(...members.flatMap((contract) => failureOf(contract, 'compile', error)));
      else
        pending.unshift(...[members.slice(0, half), members.slice(half)].map((contracts) => ({ settings, contracts })));
    }
  }
}

/** Figures from a compiler or settings that were guessed may be far from the project's own. */
export function guessedSettings(contracts: readonly ContractAnalysis[], options: CompilerOptions): Problem[] {
  const parts = contracts.flatMap(({ program, definition }) =>
    guessesFor(program.semantics.sources, definition.unit, options),
  );
  return [...new Set(parts)].map((part) => {
    const flag = part === 'version' ? '--solc' : '--optimizer-runs';
    const message = `the compiler's ${part} had to be guessed, because Hardhat's configuration is never run. Build the project with Hardhat first, or give ${flag}`;
    return { kind: 'configuration', message };
  });
}

/** Why a contract could not be compiled or run: solc's own messages, or the cause at the contract's name. */
export function failureOf({ definition }: ContractAnalysis, kind: 'compile' | 'deploy', error: unknown): Problem[] {
  if (error instanceof CompileError) return error.problems;
  const message = `${definition.name}: ${describeError(error)}`;
  return [definition.unit.file.problem(error instanceof InputError ? kind : 'internal', definition.nameStart, message)];
}
