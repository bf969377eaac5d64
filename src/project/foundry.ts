import { dirname, resolve } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import type { Problem } from '../core/result.ts';
import { isObject, isTextList, type JsonObject, textAt, valueAt } from './json.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** What the selected profile says of the project's layout. Undefined leaves a folder to detection. */
export interface FoundrySettings {
  src: string | undefined;
  test: string;
  script: string;
  libs: string[];
  includePaths: string[];
  skip: string[];
  remappings: string[];
  solc: string | undefined;
}

export interface ConfigurationReader {
  /** Undefined, with a problem noted, when the file cannot or may not be read. */
  read(path: string): string | undefined;
  report(path: string, message: string, place?: Pick<Problem, 'line' | 'column'>): void;
}

export function readFoundrySettings(path: string, env: Environment, reader: ConfigurationReader): FoundrySettings {
  const selected = env.FOUNDRY_PROFILE || 'default';
  const own = readToml(path, reader);
  const extension = valueAt(own, 'profile', selected, 'extends') ?? valueAt(own, 'profile', 'default', 'extends');
  const basePath = typeof extension === 'string' ? extension : textAt(extension, 'path');
  const base = basePath === undefined ? {} : readToml(resolve(dirname(path), basePath), reader);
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

  return {
    src: text('src'),
    test: text('test') ?? 'test',
    script: text('script') ?? 'script',
    // Soldeer installs into `dependencies` whether or not `libs` names it.
    libs: [...(list('libs') ?? ['lib']), ...(isObject(own.dependencies) ? ['dependencies'] : [])],
    includePaths: list('include_paths') ?? [],
    skip: list('skip') ?? [],
    remappings: statedList('remappings') ?? [],
    solc: variable('solc_version') ?? text('solc') ?? text('solc_version'),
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
