import { statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { readCompilerSettings } from './compiler-settings.ts';
import type { Disk } from './disk.ts';
import { isObject, textAt, valueAt } from './json.ts';
import { exactCompiler } from './link.ts';
import { COMPUTED, isComputed, isComputedAt, ScriptLiterals } from './script-literals.ts';
import type { CompilerChoice, Unknown } from './source-set.ts';

export const HARDHAT_FILES = ['ts', 'js', 'cjs', 'mjs', 'cts', 'mts'].map((ending) => `hardhat.config.${ending}`);

const CODE_SETTINGS = ['optimizer', 'viaIR', 'evmVersion'];

export interface HardhatSettings {
  sources: string[];
  tests: string[];
  artifacts: string;
  compilers: CompilerChoice[];
  /** By path from the root. */
  overrides: Map<string, CompilerChoice>;
  /** Some of the compiler's settings are known only by running the configuration. */
  isComputed: boolean;
}

/** The configuration is the analysed project's code, so it is never run: only its literal values are read. */
export function readHardhatSettings(text: string): HardhatSettings {
  const script = new ScriptLiterals(text);
  const paths = script.property('paths');
  const sources = strings(valueAt(paths, 'sources'));
  const solidity = script.property('solidity');
  const isVersion3 = ['defineConfig', 'plugins', 'profiles'].some((word) => script.mentions(word));
  // Hardhat 3 deploys from the production profile, which by default is the default one with the optimizer on.
  const production = valueAt(solidity, 'profiles', 'production');
  const profile = production ?? valueAt(solidity, 'profiles', 'default') ?? solidity ?? COMPUTED;

  const choice = (entry: unknown): CompilerChoice => {
    const version = exactCompiler(typeof entry === 'string' ? entry : textAt(entry, 'version'));
    const stated = valueAt(entry, 'settings');
    const settings = readCompilerSettings(stated);
    if (isComputed(valueAt(stated, 'optimizer', 'details'))) delete settings.optimizer.details;
    if (isVersion3 && !production && valueAt(stated, 'optimizer') === undefined) settings.optimizer.enabled = true;
    // Hardhat 2 stays with the last target before PUSH0.
    if (!isVersion3 && /^0\.8\.[2-9]\d$/.test(version ?? '')) settings.evmVersion ??= 'paris';
    // Where this is computed, it is mostly to turn the optimizer off for coverage runs alone.
    if (isComputedAt(entry, 'settings', 'optimizer', 'enabled')) settings.optimizer.enabled = true;
    const unknown: Unknown[] = version ? [] : ['version'];
    if (CODE_SETTINGS.some((key) => isComputedAt(entry, 'settings', key))) unknown.push('settings');
    return { version, settings, unknown };
  };
  const overrides = valueAt(profile, 'overrides');
  return {
    sources: sources.length > 0 ? sources : ['contracts'],
    tests: strings(valueAt(paths, 'tests')),
    artifacts: textAt(paths, 'artifacts') ?? 'artifacts',
    compilers: [valueAt(profile, 'compilers') ?? profile].flat().map(choice),
    overrides: new Map(
      Object.entries(isObject(overrides) ? overrides : {}).map(([path, entry]) => [path, choice(entry)]),
    ),
    isComputed: isComputed(profile),
  };
}

function strings(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(strings);
  return typeof value === 'string' ? [value] : [];
}

/** How each file was last built, by its path from the root. A build-info that cannot be read says nothing. */
export function readBuildInfos(disk: Disk, folder: string): Map<string, CompilerChoice> {
  const choices = new Map<string, CompilerChoice>();
  const files = disk
    .names(folder)
    .filter((name) => name.endsWith('.json') && !name.endsWith('.output.json'))
    .map((name) => join(folder, name))
    .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { path } of files.sort((first, second) => first.time - second.time)) {
    const text = disk.read(path, { bytes: LIMITS.recordBytes, of: 'one build-info' });
    const info: unknown = typeof text === 'string' ? attempt(() => JSON.parse(text)) : undefined;
    const sources = valueAt(info, 'input', 'sources');
    const version = exactCompiler(textAt(info, 'solcVersion'));
    const settings = readCompilerSettings(valueAt(info, 'input', 'settings'));
    for (const name of Object.keys(isObject(sources) ? sources : {})) {
      choices.set(name.replace(/^project\//, ''), { version, settings });
    }
  }
  return choices;
}
