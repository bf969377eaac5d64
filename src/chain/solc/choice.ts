import { InputError } from '../../core/errors.ts';
import { importClosure } from '../../project/import-graph.ts';
import { exactCompiler } from '../../project/link.ts';
import type { CompilerChoice, CompilerSettings, SourceSet, Unknown } from '../../project/source-set.ts';
import type { Release, ReleaseRange } from '../../semantics/model.ts';
import { NEWEST_RELEASE, parseRelease, release, releaseText } from '../../semantics/release.ts';
import { releasesOfUnits } from '../../semantics/unit-releases.ts';
import type { SourceUnit } from '../../syntax/tree.ts';
import type { Build } from '../artifact.ts';
import { CompilerUnavailableError } from '../compile-error.ts';
import type { Hardfork } from '../evm/hardforks.ts';
import { bundledCompiler, installedCompilers, NOT_ON_NPM } from './installed.ts';

export interface CompilerOptions {
  /** An exact version, in place of the project's. */
  solc?: string;
  /** Turns the optimizer on with this many runs, in place of the project's setting. */
  optimizerRuns?: number;
  /** Forbids fetching a compiler. */
  offline?: boolean;
  /** Where the code will run. A later EVM target is lowered to it. */
  hardfork?: Hardfork;
}

/** For sources that state none: what most deployed code was built with. */
const DEFAULT_SETTINGS: CompilerSettings = { optimizer: { enabled: true, runs: 200 }, viaIR: false };
/** The first that takes standard JSON. */
const OLDEST_COMPILER = release(4, 11);
const FIRST_BYTECODE_HASH = release(6, 0);
const FIRST_REVERT_STRINGS = release(6, 3);
const FIRST_VIA_IR = release(7, 5);
const FIRST_APPEND_CBOR = release(8, 18);

/** Each EVM target with the first compiler that knows it, oldest first. */
const TARGETS: [string, Release][] = [
  ['homestead', release(4, 21)],
  ['tangerineWhistle', release(4, 21)],
  ['spuriousDragon', release(4, 21)],
  ['byzantium', release(4, 21)],
  ['constantinople', release(4, 21)],
  ['petersburg', release(5, 5)],
  ['istanbul', release(5, 14)],
  ['berlin', release(8, 5)],
  ['london', release(8, 7)],
  ['paris', release(8, 18)],
  ['shanghai', release(8, 20)],
  ['cancun', release(8, 24)],
  ['prague', release(8, 27)],
  ['osaka', release(8, 29)],
];

/** The compiler and settings for `roots`: the user's, else the project's, else what the pragmas allow. */
export function chooseSettings(sources: SourceSet, roots: SourceUnit[], options: CompilerOptions): Build['settings'] {
  const asked = exactCompiler(options.solc);
  if (options.solc !== undefined && !asked) {
    throw new InputError(`"${options.solc}" is not a compiler version such as 0.8.24`);
  }
  const allowed = allowedReleases(sources, roots);
  const choice = projectChoice(sources, roots, allowed);
  const version = asked ?? choice?.version ?? sources.compiler ?? versionIn(allowed);
  const chosen = parseRelease(version) ?? 0;
  if (chosen < OLDEST_COMPILER) {
    throw new CompilerUnavailableError(`solc ${version} is too old: the oldest that can be run is 0.4.11`);
  }
  const stated = choice?.settings ?? sources.settings ?? DEFAULT_SETTINGS;
  const { optimizer, viaIR, evmVersion } = stated;
  return {
    version,
    optimizer: withRuns(optimizer, options.optimizerRuns),
    viaIR: viaIR && chosen >= FIRST_VIA_IR,
    evmVersion: targetFor(evmVersion, chosen, options.hardfork),
    bytecodeHash: chosen >= FIRST_BYTECODE_HASH ? stated.bytecodeHash : undefined,
    appendCBOR: chosen >= FIRST_APPEND_CBOR ? stated.appendCBOR : undefined,
    revertStrings: chosen >= FIRST_REVERT_STRINGS ? stated.revertStrings : undefined,
  };
}

