import { DEFAULT_HARDFORK } from '../chain/evm/hardforks.ts';
import { InputError } from '../core/errors.ts';
import type { MeasureSettings } from '../core/measurement.ts';
import type { CorpusOptions, CorpusSummary } from './corpus/options.ts';
import type { ProfileOptions } from './profile.ts';

export interface MeasureOptions
  extends CorpusOptions,
    Pick<ProfileOptions, 'solc' | 'optimizerRuns' | 'offline' | 'hardfork' | 'seed' | 'effort' | 'sizes'> {
  /** If it holds the start of the same run, the rest is added. */
  out: string;
  /** `optimize` adds what rewrites would save. `profile` by default. */
  job?: MeasureSettings['job'];
  allow?: MeasureSettings['allow'];
}

/** Compiles and runs every record of a corpus, and writes one measurement a line in the same order. */
export async function measure(files: readonly string[], options: MeasureOptions): Promise<CorpusSummary> {
  const { job = 'profile', solc, optimizerRuns, hardfork = DEFAULT_HARDFORK, seed, effort, sizes, allow } = options;
  if (allow && job !== 'optimize') throw new InputError('levels can be allowed only for the optimize job');
  const settings = { job, solc, optimizerRuns, hardfork, seed, effort, sizes, allow };
  const { runCorpus } = await import('./corpus/run.ts');
  return runCorpus(files, {
    ...options,
    task: { command: 'measure', settings, offline: options.offline },
    files: {},
    revive: (text) => ({ text, status: JSON.parse(text).status }),
  });
}
