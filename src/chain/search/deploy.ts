import type { ContractAnalysis } from '../../analysis/contract.ts';
import { InputError } from '../../core/errors.ts';
import { artifactId, type Build } from '../artifact.ts';
import { ETHER, OWNER } from '../evm/accounts.ts';
import type { Chain } from '../evm/chain.ts';
import { artifactIn } from '../evm/link.ts';
import { type Action, Session } from '../evm/session.ts';
import { actionOf, constructorEntry, deploymentOf, type Entry, historyAfter, type Plan } from '../inputs/call.ts';
import type { Script } from '../scenario.ts';
import type { Deployment, Transaction } from '../workload.ts';
import { describeFailure } from './reasons.ts';
import { Search } from './search.ts';

export class DeploymentError extends InputError {}

export interface DeployOptions {
  seed?: number;
  /** The part of a scenario that is about this contract. */
  script?: Script;
}

export interface Deployed {
  deployment: Deployment;
  /** The initializers, and then the scenario's set-up. */
  setup: Transaction[];
  search: Search;
}

/** The same at any effort, since nothing can be done without a deployment. */
const WORK = { constructor: 400_000, initializer: 150_000 };
const LIST_LENGTHS = [2, 1, 3];

/** Finds a deployment that works, and calls the initializers. Throws a `DeploymentError` if there is none. */
export async function deploy(
  chain: Chain,
  contract: ContractAnalysis,
  build: Build,
  { seed = 1, script }: DeployOptions = {},
): Promise<Deployed> {
  const artifact = artifactIn(build, artifactId(contract.definition));
  if (artifact.creation.bytes.length === 0) throw new DeploymentError(`${artifact.name} is abstract`);
  const search = new Search(contract, await Session.open(chain, build, artifact), seed);
  const deployment = await construct(search, script);
  search.forget();
  const history =
    script?.setup.length || script?.isProxied
      ? await follow(search, deployment, script)
      : await initialize(search, deployment);
  const [first, ...setup] = history as [Deployment, ...Transaction[]];
  return { deployment: first, setup, search };
}

async function construct(search: Search, script: Script | undefined): Promise<Deployment> {
  const { session, world } = search;
  const entry = constructorEntry(search.contract, session.artifact);
  const refuse = async (action: Action, advice: string) => {
    const cause = await describeFailure(session, [], action);
    return new DeploymentError(`${session.artifact.name} could not be deployed: its constructor ${cause}${advice}`);
  };
  const planWith = (listLength: number): Plan => ({
    history: [],
    call: { ...search.draw.call(entry, OWNER, listLength), install: world.install },
  });
  if (script?.construction) {
    const deployment = { ...deploymentOf(planWith(1).call), ...script.construction };
    if ((await session.attempt([], deployment)).error)
      throw await refuse(deployment, ", given the scenario's arguments");
    return deployment;
  }
  for (const [round, listLength] of LIST_LENGTHS.entries()) {
    const plan = planWith(listLength);
    if (entry.isPayable && round === 1) plan.call.value = ETHER;
    const done = await search.reach(plan, { ...search.allow(WORK.constructor), keepsSender: true });
    if (done) return deploymentOf(done.call);
  }
  const furthest = search.failures.get(entry)?.plan ?? planWith(1);
  throw await refuse(actionOf(furthest.call), '. A scenario file can give it arguments');
}

function isInitializer({ name, isView, trace }: Entry): boolean {
  const isMarked = trace?.frames.some((frame) => /^(re)?initializer$/.test(frame.name));
  return !isView && (isMarked || /^_*init(iali[sz]e\w*)?$/i.test(name));
}

/** Code that is meant for a proxy often refuses to be initialized where it was deployed. */
async function initialize(search: Search, direct: Deployment): Promise<Action[]> {
  const initializers = search.entries
    .filter(isInitializer)
    .sort((first, second) => first.name.length - second.name.length);
  const [main] = initializers;
  const proxied = { ...direct, isProxied: true };
  if (!main) return [direct];
  const call = search.firstGuess(main, OWNER);
  const needsProxy = search.entries.some(({ signature }) => signature === 'upgradeToAndCall(address,bytes)');
  const isLocked = async () => {
    const here = await search.attempt({ history: [direct], call });
    const there = here.error && (await search.attempt({ history: [proxied], call }));
    return there && (!there.error || there.output !== here.output || Number(there.gasUsed) > Number(here.gasUsed));
  };
  for (const deployment of needsProxy || (await isLocked()) ? [proxied, direct] : [direct]) {
    let history: Action[] = [deployment];
    search.forget();
    for (const entry of initializers) {
      const done = await search.reach(
        { history, call: search.firstGuess(entry, OWNER) },
        search.allow(WORK.initializer),
      );
      if (done) history = historyAfter(done);
    }
    if (history.length > 1) return history;
  }
  search.forget();
  return [direct];
}

async function follow({ session }: Search, deployment: Deployment, script: Script): Promise<Action[]> {
  const history: Action[] = [{ ...deployment, isProxied: script.isProxied }];
  for (const [position, transaction] of script.setup.entries()) {
    if ((await session.attempt(history, transaction)).error) {
      const cause = await describeFailure(session, history, transaction);
      throw new DeploymentError(`Set-up call ${position + 1} of the scenario for ${session.artifact.name} ${cause}`);
    }
    history.push(transaction);
  }
  return history;
}
