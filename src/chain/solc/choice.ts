import { InputError } from '../../core/errors.ts';
import { importClosure } from '../../project/import-graph.ts';
import { exactCompiler } from '../../project/link.ts';
import type { CompilerSettings, SourceSet } from '../../project/source-set.ts';
import type { Release } from '../../semantics/model.ts';
import { NEWEST_RELEASE, parseRelease, release, releaseText } from '../../semantics/release.ts';
import { releasesOfUnits } from '../../semantics/unit-releases.ts';
import type { SourceUnit } from '../../syntax/tree.ts';
import type { Build } from '../artifact.ts';
import { CompilerUnavailableError } from '../compile-error.ts';
import { bundledCompiler, installedCompilers } from './installed.ts';

export interface CompilerOptions {
  /** An exact version, in place of the project's. */
  solc?: string;
  /** Turns the optimizer on with this many runs, in place of the project's setting. */
  optimizerRuns?: number;
  /** Forbids fetching a compiler. */
  offline?: boolean;
}

/** For sources that state none: what most deployed code was built with. */
const DEFAULT_SETTINGS: CompilerSettings = { optimizer: { enabled: true, runs: 200 }, viaIR: false };
/** The first that takes standard JSON. */
const OLDEST_COMPILER = release(4, 11);
const FIRST_VIA_IR = release(7, 5);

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
  const version = asked ?? sources.compiler ?? versionByPragmas(sources, roots);
  const chosen = parseRelease(version) ?? 0;
  if (chosen < OLDEST_COMPILER) {
    throw new CompilerUnavailableError(`solc ${version} is too old: the oldest that can be run is 0.4.11`);
  }
  const { optimizer, viaIR, evmVersion } = sources.settings ?? DEFAULT_SETTINGS;
  const { optimizerRuns: runs } = options;
  return {
    version,
    optimizer: runs === undefined ? optimizer : { ...(optimizer.enabled && optimizer), enabled: true, runs },
    viaIR: viaIR && chosen >= FIRST_VIA_IR,
    evmVersion: evmVersion && knownTarget(evmVersion, chosen),
  };
}

/** As Foundry does, lowers a target to the newest that the compiler knows. A name that we lack is left for solc to judge. */
function knownTarget(target: string, compiler: Release): string | undefined {
  const index = TARGETS.findIndex(([name]) => name.toLowerCase() === target.toLowerCase());
  return index < 0 ? target : TARGETS.slice(0, index + 1).findLast(([, first]) => first <= compiler)?.[0];
}

function versionByPragmas(sources: SourceSet, roots: SourceUnit[]): string {
  const ranges = [...releasesOfUnits({ ...sources, units: importClosure(sources, roots) }).values()];
  // Where pragmas contradict each other, solc says so best.
  const highest = ranges.reduce((least, range) => Math.min(least, range.highest), Number.POSITIVE_INFINITY);
  const lowest = ranges.reduce((most, range) => Math.max(most, range.lowest), 0);
  const allowed = (version: string) => {
    const candidate = parseRelease(version) ?? 0;
    return lowest <= candidate && candidate <= highest ? [candidate] : [];
  };
  // The bundled compiler comes first because it is the same on every machine.
  const [bundled] = allowed(bundledCompiler().version);
  if (bundled) return releaseText(bundled);
  const atHand = installedCompilers().flatMap(({ version }) => allowed(version));
  return releaseText(atHand.length > 0 ? Math.max(...atHand) : Math.min(highest, Math.max(lowest, NEWEST_RELEASE)));
}