/** What `chooseSettings` has to guess for a file, because the project computes it and no option settles it. */
export function guessesFor(sources: SourceSet, root: SourceUnit, options: CompilerOptions): Unknown[] {
  const { unknown = [] } = projectChoice(sources, [root], allowedReleases(sources, [root])) ?? {};
  return unknown.filter((part) => (part === 'version' ? options.solc : options.optimizerRuns) === undefined);
}

/** The sources as the rules should see them, since the compiler decides what can be written and what is worth rewriting. */
export function withOverrides(sources: SourceSet, { solc, optimizerRuns }: CompilerOptions): SourceSet {
  const settings = sources.settings ?? DEFAULT_SETTINGS;
  return {
    ...sources,
    compiler: exactCompiler(solc) ?? sources.compiler,
    settings: { ...settings, optimizer: withRuns(settings.optimizer, optimizerRuns) },
  };
}

function withRuns(optimizer: CompilerSettings['optimizer'], runs: number | undefined): CompilerSettings['optimizer'] {
  return runs === undefined ? optimizer : { ...(optimizer.enabled && optimizer), enabled: true, runs };
}

/** Lowers a target to the hardfork and, as Foundry does, to what the compiler knows. solc judges a name that we lack. */
function targetFor(stated: string | undefined, compiler: Release, hardfork: Hardfork | undefined): string | undefined {
  const indexOf = (target: string) => TARGETS.findIndex(([name]) => name.toLowerCase() === target.toLowerCase());
  const newest = TARGETS.findLastIndex(([, first]) => first <= compiler);
  const highest = hardfork ? Math.min(newest, indexOf(hardfork === 'merge' ? 'paris' : hardfork)) : newest;
  if (stated === undefined) return highest < newest ? TARGETS[highest]?.[0] : undefined;
  return indexOf(stated) < 0 ? stated : TARGETS[Math.min(indexOf(stated), highest)]?.[0];
}

/** Empty where pragmas contradict each other, which solc then explains. */
function allowedReleases(sources: SourceSet, roots: SourceUnit[]): ReleaseRange {
  const ranges = [
    ...releasesOfUnits({ ...sources, compiler: undefined, units: importClosure(sources, roots) }).values(),
  ];
  return {
    lowest: ranges.reduce((most, range) => Math.max(most, range.lowest), 0),
    highest: ranges.reduce((least, range) => Math.min(least, range.highest), Number.POSITIVE_INFINITY),
  };
}

function newestAllowed<Item extends { version: string | undefined }>(
  items: Item[],
  { lowest, highest }: ReleaseRange,
): Item | undefined {
  const releaseOf = ({ version }: Item) => parseRelease(version ?? '') ?? 0;
  return items
    .filter((item) => lowest <= releaseOf(item) && releaseOf(item) <= highest)
    .sort((first, second) => releaseOf(second) - releaseOf(first))[0];
}

/** As Hardhat does, takes the newest of the project's compilers that the pragmas allow. */
function projectChoice(sources: SourceSet, [root]: SourceUnit[], allowed: ReleaseRange): CompilerChoice | undefined {
  const choices = (root && sources.choicesFor?.(root)) ?? [];
  return newestAllowed(choices, allowed) ?? choices.find(({ version }) => !version) ?? choices[0];
}

function versionIn({ lowest, highest }: ReleaseRange): string {
  const lacking = parseRelease(NOT_ON_NPM);
  const allowed = { lowest, highest: highest === lacking && lowest < highest ? highest - 1 : highest };
  const installed = installedCompilers().filter(({ version }) => version !== NOT_ON_NPM);
  // The bundled compiler comes first because it is the same on every machine.
  const atHand = newestAllowed([bundledCompiler()], allowed) ?? newestAllowed(installed, allowed);
  return atHand?.version ?? releaseText(Math.min(allowed.highest, Math.max(allowed.lowest, NEWEST_RELEASE)));
}
