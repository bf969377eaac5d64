import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { describeError } from '../../core/errors.ts';
import { writeAtomically } from '../../core/replace-files.ts';
import { CompilerUnavailableError } from '../compile-error.ts';
import { type Compiler, downloadPath } from './installed.ts';

const TIME_LIMIT_MS = 300_000;
/** These were published again, because the first package was faulty: that of 0.8.7 holds the compiler 0.7.5. */
const REPUBLISHED = ['0.8.7', '0.8.14', '0.8.23'];

/**
 * Takes the compiler out of the `solc` package into the user's cache. npm does the fetching, because it knows the
 * user's registry, proxy and credentials, and checks the archive against the registry's integrity hash.
 */
export async function download(version: string): Promise<Compiler> {
  const folder = mkdtempSync(join(tmpdir(), 'solassay-'));
  const published = REPUBLISHED.includes(version) ? `${version}-fixed` : version;
  try {
    // A manifest keeps npm from looking for a project, and its .npmrc, in the folders above.
    writeFileSync(join(folder, 'package.json'), '{}');
    const flags = ['--ignore-scripts', '--no-workspaces', '--no-update-notifier', '--no-json', '--loglevel=error'];
    // On Windows npm is a batch file, which only the shell can start.
    const [program, ...start] = process.platform === 'win32' ? ['cmd.exe', '/d', '/c', 'npm'] : ['npm'];
    await promisify(execFile)(program, [...start, 'pack', `solc@${published}`, ...flags], {
      cwd: folder,
      env: usersOwnEnvironment(),
      timeout: TIME_LIMIT_MS,
    });
    const archive = gunzipSync(readFileSync(join(folder, `solc-${published}.tgz`)));
    const script = parseTar(archive).find(({ name }) => name === 'package/soljson.js')?.data;
    if (!script) throw new Error('the package holds no compiler');
    const path = downloadPath(version);
    writeAtomically(path, script);
    return { version, kind: 'script', path };
  } catch (error) {
    const message = `solc ${version} is not installed, and fetching it with npm failed: ${npmFailure(error)}`;
    throw new CompilerUnavailableError(message, { cause: error });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `npx` and `npm run` put the project's programs on the path, and its .npmrc in `npm_config_` variables. */
function usersOwnEnvironment(): NodeJS.ProcessEnv {
  const project = process.env.npm_config_local_prefix;
  const isTainted = project !== undefined && existsSync(join(project, '.npmrc'));
  const variables = Object.entries(process.env).flatMap(([name, value = '']) => {
    if (name === 'npm_config_local_prefix' || (isTainted && name.startsWith('npm_config_'))) return [];
    if (name.toUpperCase() !== 'PATH') return [[name, value]];
    const folders = value.split(delimiter).filter((path) => isAbsolute(path) && !/node_modules[/\\]\.bin/.test(path));
    return [[name, folders.join(delimiter)]];
  });
  return Object.fromEntries(variables);
}

function npmFailure(error: unknown): string {
  if (error instanceof Error && 'syscall' in error && error.syscall === 'spawn npm') return 'npm is not on the path';
  const log = error instanceof Error && 'stderr' in error ? String(error.stderr) : '';
  const lines = [...log.matchAll(/^npm (?:error|ERR!) (?!syscall|errno|A complete log)(.+)/gm)].map(([, line]) => line);
  return lines.slice(0, 2).join(': ') || describeError(error);
}
