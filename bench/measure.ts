import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** The built command. */
export const SOLASSAY = [process.execPath, resolve('dist/solassay.cjs')];

export interface Usage {
  cpuSeconds: number;
  wallSeconds: number;
  megabytes: number;
}

/** Runs a whole process under GNU time. `statuses` are the exit statuses that mean it did its job. */
export function measure(command: string[], cwd: string, statuses: number[]): Usage {
  const folder = mkdtempSync(join(tmpdir(), 'solassay-bench-'));
  const log = join(folder, 'usage');
  try {
    const run = spawnSync('time', ['--quiet', '--format', '%U %S %e %M', '--output', log, ...command], {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'ignore', 'pipe'],
      maxBuffer: 2 ** 28,
    });
    if (run.error) throw new Error(`GNU time is needed on the PATH: ${run.error.message}`);
    if (!statuses.includes(run.status ?? -1))
      throw new Error(`${command.join(' ')} ended with ${run.status}: ${run.stderr.slice(0, 2000)}`);
    const [user = 0, system = 0, wallSeconds = 0, kilobytes = 0] = readFileSync(log, 'utf8').split(' ').map(Number);
    return { cpuSeconds: user + system, wallSeconds, megabytes: kilobytes / 1024 };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
