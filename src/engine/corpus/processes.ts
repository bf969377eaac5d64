import { pathToFileURL } from 'node:url';
import { describeError, InputError } from '../../core/errors.ts';
import type { Problem } from '../../core/result.ts';
import { workerPath } from '../worker-path.ts';
import { type Crash, WorkerPool } from '../worker-pool.ts';
import { stamp } from './identity.ts';
import type { Item } from './items.ts';
import { failedLine, type Job, type Line, type LocalFiles, runsContracts } from './job.ts';

/** The EVM never gives memory back, so a process that has grown past this is replaced. */
const SPENT_BYTES = 1.5 * 2 ** 30;

/**
 * Everything that a record allocates dies with it, so nothing should be moved to the old generation early,
 * and every core already has a worker, so helper threads only add overhead. Node refuses to start with a flag that it
 * lacks, so these go only to the versions that were tried.
 */
const SCAN_FLAGS =
  Number.parseInt(process.versions.node, 10) <= 24
    ? ['--no-turbo-inlining', '--no-allocation-site-pretenuring', '--single-threaded-gc', '--min-semi-space-size=64']
    : [];
/**
 * In a large young generation a record's trees die before they are copied. The old one starts large, because each full
 * collection costs optimised code, and it would grow fourfold after one that meets a large record.
 */
const HEAP_FLAGS = ['--max-semi-space-size=64', '--initial-old-space-size=128', '--heap-growing-percent=70'];
/** Once it has freed one large buffer, glibc would keep the memory of all later ones. Other systems ignore this. */
const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: String(2 ** 17) };

/** Workers are processes, because an array that grows without end aborts the whole process, in whatever thread. */
export function openProcesses(job: Job, files: LocalFiles, threads: number): WorkerPool<Item, Line> {
  const original = stamp(job, files);
  return new WorkerPool<Item, Line>({
    worker: pathToFileURL(workerPath(`${job.command}-worker`)),
    options: { ...job, ...files },
    threads,
    seconds: job.timeLimit,
    runtime: {
      runtime: 'child_process',
      serialization: 'advanced',
      env: { ...ALLOCATOR, ...process.env } as Record<string, string>,
      argv: [`${job.memoryLimit}`],
      // The process's own guard acts first, and more quietly than V8.
      execArgv: [
        `--max-old-space-size=${2 * job.memoryLimit}`,
        ...HEAP_FLAGS,
        ...(runsContracts(job) ? [] : SCAN_FLAGS),
      ],
    },
    onStart() {
      if (stamp(job, files) !== original) throw new InputError('Solassay, its rules or its weights changed in mid-run');
    },
    isSpent: ({ residentBytes = 0 }) => residentBytes > SPENT_BYTES,
    onCrash: (item, crash) => failedLine(job, item, problemOf(crash, job)),
  });
}

function problemOf({ isTimeUp, signal, error }: Crash, { timeLimit, memoryLimit }: Job): Problem {
  if (isTimeUp) return { kind: 'limit', message: `passed the time limit of ${timeLimit} s for one record` };
  return signal === 'SIGKILL'
    ? { kind: 'limit', message: `ran out of memory, of which a worker may use ${memoryLimit} MiB` }
    : { kind: 'internal', message: `stopped its worker: ${signal ?? describeError(error)}` };
}
