import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { ACCOUNTS, CAROL, CONTRACT, TOKEN } from '../evm/accounts.ts';
import { looksLikeAddress, toAddress, toWord } from '../evm/words.ts';
import { actionOf, type Call, historyAfter, type Plan } from '../inputs/call.ts';
import { type Input, type Leaf, placeOf, type StateInput } from '../solving/expression.ts';
import type { Branch } from '../solving/shadow.ts';
import { flips, solve } from '../solving/solve.ts';
import { scripted, scriptOf, selectorIn } from '../stand-ins/stand-ins.ts';
import { fieldOf, isAddress, preferredFor, signedBy, withInput } from './edits.ts';
import type { Limits, Search } from './search.ts';
import {
  aimed,
  cellsOf,
  directionOf,
  isAimable,
  storedBy,
  storing,
  takesAmount,
  type Writer,
  writersOf,
} from './writers.ts';

const ECRECOVER = toAddress(1n);
const MOST_LEAVES = 5;
const MOST_WRITERS = 4;
const MOST_KEYS = 6;

/** The ways in which a plan can be changed so that one of its branches goes the other way. */
export class Turns {
  constructor(
    private readonly search: Search,
    private readonly plan: Plan,
    private readonly branches: Branch[],
    private readonly branch: Branch,
    private readonly limits: Limits,
  ) {}

  /** By changing the call alone. Zero is left out unless `allowsZero`, because a real user rarely sends it. */
  async byInputs(allowsZero: boolean): Promise<Plan[]> {
    const { history, call } = this.plan;
    const calls: (Call | undefined)[] = [];
    for (const leaf of this.leaves) {
      const { input } = leaf;
      if (input.kind === 'state') calls.push(...(await this.underOtherKeys(this.plan, input)));
      else if (input.kind === 'code') calls.push(...this.withCode(leaf, input));
      else if (input.kind === 'answer' && input.from === ECRECOVER) {
        const signers = this.solve(leaf, ACCOUNTS.map(BigInt)).slice(0, 2);
        for (const signer of signers) calls.push(await signedBy(call, input.request, toAddress(signer)));
      } else {
        const isIndex = /id|index/i.test(fieldOf(call, leaf)?.shape.name ?? '');
        const values = this.solve(leaf, preferredFor(call, leaf)).filter((value) => value || allowsZero || isIndex);
        calls.push(...this.withValues(call, leaf, values).slice(0, 2));
      }
    }
    return calls.flatMap((call) => (call ? [{ history, call }] : []));
  }

  /** By making other calls first, or else by having a stand-in answer differently. */
  async *bySetUp(): AsyncGenerator<Plan> {
    for (const leaf of this.leaves) {
      const { input } = leaf;
      if (input.kind === 'state') yield* this.afterWriters(leaf, input, (value) => flips(this.branch, leaf, value));
      if (input.kind !== 'code' || leaf.value > 0n) continue;
      for (const holder of input.at.leaves) {
        if (holder.input.kind === 'state') yield* this.afterWriters(holder, holder.input, Boolean, [BigInt(TOKEN)]);
      }
    }
    for (const leaf of this.leaves) if (leaf.input.kind === 'answer') yield* this.withAnswers(leaf, leaf.input);
  }

  /** Whether the call itself has a say in the branch. */
  get hasInputs(): boolean {
    return this.leaves.some(({ input }) => ['argument', 'value', 'time', 'block'].includes(input.kind));
  }

  private get leaves(): Leaf[] {
    return this.branch.condition.leaves.slice(0, MOST_LEAVES);
  }

  private solve(leaf: Leaf, preferred?: bigint[]): bigint[] {
    return solve(this.branches, this.branch, leaf, preferred);
  }

  private withValues(call: Call, leaf: Leaf, values: bigint[]): Call[] {
    if (leaf.input.kind === 'sender' && this.limits.keepsSender) return [];
    if (this.limits.keepsAccounts && isAddress(call, leaf)) return [];
    return values.flatMap((value) => withInput(this.search.draw, call, leaf, value) ?? []);
  }

  /** Looks for an account or an id under which earlier calls have stored something. */
  private async underOtherKeys({ history, call }: Plan, { slot }: StateInput): Promise<Call[]> {
    const calls: Call[] = [];
    const seen = await this.search.wordsIn(history);
    for (const leaf of placeOf(slot).keys.flatMap((key) => key.leaves)) {
      const kind = fieldOf(call, leaf)?.shape.kind;
      let keys = [...seen.filter((word) => word >> 160n > 0n), 0n];
      if (isAddress(call, leaf)) keys = [...seen.filter(looksLikeAddress), ...ACCOUNTS.slice(0, 3).map(BigInt)];
      else if (kind !== 'fixedBytes') keys = [0n, 1n, ...seen.filter((word) => !looksLikeAddress(word)), 2n];
      const others = [...new Set(keys)].filter((key) => key !== leaf.value && key !== BigInt(CONTRACT));
      calls.push(...this.withValues(call, leaf, others).slice(0, MOST_KEYS));
    }
    return calls;
  }

