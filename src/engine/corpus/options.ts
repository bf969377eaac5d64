import { InputError } from '../../core/errors.ts';
import type { CheckResult } from '../../core/result.ts';

/** What `scan` and `measure` share. */
export interface CorpusOptions {
  /** Discards what the output file holds, and starts again. */
  overwrite?: boolean;
  /** Worker processes. By default, one for each core. */
  threads?: number;
  /** Seconds for one record: by default 60, and 1,800 where contracts are run. */
  timeLimit?: number;
  /** Mebibytes for one worker process: by default 4,096. */
  memoryLimit?: number;
  /** A `redis://` or `rediss://` URL. The work is then done by the workers there. */
  queue?: string;
  /** The password for `queue`, if its URL has none. */
  password?: string;
  /** Seconds that a run waits while it has no Redis or no worker: by default 600. */
  wait?: number;
  /** Seconds of silence after which a worker or the run counts as dead: by default 15. */
  lease?: number;
  /** Stops the run, which then rejects with the signal's reason and can be resumed. */
  signal?: AbortSignal;
  onProgress?: (progress: ScanProgress) => void;
  /** Is told of what the user may have to mend while the run goes on, such as a queue without workers. */
  onNotice?: (message: string) => void;
}

export interface WorkerOptions extends Pick<CorpusOptions, 'threads' | 'password' | 'onNotice'> {
  queue: string;
  /** Used for runs that name the same rules. */
  ruleModules?: readonly string[];
  /** Used for runs that name the same weights. */
  riskWeights?: string;
  gasWeights?: string;
  /** Declines runs that may fetch a compiler. */
  offline?: boolean;
  /** Makes the worker finish the records that it holds, and return. */
  signal?: AbortSignal;
}

export interface ScanProgress {
  records: number;
  /** The share of the input files that has been read, from 0 to 1. */
  share: number;
}

export interface CorpusSummary {
  records: number;
  /** How many of `records` an earlier run had finished. */
  resumed: number;
  statuses: Record<CheckResult['status'], number>;
}

/** Throws if one of these options is given and is not a count. */
export function checkCounts(counts: Record<string, number | undefined>): void {
  for (const [name, count = 1] of Object.entries(counts)) {
    if (!Number.isInteger(count) || count < 1) throw new InputError(`${name} must be a whole number from 1 up`);
  }
}
