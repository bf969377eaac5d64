import type { Build } from './artifact.ts';
import { withChain } from './evm/chain.ts';
import { DEFAULT_HARDFORK, type Hardfork } from './evm/hardforks.ts';
import { artifactIn } from './evm/link.ts';
import { Session } from './evm/session.ts';
import type { Replay, Workload } from './workload.ts';

export interface ReplayOptions {
  hardfork?: Hardfork;
  /** Fills `Outcome.frames`, at about three times the cost, or only for the deployment and the measured calls. */
  steps?: boolean | 'measured';
}

/** Puts a build through a workload that may have been found on another build of the same contract. */
export function replay(build: Build, id: string, workload: Workload, options: ReplayOptions = {}): Promise<Replay> {
  return withChain(options.hardfork ?? DEFAULT_HARDFORK, async (chain) => {
    const session = await Session.open(chain, build, artifactIn(build, id));
    return session.replay(workload, options.steps ?? false);
  });
}
