import { execFile } from 'node:child_process';
import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import { describeError } from '../../core/errors.ts';
import { CompilerUnavailableError } from '../compile-error.ts';
import { type Compiler, downloadPath, installedCompilers, NOT_ON_NPM } from './installed.ts';
import { startThread } from './thread.ts';

const TIME_LIMIT_MINUTES = 15;
const TIME_LIMIT_MS = TIME_LIMIT_MINUTES * 60_000;
/** Each holds about 250 MB. */
const WARM_COMPILERS = 2;

/** By the compiler's path, least recently used first. */
const threads = new Map<string, Worker>();
let queue: Promise<unknown> = Promise.resolve();

/** Standard JSON in and out. Calls take turns, so a compiler is fetched and loaded once however many ask for it. */
export function runCompiler(version: string, input: string, offline: boolean): Promise<string> {
  const output = queue.then(() => runFirstWorking(version, input, offline));
  queue = output.catch(() => {});
  return output;
}

async function runFirstWorking(version: string, input: string, offline: boolean): Promise<string> {
  const installed = installedCompilers().filter((compiler) => compiler.version === version);
  let failure: unknown;
  // A native compiler may have been built for another system.
  for (const compiler of installed) {
    try {
      return await (compiler.kind === 'native' ? runNative(compiler, input) : runScript(compiler, input));
    } catch (error) {
      if (error instanceof CompilerUnavailableError) throw error;
      failure = error;
    }
  }
  if (failure === undefined && version === NOT_ON_NPM) {
    const remedy = `Install it with Foundry or Hardhat (forge build --use ${version}), or choose another with --solc`;
    throw new CompilerUnavailableError(`solc ${version} is not installed, and npm has no true copy of it. ${remedy}`);
  }
  if (failure !== undefined || offline) {
    throw new CompilerUnavailableError(
      failure === undefined
        ? `solc ${version} is not installed, and --offline forbids fetching it`
        : `solc ${version} failed: ${describeError(failure)}`,
    );
  }
  const { download } = await import('./download.ts');
  return runScript(await download(version), input);
}

function tooSlow({ version }: Compiler): Error {
  return new CompilerUnavailableError(`solc ${version} passed the time limit of ${TIME_LIMIT_MINUTES} minutes`);
}

function runNative(compiler: Compiler, input: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 29 };
    const child = execFile(compiler.path, ['--standard-json'], options, (error, output) => {
      if (error) reject(error.killed ? tooSlow(compiler) : error);
      else resolve(output);
    });
    // A compiler that dies before it has read its input is reported above.
    child.stdin?.on('error', () => {}).end(input);
  });
}

async function runScript(compiler: Compiler, input: string): Promise<string> {
  const thread = threads.get(compiler.path) ?? (await makeRoomAndStart(compiler));
  threads.delete(compiler.path);
  const signal = AbortSignal.timeout(TIME_LIMIT_MS);
  try {
    thread.ref();
    thread.postMessage(input);
    const [output] = await once(thread, 'message', { signal });
    threads.set(compiler.path, thread);
    thread.unref();
    return output;
  } catch (error) {
    await thread.terminate();
    if (signal.aborted) throw tooSlow(compiler);
    const isFetched = compiler.path === downloadPath(compiler.version);
    const remedy = isFetched ? '. If that file is damaged, delete it and it will be fetched again' : '';
    const cause = `${describeError(error)}${remedy}`;
    throw new CompilerUnavailableError(`solc ${compiler.version} (${compiler.path}) stopped: ${cause}`);
  }
}

async function makeRoomAndStart(compiler: Compiler): Promise<Worker> {
  for (const [other, thread] of threads) {
    if (threads.size < WARM_COMPILERS) break;
    threads.delete(other);
    await thread.terminate();
  }
  return startThread(compiler);
}
