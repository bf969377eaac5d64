import { ALICE, BOB, ETHER, OWNER } from '../../chain/evm/accounts.ts';
import { BLOCK_SECONDS } from '../../chain/evm/chain.ts';
import { assetsOf } from '../gauges.ts';
import { STAKE } from '../hunt.ts';
import { type Move, moveFor } from '../moves.ts';
import { nameOf } from '../roles.ts';
import { STRANGER, STRANGERS } from '../stranger.ts';
import { naming, withAmounts } from '../variations.ts';
import { type Case, combine, type Harm, proveGain, proveMargin, runsOf } from './harm.ts';

/** Each is a block and a second later than the last, so that the number, the time and the randomness all move. */
const BLOCKS_TRIED = 32;
const MOST_RIVALS = 3;

/** The outcome follows block data: one block pays more than an earlier and a later one, which interest would not. */
export const chosenBlock: Harm = {
  async *starts({ hunt, entry }) {
    const bet = hunt.guess(entry, STRANGER, ETHER);
    yield* combine([await hunt.background(), ...(await hunt.stakes(STRANGER))], [withAmounts(bet, 1n), bet]);
  },
  async judge({ stage, entry, hunt, limits }, { setup, act }) {
    const gauges = await assetsOf(stage, STRANGERS, [...setup, act]);
    const describe = (margin: string) =>
      `The same call to ${entry.name} pays ${margin} more in one block than in an earlier and a later one.`;
    const earlier: { moves: Move[]; total: bigint }[] = [];
    // The search may have waited for the very block that pays.
    const first = (act.wait ?? 0) > BLOCK_SECONDS ? -1 : 0;
    for (let block = first; block < BLOCKS_TRIED && !hunt.search.isSpent(limits); block++) {
      const moves = [{ ...act, wait: (act.wait ?? 0) + block * (BLOCK_SECONDS + 1) }];
      const total = (await stage.measure([...setup, ...moves], gauges)).reduce((sum, figure) => sum + figure);
      const peak = earlier.at(-1);
      const dip = peak && total < peak.total ? earlier.findLast((run) => run.total < peak.total) : undefined;
      if (peak && dip)
        return proveGain(stage, { setup, attack: peak.moves, controls: [dip.moves, moves] }, STRANGERS, describe);
      earlier.push({ moves, total });
    }
    return undefined;
  },
};

/** The calls that may be placed ahead of a user's, and who can make them. */
function rivalsOf({ hunt, suspect, entry }: Case) {
  const named = suspect.related.flatMap(({ trace }) => hunt.entryOf(trace) ?? []).reverse();
  return [...new Set([...named, entry])]
    .slice(0, MOST_RIVALS)
    .map((rival) => ({ rival, from: hunt.search.isPrivileged(rival) ? OWNER : STRANGER }));
}

/** The outcome follows call order: a user gets less if another call lands first. */
export const overtaking: Harm = {
  admitsPrivileged: true,
  async *starts(item) {
    const { hunt, entry, limits } = item;
    const calls = [hunt.guess(entry, BOB, ETHER)];
    const prefix = await hunt.background();
    yield* combine([prefix, ...(await hunt.stakes(BOB))], calls);
    // There may be nothing to lose until the rival has offered something.
    for (const { rival, from } of rivalsOf(item)) {
      const offered = await hunt.extend(
        { prefix, call: withAmounts(hunt.guess(rival, from), STAKE) },
        { hasEffect: true },
        limits,
      );
      if (offered) yield* combine([offered], calls);
    }
  },
  async judge(item, { setup, act }) {
    const { stage, entry, hunt, limits } = item;
    for (const { rival, from } of rivalsOf(item)) {
      for (const amount of [1n, 100n * ETHER]) {
        const call = withAmounts(hunt.guess(rival, from, amount), amount);
        const first = (await hunt.extend({ prefix: setup, call }, { hasEffect: true }, limits))?.slice(setup.length);
        // A user who is turned away has lost nothing, and that is what a limit does.
        if (!first || (await stage.frame([...setup, ...first, act])).error) continue;
        const experiment = { setup, attack: [...first, act], controls: [[act, ...first]] };
        const describe = (margin: string) =>
          `A user gets ${margin} less from ${entry.name} if a call to ${rival.name} by the ${nameOf(from)} lands first.`;
        const proof = await proveMargin(
          stage,
          experiment,
          await assetsOf(stage, [act.from], ...runsOf(experiment)),
          '<=',
          describe,
        );
        if (proof) return proof;
      }
    }
    return undefined;
  },
};

const OLD_ALLOWANCE = 100n;
const NEW_ALLOWANCE = 50n;

/** A spender who sees an allowance about to change spends both the old and the new. */
export const doubleAllowance: Harm = {
  admitsPrivileged: true,
  async *starts({ hunt, entry }) {
    yield* combine(await hunt.holdings(ALICE), [
      naming(withAmounts(hunt.guess(entry, ALICE, 0n), OLD_ALLOWANCE), STRANGER),
    ]);
  },
  async judge({ stage, hunt }, { setup, act, call }) {
    const entry = hunt.search.entries.find(({ signature }) => signature === 'transferFrom(address,address,uint256)');
    if (!entry) return undefined;
    const spend = (amount: bigint) =>
      moveFor({ entry, from: STRANGER, values: [BigInt(act.from), BigInt(STRANGER), amount], value: 0n });
    const [old, fresh, change] = [
      spend(OLD_ALLOWANCE),
      spend(NEW_ALLOWANCE),
      moveFor(withAmounts(call, NEW_ALLOWANCE)),
    ];
    const experiment = { setup: [...setup, act], attack: [old, change, fresh], controls: [[old], [change, fresh]] };
    const describe = (margin: string) =>
      `By spending just before the allowance changes, the spender gets ${margin} more than either allowance gives.`;
    return proveGain(stage, experiment, STRANGERS, describe);
  },
};
