import type { ContractAnalysis } from '../analysis/contract.ts';
import { artifactId, type Build } from './artifact.ts';
import { withChain } from './evm/chain.ts';
import { DEFAULT_HARDFORK, type Hardfork } from './evm/hardforks.ts';
import { artifactIn } from './evm/link.ts';
import { type Action, takesBlock } from './evm/session.ts';
import { type Growth, growthOf } from './exploring/growth.ts';
import { observersOf } from './exploring/observers.ts';
import { ordinaryCalls, reachAll } from './exploring/ordinary.ts';
import { probe } from './exploring/probes.ts';
import { Recording } from './exploring/recording.ts';
import { actionOf, type Entry } from './inputs/call.ts';
import { measuredCalls } from './measured.ts';
import type { Scenario } from './scenario.ts';
import { deploy } from './search/deploy.ts';
import { describeFailure } from './search/reasons.ts';
import type { Search } from './search/search.ts';
import type { Replay, Transaction, Workload } from './workload.ts';

export type { Growth } from './exploring/growth.ts';
export { DeploymentError } from './search/deploy.ts';

export interface ExploreOptions {
  seed?: number;
  /** Scales the budgets: 10 makes about ten times the calls, and 0.2 suits runs over a corpus. */
  effort?: number;
  /** Adds the calls that compare behaviour: views, failures, edge values, callbacks and whatever adds coverage. */
  probes?: boolean;
  /** Fills `Outcome.frames`. On by default with `probes`. */
  steps?: boolean;
  hardfork?: Hardfork;
  scenario?: Scenario;
  /** The input sizes at which to measure `growth`. */
  sizes?: readonly number[];
}

export interface Exploration {
  workload: Workload;
  replay: Replay;
  /** The state-changing entry points with no `measure` call that succeeded. */
  unreached: { signature: string; reason: string }[];
  growth: Growth[];
  /** Each call in the scenario's sequences that failed, in words. */
  scenarioFailures: string[];
  /** The time limit cut the search short, so the same seed may not give the same calls again. */
  timedOut: boolean;
}

const OBSERVERS = 3;

/** Deploys a contract and finds calls for it. Throws a `DeploymentError` if it cannot be deployed. */
export async function explore(
  contract: ContractAnalysis,
  build: Build,
  options: ExploreOptions = {},
): Promise<Exploration> {
  const { seed, effort = 1, probes = false, steps = probes, hardfork = DEFAULT_HARDFORK, scenario, sizes } = options;
  const artifact = artifactIn(build, artifactId(contract.definition));
  const script = scenario && (await import('./scenario.ts')).scriptFor(scenario, contract.program, artifact);
  return withChain(hardfork, async (chain) => {
    const { deployment, setup, search } = await deploy(chain, contract, build, { seed, script });
    const root: Action[] = [deployment, ...setup];
    const recording = new Recording(search);
    const writing = search.entries.filter(({ isView }) => !isView);
    for (const sequence of script?.sequences ?? []) recording.add(root, sequence);
    // What the scenario sets up may be possible only once.
    if (script?.setup.length)
      recording.add(
        [],
        setup.map((call) => (call.purpose === 'probe' ? call : { ...call, purpose: 'measure' })),
      );

    await reachAll(search, root, writing, effort);
    const keep = async (entries: Entry[]) => {
      for (const plan of await ordinaryCalls(search, entries, effort))
        await recording.keep(plan, 'measure', probes ? observersOf(search, plan.call, OBSERVERS) : []);
    };
    await keep(writing);
    const missed = writing.filter((entry) => !search.successes.has(entry));
    if (probes) await probe(search, recording, root, effort);
    await keep(missed);

    const workload = { deployment, sequences: recording.sequences };
    const replay = await search.session.replay(workload, steps);
    const unreached = await unreachedIn(search, root, workload, replay);
    const growth = sizes ? await growthOf(search, sizes) : [];
    const scenarioFailures = await failuresIn(search, root, script?.sequences ?? []);
    return { workload, replay, unreached, growth, scenarioFailures, timedOut: search.timedOut };
  });
}

async function failuresIn({ session }: Search, root: Action[], sequences: Transaction[][]): Promise<string[]> {
  const failures: string[] = [];
  for (const [index, sequence] of sequences.entries()) {
    let history = root;
    for (const [position, call] of sequence.entries()) {
      const outcome = await session.outcome(history, call, false);
      const place = `call ${position + 1} of sequence ${index + 1} in the scenario, ${call.signature},`;
      if (!outcome.succeeded) failures.push(`${place} ${await describeFailure(session, history, call)}`);
      if (takesBlock(call, outcome)) history = [...history, call];
    }
  }
  return failures;
}

async function unreachedIn(search: Search, root: Action[], workload: Workload, replay: Replay) {
  const measured = measuredCalls(workload, replay);
  const unreached: Exploration['unreached'] = [];
  for (const entry of search.entries) {
    if (entry.isView || measured.has(entry.signature)) continue;
    const { history, call } = search.failures.get(entry)?.plan ?? { history: root, call: search.firstGuess(entry) };
    const hasFailed = (await search.session.attempt(history, actionOf(call))).error;
    const reason = hasFailed ? await describeFailure(search.session, history, actionOf(call)) : 'the budget was spent';
    unreached.push({ signature: entry.signature, reason });
  }
  return unreached;
}
