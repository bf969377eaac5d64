import type { Event } from '../analysis/events.ts';
import { actionOf, type Call, type Plan, transactionOf } from '../chain/inputs/call.ts';
import { type Path, valueAt } from '../chain/inputs/shape.ts';
import type { Limits, Search } from '../chain/search/search.ts';
import { Turns } from '../chain/search/turns.ts';
import { lastChoices } from '../chain/solving/solve.ts';
import { scriptOf } from '../chain/stand-ins/stand-ins.ts';
import type { Transaction } from '../chain/workload.ts';
import { isImpartial, isPossible } from './fairness.ts';
import { type CallMove, type Move, moveOf } from './moves.ts';
import { hitsOf } from './run.ts';
import type { Stage } from './stage.ts';
import { AGENT } from './stranger.ts';

const MOST_ROUNDS = 5;
const BRANCHES_TURNED = 3;

/** A first guess at a call, from which the search goes on. */
export interface Start {
  prefix: readonly Move[];
  call: Call;
  /** The arguments that are the point of the guess. */
  pinned?: Path[];
  /** Whether the search may find out who is allowed to make the call. */
  isAnySender?: boolean;
}

export interface Goal {
  event?: Event;
  /** Whether the call must also change something. */
  hasEffect?: boolean;
  allowsGifts?: boolean;
}

/** A call that does what the goal asks, and all that comes before it. */
export interface Attempt {
  setup: Move[];
  act: CallMove;
  call: Call;
}

/** Where the search had the stranger's contract give a certain answer, that becomes a plan. */
function movesOf(transaction: Transaction): Move[] {
  const { install = [] } = transaction;
  const answers = install.flatMap(({ address, code }) => (address === AGENT ? [...scriptOf(code)] : []));
  return [
    ...answers.slice(-1).map(([trigger, answer]): Move => ({ kind: 'plan', trigger, answer, skips: 0, calls: [] })),
    moveOf({ ...transaction, install: install.filter(({ address }) => address !== AGENT) }),
  ];
}

/** Steers one guess toward an event: repairs what reverts, and turns the branches of what succeeds elsewhere. */
export class Pursuit {
  private readonly first: Plan;
  private readonly limits: Limits;

  constructor(
    private readonly stage: Stage,
    private readonly search: Search,
    private readonly start: Start,
    private readonly goal: Goal,
    limits: Limits,
  ) {
    this.first = { history: stage.historyOf(start.prefix), call: start.call };
    this.limits = { ...limits, keepsSender: !start.isAnySender, permits: (plan) => this.permits(plan) };
  }

  async run(): Promise<Attempt | undefined> {
    const plan = await this.find();
    return plan && this.attemptOf(plan);
  }

  attemptOf(plan: Plan): Attempt {
    const moves = [...this.start.prefix, ...this.added(plan).flatMap(movesOf)];
    return { setup: moves.slice(0, -1), act: moves.at(-1) as CallMove, call: plan.call };
  }

  async find(): Promise<Plan | undefined> {
    const { search, limits } = this;
    const seen = new Set<string>();
    const open: { plan: Plan; gas: number }[] = [];
    const consider = async (guess: Plan): Promise<Plan | undefined> => {
      const plan = this.permits(guess) ? await search.reach(guess, limits) : undefined;
      if (!plan || !(await search.isTraceable(plan))) return undefined;
      const frame = await search.attempt(plan);
      if (seen.has(search.fingerprint(frame))) return undefined;
      seen.add(search.fingerprint(frame));
      open.push({ plan, gas: Number(frame.gasUsed) });
      return (await this.arrives(plan)) ? plan : undefined;
    };
    let found = await consider(this.first);
    for (let round = 0; round < MOST_ROUNDS && !found; round++) {
      // The run that used most gas has come furthest.
      const plan = open.sort((first, second) => first.gas - second.gas).pop()?.plan;
      if (!plan || search.isSpent(limits)) break;
      for await (const next of this.turned(plan)) {
        found = await consider(next);
        if (found || search.isSpent(limits)) break;
      }
    }
    return found;
  }

  private async *turned(plan: Plan): AsyncGenerator<Plan> {
    const branches = await this.search.branches(plan);
    const written = branches.filter(({ code, pc }) => code?.spanAt(pc));
    const turns = lastChoices(written, BRANCHES_TURNED).map(
      (branch) => new Turns(this.search, plan, branches, branch, this.limits),
    );
    for (const turn of turns) yield* await turn.byInputs(false);
    for (const turn of turns) yield* turn.bySetUp();
  }

  private async arrives({ history, call }: Plan): Promise<boolean> {
    const { stage, goal } = this;
    const action = actionOf(call);
    if (goal.event && hitsOf(await stage.moments(history, action), goal.event).length === 0) return false;
    if (!goal.hasEffect) return true;
    const { changes, logs } = await stage.session.outcome(history, action, false);
    const isPayment = (amount: bigint) => amount === call.value || amount === -call.value;
    return (
      logs.length > 0 || changes.some(({ slot, before, after }) => slot !== 'balance' || !isPayment(after - before))
    );
  }

  private added({ history, call }: Plan): Transaction[] {
    return [...(history.slice(this.first.history.length) as Transaction[]), transactionOf(call, 'probe')];
  }

  private permits(plan: Plan): boolean {
    const { search, start, goal } = this;
    const added = this.added(plan);
    const isOwnCall = plan.call.entry === start.call.entry;
    const keepsPins = (start.pinned ?? []).every(
      (path) => valueAt(plan.call.values, path) === valueAt(start.call.values, path),
    );
    return (
      (keepsPins || !isOwnCall) &&
      added.every((transaction) => isPossible(search, transaction)) &&
      // Whom the call itself names was the guess.
      added
        .slice(0, isOwnCall ? -1 : undefined)
        .every((transaction) => isImpartial(search, transaction, goal.allowsGifts ?? false))
    );
  }
}
