import { dirname } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import type { Problem } from '../core/result.ts';
import { countOf, readCompilerSettings } from './compiler-settings.ts';
import { resolveNamed } from './disk.ts';
import { foundryMatcher, isGlob, LONGEST_GLOB } from './globs.ts';
import { isObject, isTextList, type JsonObject, textAt, valueAt } from './json.ts';
import { exactCompiler } from './link.ts';
import type { CompilerChoice, CompilerSettings } from './source-set.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** What the selected profile says of the project's layout. Undefined leaves a folder to detection. */
export interface FoundrySettings {
  src: string | undefined;
  test: string;
  script: string;
  libs: string[];
  includePaths: string[];
  /** Takes a path from the root, or a file's name. */
  skips(path: string): boolean;
  remappings: string[];
  solc: string | undefined;
  settings: CompilerSettings;
  /** What `compilation_restrictions` demand of a file, by its path from the root. */
  restricted(path: string): CompilerChoice | undefined;
}

export interface ConfigurationReader {
  /** Undefined, with a problem noted, when the file cannot or may not be read. */
  read(path: string): string | undefined;
  report(path: string, message: string, place?: Pick<Problem, 'line' | 'column'>): void;
}

const DEFAULT_TARGET = 'osaka';

export function readFoundrySettings(path: string, env: Environment, reader: ConfigurationReader): FoundrySettings {
  const selected = env.FOUNDRY_PROFILE || 'default';
  const own = readToml(path, reader);
  const extension = valueAt(own, 'profile', selected, 'extends') ?? valueAt(own, 'profile', 'default', 'extends');
  const basePath = typeof extension === 'string' ? extension : textAt(extension, 'path');
  const base = basePath === undefined ? {} : readToml(resolveNamed(dirname(path), basePath), reader);
  const extendsArrays = textAt(extension, 'strategy') !== 'replace-arrays';

  const inProfile = (profile: string, key: string): unknown => {
    const [inherited, stated] = [base, own].map((file) => valueAt(file, 'profile', profile, key));
    const areLists = Array.isArray(inherited) && Array.isArray(stated);
    return areLists && extendsArrays ? [...inherited, ...stated] : (stated ?? inherited);
  };
  const setting = (key: string) => inProfile(selected, key) ?? inProfile('default', key);
  const variable = (key: string) => env[`FOUNDRY_${key.toUpperCase()}`] || undefined;
  const text = (key: string): string | undefined => {
    const value = variable(key) ?? setting(key);
    if (value === undefined || typeof value === 'string') return value;
    reader.report(path, `"${key}" must be a string`);
    return undefined;
  };
  const statedList = (key: string): string[] | undefined => {
    const value = setting(key);
    if (value === undefined || isTextList(value)) return value;
    reader.report(path, `"${key}" must be a list of strings`);
    return undefined;
  };
  const list = (key: string) => variable(key)?.match(/[^[\]"',\s]+/g) ?? statedList(key);
  const flag = (key: string): boolean | undefined => {
    const value = variable(key) ?? setting(key);
    if (value === undefined) return undefined;
    if (typeof value !== 'object' && /^(?:true|false|0|1)$/.test(String(value))) return /^[t1]/.test(String(value));
    reader.report(path, `"${key}" must be true or false`);
    return undefined;
  };
  const matcher = (key: string, globs: unknown[]) => {
    if (!globs.every(isGlob)) reader.report(path, `"${key}" takes globs of up to ${LONGEST_GLOB} characters`);
    return foundryMatcher(globs.filter(isGlob));
  };

  const runs = countOf(variable('optimizer_runs') ?? setting('optimizer_runs'));
  const settings = readCompilerSettings({
    // Stating a number of runs turns the optimizer on.
    optimizer: {
      enabled: flag('optimizer') ?? Boolean(runs),
      runs,
      details: setting('optimizer_details'),
    },
    viaIR: flag('via_ir'),
    evmVersion: text('evm_version') ?? DEFAULT_TARGET,
    metadata: { bytecodeHash: text('bytecode_hash'), appendCBOR: flag('cbor_metadata') },
    debug: { revertStrings: text('revert_strings') },
  });
  const restrictions = [setting('compilation_restrictions')]
    .flat()
    .filter(isObject)
    .map((rule) => ({ rule, matches: matcher('paths', [rule.paths ?? []].flat()) }));

  return {
    settings,
    restricted(file) {
      const applying = restrictions.filter(({ matches }) => matches(file)).map(({ rule }) => rule);
      return applying.length > 0 ? applying.reduce(restrict, { version: undefined, settings }) : undefined;
    },
    src: text('src'),
    test: text('test') ?? 'test',
    script: text('script') ?? 'script',
    // Soldeer installs into `dependencies` whether or not `libs` names it.
    libs: [...(list('libs') ?? ['lib']), ...(isObject(own.dependencies) ? ['dependencies'] : [])],
    includePaths: list('include_paths') ?? [],
    skips: matcher('skip', list('skip')?.filter(Boolean) ?? []),
    remappings: statedList('remappings') ?? [],
    solc: variable('solc_version') ?? text('solc') ?? text('solc_version'),
  };
}

/** The nearest settings that meet a restriction. */
function restrict({ version, settings }: CompilerChoice, rule: JsonObject): CompilerChoice {
  const least = countOf(rule.optimizer_runs ?? rule.min_optimizer_runs);
  const most = countOf(rule.optimizer_runs ?? rule.max_optimizer_runs);
  const runs = Math.min(Math.max(settings.optimizer.runs, least ?? 0), most ?? Number.POSITIVE_INFINITY);
  return {
    version: exactCompiler(textAt(rule, 'version')) ?? version,
    settings: {
      ...settings,
      optimizer: { ...settings.optimizer, enabled: settings.optimizer.enabled || least !== undefined, runs },
      viaIR: typeof rule.via_ir === 'boolean' ? rule.via_ir : settings.viaIR,
      evmVersion: textAt(rule, 'evm_version') ?? textAt(rule, 'max_evm_version') ?? settings.evmVersion,
    },
  };
}

function readToml(path: string, reader: ConfigurationReader): JsonObject {
  try {
    // Gas limits and seeds often exceed what a number holds.
    return parse(reader.read(path) ?? '', { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    reader.report(path, error.message.split('\n')[0] ?? '', { line: error.line, column: error.column });
    return {};
  }
}
