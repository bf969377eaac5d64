import type { Address } from 'ox/Address';
import type { ContractAnalysis } from '../../analysis/contract.ts';
import { Random } from '../../core/random.ts';
import { ALICE, OWNER } from '../evm/accounts.ts';
import type { CallFrame } from '../evm/chain.ts';
import { dataGas, fingerprintOf, isCreation, outcomeOf, ranOutOfGas } from '../evm/outcome.ts';
import type { Action, Session } from '../evm/session.ts';
import { isDeployment } from '../evm/session.ts';
import { wordAt } from '../evm/words.ts';
import { actionOf, type Call, type Entry, entriesOf, fieldsOf, type Plan } from '../inputs/call.ts';
import { Draw } from '../inputs/draw.ts';
import { rolesOf } from '../inputs/roles.ts';
import { type Branch, branchesOf } from '../solving/shadow.ts';
import { lastChoices } from '../solving/solve.ts';
import { type World, worldOf } from '../stand-ins/world.ts';
import type { Transaction } from '../workload.ts';
import { Turns } from './turns.ts';

export interface Limits {
  /** The session's `work` at which to give up. */
  until: number;
  /** How many calls deep set-up may go: a call that is needed for a call that is needed, and so on. */
  depth: number;
  keepsSender?: boolean;
  /** Forbids changing the sender and the addresses among the call's arguments. */
  keepsAccounts?: boolean;
  /** A plan that it refuses is neither given nor built on. */
  permits?(plan: Plan): boolean;
}

/** The budgets are in steps. This is behind them, for a machine that has all but stopped. */
const TIME_LIMIT = 600_000;
/** Longer runs cost too much to trace with stacks. */
const MOST_STEPS = 40_000;
const SURELY_SHORT_GAS = 300_000;
const MOST_GAS = 3_000_000;
/** How many of a failed run's last decisions may be to blame. */
const SUSPECTS = 4;
const MOST_REPAIRS = 12;

/** Finds calls that succeed, by reading from each failure which check it met and what that check depends on. */
export class Search {
  readonly entries: Entry[];
  readonly draw: Draw;
  readonly world: World;
  /** The first plan that worked for each entry. */
  readonly successes = new Map<Entry, Plan>();
  /** The failure that got furthest. */
  readonly failures = new Map<Entry, { plan: Plan; progress: number }>();
  timedOut = false;
  private readonly deadline = performance.now() + TIME_LIMIT;
  private readonly inspected = new Map<CallFrame, Branch[]>();

  constructor(
    readonly contract: ContractAnalysis,
    readonly session: Session,
    seed: number,
  ) {
    this.entries = entriesOf(contract, session.artifact);
    this.draw = new Draw(new Random(seed), contract.once(rolesOf));
    this.world = contract.once(worldOf);
  }

  /** For when the deployment changes, and with it what all plans start from. */
  forget(): void {
    this.successes.clear();
    this.failures.clear();
  }

  /** Limits that allow `work` more. */
  allow(work: number, outer?: Limits): Limits {
    return { depth: 3, ...outer, until: Math.min(this.session.work + work, outer?.until ?? Number.POSITIVE_INFINITY) };
  }

  isSpent({ until }: Limits): boolean {
    this.timedOut ||= performance.now() > this.deadline;
    return this.session.work >= until || this.timedOut;
  }

  isPrivileged({ trace }: Entry): boolean {
    return trace !== undefined && this.contract.access.reachOf(trace) === 'privileged';
  }

  firstGuess(entry: Entry, from: Address = this.isPrivileged(entry) ? OWNER : ALICE): Call {
    return this.draw.call(entry, from);
  }

  /** Lower for an entry that is more likely to work as set-up. */
  costOf(entry: Entry): number {
    const success = this.successes.get(entry);
    const writes = Math.min(entry.trace?.writes.length ?? 0, 99) / 100;
    return writes + (success ? success.history.length : this.failures.has(entry) ? 20 : 10);
  }

  async attempt(plan: Plan): Promise<CallFrame> {
    const { entry } = plan.call;
    const frame = await this.session.attempt(plan.history, actionOf(plan.call));
    if (!frame.error && !this.successes.has(entry)) this.successes.set(entry, plan);
    return frame;
  }

  async succeeds(plan: Plan): Promise<boolean> {
    return !(await this.attempt(plan)).error;
  }

  fingerprint(frame: CallFrame): string {
    return fingerprintOf(frame, this.session.chain.hardfork);
  }

  /** Whether its steps can be traced at a fair cost. */
  async isTraceable({ history, call }: Plan): Promise<boolean> {
    const frame = await this.session.attempt(history, actionOf(call));
    return !ranOutOfGas(frame) && (this.gasOf(frame) < MOST_GAS || isCreation(frame) || isHalted(frame));
  }

