import { InputError } from '../../core/errors.ts';
import type { WorkerOptions } from '../corpus/options.ts';

/** Works for the runs on a queue until `signal` stops it. Rejects with an `InputError` if Redis cannot be reached. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  await (await import('./worker.ts').catch(explain)).serve(options);
}

export async function loadCoordinator() {
  return (await import('./coordinator.ts').catch(explain)).Coordinator;
}

function explain(error: NodeJS.ErrnoException): never {
  if (error.code !== 'ERR_MODULE_NOT_FOUND' || !/'(?:bullmq|ioredis)'/.test(error.message)) throw error;
  throw new InputError('a queue needs the optional packages bullmq and ioredis; install Solassay again with them');
}
