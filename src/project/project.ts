import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import { ancestors, type Disk, isInside, portablePath, realPath, resolveNamed } from './disk.ts';
import { type ConfigurationReader, type Environment, readFoundrySettings } from './foundry.ts';
import { HARDHAT_FILES, readBuildInfos, readHardhatSettings } from './hardhat.ts';
import { exactCompiler } from './link.ts';
import { parseRemappings, type Remapping } from './remappings.ts';
import type { CompilerChoice, CompilerSettings } from './source-set.ts';

/** A folder with one set of rules for imports. Its paths are absolute. */
export interface Project {
  root: string;
  isFoundry: boolean;
  /** Where the configuration keeps the project's own code. Empty for a bare folder. */
  sourceFolders: string[];
  /** Tests and scripts. */
  testFolders: string[];
  /** Each folder in one of these is a dependency. */
  libraryFolders: string[];
  includeFolders: string[];
  isSkipped(path: string): boolean;
  /** Of two that tie, the later wins. Targets are relative to the root. */
  remappings: Remapping[];
  compiler: string | undefined;
  settings: CompilerSettings | undefined;
  choicesFor(path: string): CompilerChoice[];
  /** No file outside this folder is read, except in packages. */
  boundary: string;
  problems: Problem[];
}

export const CONFIGURATION_LIMIT = { bytes: LIMITS.sourceBytes, of: 'one configuration file' };

const ROOT_MARKS = ['remappings.txt', 'package.json', '.git'];

/** A file's name from its project's root. Where nothing marks a root, that depends on the working folder and is left out. */
export function stableName(disk: Disk, { root }: Project, path: string): string {
  return isConfigured(disk, root) || disk.find(root, ...ROOT_MARKS) ? portablePath(root, path) : basename(path);
}

export function isConfigured(disk: Disk, folder: string): boolean {
  return disk.find(folder, 'foundry.toml', ...HARDHAT_FILES) !== undefined;
}

/** The folders that a project around `folder` could start at: not past its repository or package, nor in the home folder. */
export function enclosingFolders(disk: Disk, folder: string): string[] {
  const folders: string[] = [];
  for (const candidate of ancestors(folder)) {
    const isShared =
      candidate === homedir() || candidate === dirname(candidate) || basename(candidate) === 'node_modules';
    if (isShared && candidate !== folder) break;
    folders.push(candidate);
    if (disk.find(candidate, '.git')) break;
  }
  return folders;
}

export function findRoot(disk: Disk, folder: string): string {
  const folders = enclosingFolders(disk, folder);
  return (
    folders.find((candidate) => isConfigured(disk, candidate)) ??
    folders.find((candidate) => disk.find(candidate, ...ROOT_MARKS)) ??
    // With nothing else to go by, the working folder is the base path, as it is for solc.
    folders.find((candidate) => candidate === disk.cwd) ??
    folder
  );
}

/** The repository or workspace around the project, since a monorepo's projects import from one another. */
function findBoundary(disk: Disk, root: string): string {
  const marks = ['.git', '.gitmodules', 'pnpm-workspace.yaml', 'package.json', 'foundry.toml'];
  return enclosingFolders(disk, root).findLast((folder) => disk.find(folder, ...marks)) ?? root;
}

