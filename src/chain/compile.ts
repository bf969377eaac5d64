import { importClosure } from '../project/import-graph.ts';
import type { SourceSet } from '../project/source-set.ts';
import type { ContractDefinition, SourceUnit } from '../syntax/tree.ts';
import { type Artifact, artifactId, type Build } from './artifact.ts';
import { CompileError } from './compile-error.ts';
import { cached } from './solc/cache.ts';
import { type CompilerOptions, chooseSettings } from './solc/choice.ts';
import { type InputSource, prepareSources } from './solc/input.ts';
import { OUTPUT_SELECTION, type Output, OutputReader } from './solc/output.ts';
import { runCompiler } from './solc/run.ts';

export { CompileError } from './compile-error.ts';
export { type CompilerOptions, chooseSettings } from './solc/choice.ts';

export interface CompileOptions extends CompilerOptions {
  /** Text to compile in place of a unit's own. Spans then refer to the new text. */
  texts?: ReadonlyMap<SourceUnit, string>;
  /** Type-checked as well, with no code generated. */
  alsoCheck?: readonly SourceUnit[];
  /** Used as they are, in place of the project's and the other options: an earlier build's, for example. */
  settings?: Build['settings'];
}

/**
 * Compiles `contracts` and the libraries that they link, from only the files that they import.
 * Throws a `CompileError` with solc's messages, or a `CompilerUnavailableError`.
 */
export async function compile(
  sources: SourceSet,
  contracts: readonly ContractDefinition[],
  options: CompileOptions = {},
): Promise<Build> {
  const roots = [...contracts.map(({ unit }) => unit), ...(options.alsoCheck ?? [])];
  const settings = options.settings ?? chooseSettings(sources, roots, options);
  const units = importClosure(sources, roots);
  const inputs = prepareSources(sources, units, options.texts, settings.version);
  const reader = new OutputReader(inputs.values());
  const libraries = units
    .flatMap(({ members }) => members)
    .filter(
      (member): member is ContractDefinition => member.kind === 'ContractDefinition' && member.form === 'library',
    );

  const artifacts = new Map<string, Artifact>();
  // Only the code says which libraries it links, so those take another round.
  let wanted = contracts;
  do {
    const output = await run(standardInput(inputs, wanted, settings), settings.version, options.offline ?? false);
    const messages = reader.messages(output);
    if (messages.length > 0) throw new CompileError(messages, settings.version);
    for (const { unit, name } of wanted) {
      const input = inputs.get(unit);
      const artifact = input && reader.artifact(output, input, name);
      if (!artifact) {
        const message = `${unit.file.path} declares no contract ${name}`;
        throw new CompileError([{ type: 'DeclarationError', message, span: undefined, related: [] }], settings.version);
      }
      artifacts.set(artifact.id, artifact);
    }
    const linked = new Set(
      [...artifacts.values()].flatMap(({ creation, runtime }) => [...creation.links.keys(), ...runtime.links.keys()]),
    );
    wanted = libraries.filter((library) => linked.has(artifactId(library)) && !artifacts.has(artifactId(library)));
  } while (wanted.length > 0);
  return { settings, artifacts };
}

function standardInput(
  inputs: ReadonlyMap<SourceUnit, InputSource>,
  contracts: readonly ContractDefinition[],
  { optimizer, viaIR, evmVersion, bytecodeHash, appendCBOR, revertStrings }: Build['settings'],
): string {
  const selections = [...inputs].map(([unit, { name }]) => {
    const names = contracts.filter((contract) => contract.unit === unit).map((contract) => contract.name);
    // solc checks only files from which something is selected, and no contract can be called "-".
    return [name, Object.fromEntries(['-', ...names].map((contract) => [contract, OUTPUT_SELECTION]))];
  });
  return JSON.stringify({
    language: 'Solidity',
    sources: Object.fromEntries([...inputs.values()].map(({ name, content }) => [name, { content }])),
    settings: {
      optimizer,
      viaIR: viaIR || undefined,
      evmVersion,
      metadata: bytecodeHash || appendCBOR === false ? { bytecodeHash, appendCBOR } : undefined,
      debug: revertStrings && { revertStrings },
      outputSelection: Object.fromEntries(selections),
    },
  });
}

function run(input: string, version: string, offline: boolean): Promise<Output> {
  return cached(`${version}\n${input}`, async () => {
    const { errors = [], sources, contracts }: Output = JSON.parse(await runCompiler(version, input, offline));
    return { errors: errors.filter(({ severity }) => severity === 'error'), sources, contracts };
  });
}
