import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event } from '../analysis/events.ts';
import type { Build } from '../chain/artifact.ts';
import { type Chain, withChain } from '../chain/evm/chain.ts';
import { Session } from '../chain/evm/session.ts';
import { type Deployed, deploy } from '../chain/search/deploy.ts';
import type { Limits } from '../chain/search/search.ts';
import type { Evidence, SourceFinding } from '../core/result.ts';
import { type Assertion, breakAssertion } from './assertions.ts';
import { evidenceOf } from './evidence.ts';
import { type FoundryTest, foundryTest } from './foundry/test.ts';
import { runsOf } from './harms/harm.ts';
import { BEFORE_INITIALIZERS, HARMS } from './harms/index.ts';
import { Hunt } from './hunt.ts';
import type { Proof } from './proof.ts';
import { reproduce } from './reproduce.ts';
import { framesUnder } from './run.ts';
import type { Seed } from './solver/questions.ts';
import { Stage } from './stage.ts';
import { type AgentCode, agentCode } from './stranger.ts';
import type { Site, Suspect } from './suspects.ts';

/** In the session's units, of which a million take about a second. */
const WORK = { finding: 600_000, site: 350_000, seeded: 80_000, assertion: 50_000 };
/** Findings come most severe first. Past this much work on a contract, each further one gets a short try. */
const FULL_TRIES_UNTIL = 2_500_000;
const SHORT_TRY = 120_000;
const MOST_SITES = 6;

export interface Confirmation {
  evidence: Evidence;
  test: FoundryTest | undefined;
}

/** Where a stranger can set a finding off in `contract`, or be harmed by it. */
export function sitesToTry({ finding, sites, echoes }: Suspect, contract: ContractAnalysis): Site[] {
  const harm = HARMS[finding.rule];
  if (!harm) return [];
  // A finding of a wrap also lists those that follow from it in other functions, and they do not show it.
  const first = sites[0]?.event;
  const isOwn = ({ event }: Site) => event?.kind !== 'operation' || event.frame.owner === first?.frame.owner;
  const own = [...sites, ...(harm.takesEchoes ? echoes : [])]
    .filter(isOwn)
    .filter((site) => isOpenIn(contract, site, harm.admitsPrivileged));
  return [...new Map(own.map((site) => [site.event ?? site.trace, { ...site, contract }])).values()].slice(
    0,
    MOST_SITES,
  );
}

/** A guard that anyone can come to pass counts as none. */
export function isOpenIn(contract: ContractAnalysis, { trace, event }: Site, admitsPrivileged = false): boolean {
  if (!contract.entries.includes(trace)) return false;
  return (
    admitsPrivileged || (event ? contract.access.reach(trace, event) : contract.access.reachOf(trace)) !== 'privileged'
  );
}

/** One deployed contract, on which its findings are tried in turn. */
export class Trial {
  private readonly hunts = new Map<number, Hunt>();

  private constructor(
    private readonly contract: ContractAnalysis,
    private readonly build: Build,
    private readonly deployed: Deployed,
    private readonly agent: AgentCode,
  ) {}

  /** Throws a `DeploymentError` if no deployment works. */
  static async open(chain: Chain, contract: ContractAnalysis, build: Build, seed: number): Promise<Trial> {
    return new Trial(contract, build, await deploy(chain, contract, build, { seed }), await agentCode());
  }

  get timedOut(): boolean {
    return this.deployed.search.timedOut;
  }

  /** With a seed, only the solver's values are tried. */
  async confirm(suspect: Suspect, wantsTest: boolean, seed?: Seed): Promise<Confirmation | undefined> {
    const { finding } = suspect;
    const { search, setup } = this.deployed;
    const harm = HARMS[finding.rule];
    const hunt = await this.hunt(BEFORE_INITIALIZERS.has(finding.rule) ? 0 : setup.length);
    const budget = search.allow(seed ? WORK.seeded : search.session.work < FULL_TRIES_UNTIL ? WORK.finding : SHORT_TRY);
    for (const site of sitesToTry(suspect, this.contract)) {
      const entry = hunt.entryOf(site.trace);
      if (!harm || !entry || (seed && seed.site.event !== site.event)) continue;
      const limits = search.allow(WORK.site, budget);
      const proof = await reproduce(harm, { ...site, suspect, entry, hunt, stage: hunt.stage, limits }, seed);
      const confirmation = proof && (await this.replay(hunt.stage, proof, wantsTest ? finding : undefined));
      if (confirmation) return confirmation;
    }
    return undefined;
  }

  async breakAssertion({ sites }: Assertion, seed: Seed | undefined): Promise<Evidence | undefined> {
    const hunt = await this.hunt(this.deployed.setup.length);
    const limits: Limits = hunt.search.allow(WORK.assertion);
    const open: Site<Event>[] = sites.filter((site) => isOpenIn(this.contract, site));
    for (const site of open.slice(0, MOST_SITES)) {
      const proof = !hunt.search.isSpent(limits) && (await breakAssertion(hunt, site, seed, limits));
      if (proof) return (await this.replay(hunt.stage, proof))?.evidence;
    }
    return undefined;
  }

  /** The contract after so many initializers, with its users' deposits found, so that no one finding pays for those. */
  private async hunt(initializers: number): Promise<Hunt> {
    const { deployment, setup, search } = this.deployed;
    let hunt = this.hunts.get(initializers);
    if (!hunt) {
      const opening = [{ ...deployment, funds: 0n }, ...setup.slice(0, initializers)] as const;
      hunt = new Hunt(new Stage(this.contract, search.session, opening, this.agent), search);
      this.hunts.set(initializers, hunt);
      await hunt.background();
    }
    return hunt;
  }

  /** Runs the proof again on a fresh chain: with only the stand-ins that it calls, or failing that, with all. */
  private async replay(found: Stage, proof: Proof, finding?: SourceFinding): Promise<Confirmation | undefined> {
    const { session, opening } = found;
    const [deployment, ...initializers] = opening;
    const called = new Set<string | undefined>(
      proof.checks.flatMap(({ gauge }) => gauge.readings.map((reading) => ('to' in reading ? reading.to : undefined))),
    );
    for (const history of runsOf(proof).map((moves) => found.historyOf(moves)))
      for (const [at, action] of history.entries())
        for (const { to } of framesUnder(await session.attempt(history.slice(0, at), action))) called.add(to);

    for (const install of [deployment.install.filter(({ address }) => called.has(address)), deployment.install]) {
      const confirmation = await withChain(session.chain.hardfork, async (chain) => {
        const fresh = await Session.open(chain, this.build, session.artifact);
        const stage = new Stage(this.contract, fresh, [{ ...deployment, install }, ...initializers], this.agent);
        if (!(await stage.opens()) || !(await stage.shows(proof))) return undefined;
        return {
          evidence: await evidenceOf(stage, proof),
          test: finding && (await foundryTest(stage, proof, finding)),
        };
      });
      if (confirmation) return confirmation;
    }
    return undefined;
  }
}