/** `within` is a folder that is already known to be the user's, and that may widen the boundary. */
export function readProject(disk: Disk, root: string, env: Environment, within = root): Project {
  const problems: Problem[] = [];
  const enclosing = findBoundary(disk, root);
  const boundary = isInside(within, enclosing) ? within : enclosing;
  const chosenFile = env.FOUNDRY_CONFIG ? realPath(resolve(root, env.FOUNDRY_CONFIG)) : undefined;
  const reader: ConfigurationReader = {
    report: (path, message, place) => problems.push({ ...disk.problem('configuration', path, message), ...place }),
    read(path) {
      const text =
        path === chosenFile || isInside(boundary, realPath(path) ?? path)
          ? disk.read(path, CONFIGURATION_LIMIT)
          : disk.problem('configuration', path, 'not read, because it lies outside the project');
      if (typeof text === 'string') return text;
      problems.push(text);
      return undefined;
    },
  };
  const fileHere = (...names: string[]) => {
    const name = disk.find(root, ...names);
    return name && join(root, name);
  };
  const folders = (names: (string | undefined)[]) =>
    [...new Set(names)].flatMap((name) => (name === undefined ? [] : (realPath(resolveNamed(root, name)) ?? [])));

  const foundryFile = chosenFile ?? fileHere('foundry.toml');
  const foundry = foundryFile ? readFoundrySettings(foundryFile, env, reader) : undefined;
  const hardhatFile = fileHere(...HARDHAT_FILES);
  const hardhat = hardhatFile ? readHardhatSettings(reader.read(hardhatFile) ?? '') : undefined;
  const listFile = fileHere('remappings.txt');
  const remappings = [
    ...parseRemappings(foundry?.remappings ?? [], problems, foundryFile && disk.shown(foundryFile)),
    ...(listFile ? parseRemappings(reader.read(listFile)?.split(/[\r\n]/) ?? [], problems, disk.shown(listFile)) : []),
    ...parseRemappings(env.FOUNDRY_REMAPPINGS?.split('\n') ?? [], problems),
  ];

  const foundrySource = foundry && (foundry.src ?? disk.find(root, 'src', 'contracts'));
  const sourceFolders = folders([foundrySource, ...(hardhat?.sources ?? [])]);
  if (foundryFile && foundry?.src !== undefined && sourceFolders.length === 0) {
    reader.report(foundryFile, `the source folder "${foundry.src}" does not exist`);
  }
  const hardhatChoices = hardhat ? [...hardhat.compilers, ...hardhat.overrides.values()] : [];
  const compilers = new Set([
    ...(foundry ? [exactCompiler(foundry.solc)] : []),
    ...hardhatChoices.map(({ version }) => version),
  ]);
  let built: Map<string, CompilerChoice> | undefined;
  // A project that has both tools is read as Foundry's, whose configuration is all data.
  const choicesFor = (path: string): CompilerChoice[] => {
    const name = portablePath(root, path);
    if (foundry) {
      const { version = exactCompiler(foundry.solc), settings = foundry.settings } = foundry.restricted(name) ?? {};
      return [{ version, settings }];
    }
    if (!hardhat) return [];
    const [folder] = folders([join(hardhat.artifacts, 'build-info')]).filter((path) => isInside(boundary, path));
    if (hardhat.isComputed && folder) built ??= readBuildInfos(disk, folder);
    const known = built?.get(name) ?? hardhat.overrides.get(name);
    return known ? [known] : hardhat.compilers;
  };
  return {
    root,
    isFoundry: foundry !== undefined,
    sourceFolders,
    testFolders: folders([foundry?.test, foundry?.script, ...(hardhat?.tests ?? []), 'script', 'scripts']),
    libraryFolders: folders(foundry?.libs ?? ['lib', 'dependencies']).filter(
      (path) => basename(path) !== 'node_modules',
    ),
    includeFolders: folders(foundry?.includePaths ?? []),
    isSkipped: (path) =>
      foundry !== undefined && [portablePath(root, path), basename(path)].some((name) => foundry.skips(name)),
    remappings: remappings.map(asFolderRemapping),
    compiler: compilers.size === 1 ? [...compilers][0] : undefined,
    settings: foundry?.settings ?? (hardhat?.isComputed ? undefined : hardhat?.compilers[0]?.settings),
    choicesFor,
    boundary,
    problems,
  };
}

/** Foundry reads `name/=lib/name/src` as if the target ended in a slash. */
function asFolderRemapping({ context, prefix, target }: Remapping): Remapping {
  const lacksSlash = prefix.endsWith('/') && target !== '' && !target.endsWith('/');
  return { context: context.replace(/^\.\//, ''), prefix, target: lacksSlash ? `${target}/` : target };
}