  private withCode(leaf: Leaf, { at }: Extract<Input, { kind: 'code' }>): Call[] {
    const { call } = this.plan;
    const other = BigInt(leaf.value > 0n ? CAROL : TOKEN);
    const calls = at.leaves.flatMap((holder) => this.withValues(call, holder, [other]));
    const address = toAddress(at.value);
    const isFree = leaf.value === 0n && at.value >> 16n > 0n && address !== CONTRACT;
    // An account that the search itself passed in should have been a contract.
    if (isFree && (calls.length === 0 || !ACCOUNTS.includes(address)))
      calls.push(installing(call, address, this.search.world.code));
    return calls;
  }

  private async *afterWriters(
    leaf: Leaf,
    input: StateInput,
    accepts: (value: bigint) => boolean,
    values = this.solve(leaf, leaf.value === 0n || looksLikeAddress(leaf.value) ? [] : [leaf.value * 1000n]),
  ): AsyncGenerator<Plan> {
    const { search, plan, limits } = this;
    // An address that is merely to differ should be one that can be called.
    const isUnset = leaf.value === 0n && input.isAddress && accepts(BigInt(TOKEN));
    const [wanted] = isUnset ? [BigInt(TOKEN)] : values;
    if (wanted === undefined || limits.depth <= 0) return;
    const keys = placeOf(input.slot).keys.map(({ value }) => value);
    const canHelp = (writer: Writer) => {
      const stored = storedBy(writer);
      return stored === undefined ? directionOf(writer) !== (wanted > leaf.value ? -1 : 1) : accepts(stored);
    };
    // A writer that adds a fixed step would pass the check only for tiny amounts, which round to nothing later.
    const fallsShort = (writer: Writer) =>
      wanted - leaf.value > 100n && storedBy(writer) === undefined && !takesAmount(writer);
    const costOf = (writer: Writer) =>
      search.costOf(writer.entry) + (isAimable(writer) ? 0 : 5) + (fallsShort(writer) ? 5 : 0);
    const writers = writersOf(search.contract, search.entries, cellsOf(search.contract, input))
      .filter(canHelp)
      .sort((first, second) => costOf(first) - costOf(second));
    const tried = new Set<string>();
    for (const writer of writers) {
      const { entry } = writer;
      if (tried.size >= MOST_WRITERS || search.isSpent(limits)) return;
      const known = search.successes.get(entry)?.call ?? search.firstGuess(entry);
      const repeats = plan.history.filter(
        (action) => 'signature' in action && action.signature === entry.signature,
      ).length;
      const { values } = repeats > 0 && keys.length === 0 ? search.draw.call(entry, known.from, 2, 2 + repeats) : known;
      const call = aimed(storing({ ...known, values, wait: undefined }, writer, wanted), writer, keys);
      const key = call && `${entry.signature} ${call.from} ${call.values} ${call.value}`;
      if (!call || !key || tried.has(key)) continue;
      tried.add(key);
      const keepsSender = writer.write.place.keys().some((key) => key.is('msg.sender'));
      const done = await search.reach(
        { history: plan.history, call },
        { ...limits, depth: limits.depth - 1, keepsSender, keepsAccounts: false },
      );
      if (!done) continue;
      const next = { history: historyAfter(done), call: plan.call };
      const { changes } = await search.session.outcome(done.history, actionOf(done.call), false);
      const hits = changes.some(({ address, slot }) => address === CONTRACT && slot === input.slot.value);
      if (hits) yield next;
      // What was out of reach may now be the last element.
      for (const other of this.leaves.filter(({ input }) => input.kind === 'argument'))
        for (const call of this.withValues(plan.call, other, hits && leaf.value < 100n ? [leaf.value] : []))
          yield { ...next, call };
      // The writer may have chosen the key, as when it numbers what it creates.
      if (!hits) for (const call of await this.underOtherKeys(next, input)) yield { ...next, call };
    }
  }

  private *withAnswers(
    leaf: Leaf,
    { from, request, output, offset }: Extract<Input, { kind: 'answer' }>,
  ): Generator<Plan> {
    const { history, call } = this.plan;
    const installed = [...history, call].flatMap(({ install }) => install ?? []);
    const code = installed.findLast(({ address }) => address === from)?.code;
    if (!code) return;
    for (const value of this.solve(leaf, leaf.value === 0n ? [1n] : []).slice(0, 2)) {
      const answer =
        `${output.slice(0, 2 + 2 * offset)}${toWord(value).slice(2)}${output.slice(66 + 2 * offset)}` as Hex;
      const answers = scriptOf(code).set(selectorIn(request), answer);
      yield { history, call: installing(call, from, scripted(answers, this.search.world.modelOf(from))) };
    }
  }
}

export function installing(call: Call, address: Address, code: Hex): Call {
  const others = (call.install ?? []).filter((other) => other.address !== address);
  return { ...call, install: [...others, { address, code }] };
}
