import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { attempt } from '../../core/errors.ts';
import { cacheFolder } from './cache.ts';

export interface Compiler {
  version: string;
  /** An executable, or solc-js's `soljson.js`. */
  kind: 'native' | 'script';
  path: string;
}

const HARDHAT_PLATFORMS: Partial<Record<string, string>> = {
  'linux-x64': 'linux-amd64',
  'linux-arm64': 'linux-arm64',
  'darwin-x64': 'macosx-amd64',
  'darwin-arm64': 'macosx-amd64',
  'win32-x64': 'windows-amd64',
};

/** npm's package of this version holds 0.8.0, and was never published again. */
export const NOT_ON_NPM = '0.8.1';

/** The compiler that this package depends on. */
export function bundledCompiler(): Compiler {
  const load = createRequire(import.meta.url);
  const { version } = load('solc/package.json') as { version: string };
  return { version, kind: 'script', path: load.resolve('solc/soljson.js') };
}

export function downloadPath(version: string): string {
  return join(cacheFolder(), 'compilers', `soljson-v${version}.cjs`);
}

/** Every compiler on this machine, fastest kind first. None is ever taken from the analysed project. */
export function installedCompilers(): Compiler[] {
  const hardhat = ['compilers-v3', 'compilers-v2'].map((name) => join(envPaths('hardhat').cache, name));
  const platform = HARDHAT_PLATFORMS[`${process.platform}-${process.arch}`];
  return [
    ...svmCompilers(),
    ...(platform ? hardhat.flatMap((folder) => compilersIn(join(folder, platform), 'native')) : []),
    bundledCompiler(),
    ...compilersIn(join(cacheFolder(), 'compilers'), 'script'),
    ...hardhat.flatMap((folder) => compilersIn(join(folder, 'wasm'), 'script')),
  ];
}

function svmCompilers(): Compiler[] {
  const data =
    process.platform === 'win32' ? join(process.env.APPDATA ?? homedir(), 'svm') : envPaths('svm', { suffix: '' }).data;
  return [join(homedir(), '.svm'), data].flatMap((folder) =>
    namesIn(folder).flatMap((name) => (/^0\.\d+\.\d+$/.test(name) ? compilersIn(join(folder, name), 'native') : [])),
  );
}

function compilersIn(folder: string, kind: Compiler['kind']): Compiler[] {
  return namesIn(folder).flatMap((name) => {
    const version = /^sol(?:c|json)-(?:\w+-\w+-)?v?(0\.\d+\.\d+)(?:\+commit\.\w+)?(?:\.exe|\.c?js)?$/.exec(name)?.[1];
    const path = join(folder, name);
    return version && !existsSync(`${path}.does.not.work`) ? [{ version, kind, path }] : [];
  });
}

function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [];
}