  /** The decisions of its run that depend on inputs, in order. */
  async branches(plan: Plan): Promise<Branch[]> {
    const { session } = this;
    const { history, call } = plan;
    const action = actionOf(call);
    const frame = await this.attempt(plan);
    const known = this.inspected.get(frame);
    if (known || !(await this.isTraceable(plan))) return known ?? [];
    if (this.gasOf(frame) > SURELY_SHORT_GAS) {
      const frames = await session.frames(history, action);
      if (frames.reduce((sum, { pcs }) => sum + pcs.length, 0) > MOST_STEPS) return [];
    }
    const argumentsAt = isCreation(frame) ? session.artifact.creation.bytes.length : call.entry.selector.length / 2 - 1;
    const codeOf = (running: CallFrame) => session.artifactOf(running)?.[isCreation(running) ? 'creation' : 'runtime'];
    const branches = branchesOf(frame, await session.steps(history, action, true), argumentsAt, fieldsOf(call), codeOf);
    this.inspected.set(frame, branches);
    return branches;
  }

  /** The ids, amounts and accounts that `history` logged, returned or sent, latest first. */
  async wordsIn(history: readonly Action[]): Promise<bigint[]> {
    const words: bigint[] = [];
    for (const [position, action] of history.entries()) {
      const frame = await this.session.attempt(history.slice(0, position), action);
      const { logs, output } = outcomeOf(frame, this.session.chain.hardfork);
      const sent = isDeployment(action) ? action.arguments : (`0x${action.data.slice(10)}` as const);
      const found = [output, ...logs.flatMap(({ topics, data }) => [...topics.slice(1), data]), sent].flatMap((data) =>
        Array.from({ length: Math.min(8, Math.floor(data.length / 64)) }, (_, word) => wordAt(data, 32 * word)),
      );
      words.unshift(...found.slice(0, 64), BigInt(action.from));
    }
    return [...new Set(words)];
  }

  /** Changes the call, and adds calls before it, until it succeeds. */
  reach(plan: Plan, limits: Limits): Promise<Plan | undefined> {
    return this.repair(plan, limits, new Set(), MOST_REPAIRS);
  }

  private async repair(plan: Plan, limits: Limits, seen: Set<string>, left: number): Promise<Plan | undefined> {
    if (limits.permits?.(plan) === false) return undefined;
    const frame = await this.attempt(plan);
    if (!frame.error) return plan;
    const progress = await this.progressOf(plan);
    const { entry } = plan.call;
    if (progress > (this.failures.get(entry)?.progress ?? -1)) this.failures.set(entry, { plan, progress });
    seen.add(this.fingerprint(frame)).add(frame.output ?? '');
    if (left === 0 || this.isSpent(limits)) return undefined;

    /** Goes on from those of `plans` that fail later than this one, or in another way. */
    const pursue = async (plans: Plan[], turn: Turns): Promise<Plan | undefined> => {
      const ranked: { next: Plan; gain: number }[] = [];
      for (const next of plans) {
        if (limits.permits?.(next) === false) continue;
        if (await this.succeeds(next)) return next;
        ranked.push({ next, gain: (await this.progressOf(next)) - progress });
      }
      for (const { next, gain } of ranked.sort((first, second) => second.gain - first.gain).slice(0, 3)) {
        const failure = await this.attempt(next);
        // An earlier decision that is turned often just leads to the same failure by a longer way.
        const isSame = failure.output === frame.output;
        const isOnward = isSame
          ? gain > 0 && (turn === turns[0] || !frame.output)
          : gain > 0 || (turn === turns[0] && next.history !== plan.history && !seen.has(failure.output ?? ''));
        // Set-up that was not enough may still have brought the check within reach of the call's own inputs.
        const step = `${this.fingerprint(failure)} after ${(next.history.at(-1) as Transaction | undefined)?.signature}`;
        const isNearer =
          isSame && turn === turns[0] && next.history !== plan.history && turn.hasInputs && !seen.has(step);
        if (isNearer) seen.add(step);
        const done =
          (isNearer || (isOnward && !seen.has(this.fingerprint(failure)))) &&
          (await this.repair(next, limits, seen, left - 1));
        if (done) return done;
      }
      return undefined;
    };

    const branches = await this.branches(plan);
    const turns = lastChoices(branches, SUSPECTS).map((branch) => new Turns(this, plan, branches, branch, limits));
    for (const turn of turns) {
      let done = await pursue(await turn.byInputs(false), turn);
      if (done || this.isSpent(limits)) return done;
      for await (const next of turn.bySetUp()) {
        done = await pursue([next], turn);
        if (done || this.isSpent(limits)) return done;
      }
    }
    return turns[0] && pursue(await turns[0].byInputs(true), turns[0]);
  }

  private gasOf(frame: CallFrame): number {
    return Number(frame.gasUsed) - dataGas(frame.input, this.session.chain.hardfork).intrinsic;
  }

  /** The gas that a failed run used for its instructions. */
  private async progressOf({ history, call }: Plan): Promise<number> {
    const action = actionOf(call);
    const frame = await this.session.attempt(history, action);
    const isHidden = Number(frame.gasUsed) === dataGas(frame.input, this.session.chain.hardfork).floor;
    if (!isHidden && !isHalted(frame) && !ranOutOfGas(frame)) return this.gasOf(frame);
    const costs = (await this.session.frames(history, action)).flatMap(({ costs }) => costs);
    return costs.reduce((sum, cost) => sum + (cost < MOST_GAS ? cost : 0), 0);
  }
}

/** An invalid instruction, which is how old code fails, burns all the gas however early it comes. */
function isHalted(frame: CallFrame): boolean {
  return /invalid/i.test(frame.error ?? '') || (frame.calls ?? []).some(isHalted);
}
