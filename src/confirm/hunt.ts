import type { Address } from 'ox/Address';
import type { Event } from '../analysis/events.ts';
import type { Term } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import { pullsIn } from '../analysis/transfers.ts';
import { ALICE, BOB, CONTRACT, ETHER, OWNER } from '../chain/evm/accounts.ts';
import type { Call, Entry } from '../chain/inputs/call.ts';
import type { Limits, Search } from '../chain/search/search.ts';
import { writersOf } from '../chain/search/writers.ts';
import { authoritiesOf } from './fairness.ts';
import { etherOf } from './gauges.ts';
import type { Move } from './moves.ts';
import { type Goal, Pursuit, type Start } from './pursuit.ts';
import type { Stage } from './stage.ts';
import { naming, withAmounts } from './variations.ts';

/** What the stranger pays in, and each other user. Above the usual minimum of one ether. */
export const STAKE = 2n * ETHER;
const DEPOSIT = 5n * ETHER;
const GIFT = 1000n;
const MOST_DEPOSITS = 3;
const MOST_LEVERS = 3;
const WORK = { preparation: 60_000 };

/** Finds the calls that bring a contract into a state worth attacking. What it has found serves every finding. */
export class Hunt {
  private readonly known = new Map<string, Move[][]>();

  constructor(
    readonly stage: Stage,
    readonly search: Search,
  ) {}

  entryOf(trace: Trace): Entry | undefined {
    return this.search.entries.find((entry) => entry.trace === trace);
  }

  /** The entry points that change something and that need no privilege. */
  get openEntries(): Entry[] {
    return this.search.entries.filter((entry) => !entry.isView && entry.trace && !this.search.isPrivileged(entry));
  }

  /** A call that names only its sender, and pays the stake if it can. */
  guess(entry: Entry, from: Address, amount = STAKE): Call {
    const call = naming(this.search.draw.call(entry, from), from);
    return { ...call, value: entry.isPayable ? amount : 0n };
  }

  /** `start`'s prefix and the moves that end in a call which meets the goal. */
  async extend(start: Start, goal: Goal, limits?: Limits): Promise<Move[] | undefined> {
    const allowed = { ...this.search.allow(WORK.preparation, limits), depth: 2 };
    const attempt = await new Pursuit(this.stage, this.search, start, goal, allowed).run();
    return attempt && [...attempt.setup, attempt.act];
  }

  /** Other users' deposits. */
  async deposits(): Promise<Move[]> {
    const [moves = []] = await this.remember('deposits', async () => {
      let moves: Move[] = [];
      for (const [at, entry] of this.depositEntries.entries())
        moves = (await this.deposit(moves, entry, at % 2 === 0 ? ALICE : BOB, DEPOSIT)) ?? moves;
      return [moves];
    });
    return moves;
  }

  /** The deposits, and where they leave little ether in the contract, some that came another way. */
  async background(): Promise<Move[]> {
    const moves = await this.deposits();
    const [held = 0n] = await this.stage.measure(moves, [etherOf([CONTRACT])]);
    return held >= STAKE ? moves : [...moves, { kind: 'force', value: DEPOSIT }];
  }

  /** Whether ether is meant to lie here: some can be paid in, and what users paid was not all passed on. */
  async keepsEther(): Promise<boolean> {
    const moves = await this.deposits();
    const [held = 0n] = await this.stage.measure(moves, [etherOf([CONTRACT])]);
    const wasPaid = moves.some((move) => move.kind === 'call' && move.value > 0n);
    return held > 0n || (!wasPaid && this.stage.contract.outerTraces.some(({ payable }) => payable));
  }

  /** The background, each followed by one way in which `account` comes to have a stake. */
  stakes(account: Address): Promise<Move[][]> {
    return this.remember(`stakes ${account}`, async () => {
      const background = await this.background();
      const found: (Move[] | undefined)[] = [];
      for (const entry of this.depositEntries) found.push(await this.deposit(background, entry, account, STAKE));
      return found.filter((moves) => moves !== undefined);
    });
  }

  /** The background, and then its payments again with `account` preparing them: it is the seller whom others pay. */
  async earnings(account: Address): Promise<Move[][]> {
    const deposits = await this.deposits();
    const paid = deposits.findLastIndex((move) => move.kind === 'call' && move.value > 0n);
    const again = deposits
      .slice(0, paid + 1)
      .map((move) => (move.kind === 'call' && move.value === 0n ? { ...move, from: account } : move));
    return again.every((move) => deposits.includes(move)) ? [] : [[...(await this.background()), ...again]];
  }

  /** The background, and then `account` gets some of the contract's tokens, as on an exchange. */
  holdings(account: Address): Promise<Move[][]> {
    return this.remember(`holdings ${account}`, async () => {
      const entry = this.search.entries.find(({ signature }) => signature === 'transfer(address,uint256)');
      const call = entry && withAmounts(naming(this.search.draw.call(entry, OWNER), account), GIFT);
      const start = call && { prefix: await this.background(), call, pinned: [[0]] };
      const moves = start && (await this.extend(start, { hasEffect: true }));
      return moves ? [moves] : [];
    });
  }

  /** The background, each followed by an open call that writes storage which `terms` read. */
  async *levers(
    terms: readonly (Term | undefined)[],
    vary: (call: Call) => Call[],
    from: Address,
    limits: Limits,
  ): AsyncGenerator<Move[]> {
    const cells = terms.flatMap(
      (term) => term?.parts().flatMap(({ kind, cell }) => (kind === 'load' && cell) || []) ?? [],
    );
    const writers = writersOf(this.stage.contract, this.openEntries, [...new Set(cells)]);
    const distinct = writers.filter(({ entry }, at) => writers.findIndex((other) => other.entry === entry) === at);
    for (const { entry, write } of distinct.slice(0, MOST_LEVERS)) {
      for (const call of vary(this.guess(entry, from))) {
        if (this.search.isSpent(limits)) return;
        const moves = await this.extend({ prefix: await this.background(), call }, { event: write }, limits);
        if (moves) yield moves;
      }
    }
  }

  private get depositEntries(): Entry[] {
    const authorities = this.stage.contract.once(authoritiesOf);
    const isHarmless = ({ writes, selfdestructs }: Trace) =>
      selfdestructs.length === 0 && writes.every(({ cell }) => cell.keyed || !authorities.has(cell));
    const rank = ({ trace }: Entry) =>
      (trace && creditIn(trace) ? 0 : 2) + Number(trace?.calls.some(({ value }) => value));
    return this.openEntries
      .filter(({ isPayable, trace }) => trace && (isPayable || trace.calls.some(pullsIn)) && isHarmless(trace))
      .sort((first, second) => rank(first) - rank(second))
      .slice(0, MOST_DEPOSITS);
  }

  private deposit(prefix: Move[], entry: Entry, from: Address, amount: bigint): Promise<Move[] | undefined> {
    const call = this.guess(entry, from, amount);
    const start = { prefix, call: entry.isPayable ? call : withAmounts(call, amount) };
    return this.extend(start, { event: entry.trace && creditIn(entry.trace) });
  }

  private async remember(key: string, find: () => Promise<Move[][]>): Promise<Move[][]> {
    const found = this.known.get(key) ?? (await find());
    this.known.set(key, found);
    return found;
  }
}

/** The write that books a deposit, if there is one. */
function creditIn({ writes }: Trace): Event | undefined {
  return writes.find(({ cell, value }) => cell.keyed && value.is('+')) ?? writes.find(({ cell }) => cell.keyed);
}
