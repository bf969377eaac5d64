import { Source } from '../../analysis/term.ts';
import { ALICE, BOB, CONTRACT, OWNER } from '../evm/accounts.ts';
import type { CallFrame } from '../evm/chain.ts';
import type { Action } from '../evm/session.ts';
import { type Entry, historyAfter, type Plan } from '../inputs/call.ts';
import type { Search } from '../search/search.ts';

/** At an effort of 1, for one function and for all of them. */
const WORK = { function: 90_000, reaching: 900_000, variation: 40_000, varying: 200_000 };
const CONTEXTS_TRIED = 4;

/** Gets each entry to succeed once, with the cheapest means first. */
export async function reachAll(
  search: Search,
  root: readonly Action[],
  entries: Entry[],
  effort: number,
): Promise<void> {
  const missing = () => entries.filter((entry) => !search.successes.has(entry));
  for (const entry of missing()) {
    const call = search.firstGuess(entry);
    if (!(await search.succeeds({ history: root, call })) && call.from !== OWNER)
      await search.attempt({ history: root, call: search.firstGuess(entry, OWNER) });
  }

  const limits = search.allow(WORK.reaching * effort);
  // Later rounds profit from what earlier ones found for other entries, and start from other arguments.
  for (const [round, listLength] of [2, 1, 3].entries()) {
    for (const entry of missing()) {
      if (search.successes.has(entry)) continue;
      const from = round === 1 ? OWNER : undefined;
      const guess = search.firstGuess(entry, from);
      const call = search.draw.call(entry, guess.from, listLength, round === 2 ? 1 : 0);
      const contexts = [...search.successes.values()].filter(({ history }) => history.length > root.length);
      const plans = contexts.slice(-CONTEXTS_TRIED).map((known) => ({
        history: known.history,
        call: { ...call, from: known.call.from, install: known.call.install, wait: known.call.wait },
      }));
      for (const plan of plans) if (!search.successes.has(entry)) await search.attempt(plan);
      if (search.successes.has(entry)) continue;
      const furthest = round === 2 ? search.failures.get(entry)?.plan : undefined;
      const share = WORK.function * Math.sqrt(effort) * (round + 1) * 0.5;
      const history = (round === 1 && (await afterCallbacks(search))) || root;
      await search.reach(furthest ?? { history, call }, search.allow(share, limits));
    }
    if (search.isSpent(limits)) return;
  }
}

/** The history after a call in which another contract calls back: no trace shows what such a call writes. */
async function afterCallbacks(search: Search): Promise<Action[] | undefined> {
  const callsBack = ({ calls = [] }: CallFrame): boolean =>
    calls.some((call) => (call.to === CONTRACT && call.type === 'CALL' && call.input !== '0x') || callsBack(call));
  for (const plan of search.successes.values()) if (callsBack(await search.attempt(plan))) return historyAfter(plan);
  return undefined;
}

/** A place on an allow-list is a privilege too, but those who have it pay, or act on their own accounts. */
function isForUsers(search: Search, entry: Entry): boolean {
  const keepsAccounts = entry.trace?.writes.some(({ place }) => place.sources & Source.Sender);
  return !search.isPrivileged(entry) || entry.isPayable || keepsAccounts === true;
}

/** A few successful calls of each entry: from an ordinary user where one may call it, and also on top of the first. */
export async function ordinaryCalls(search: Search, entries: Entry[], effort: number): Promise<Plan[]> {
  const limits = { ...search.allow(WORK.varying * effort), keepsAccounts: true };
  const plans: Plan[] = [];
  for (const entry of entries) {
    const first = search.successes.get(entry);
    if (!first) continue;
    plans.push(first);
    const { history, call } = first;
    let latest = first;
    if (call.from === OWNER && isForUsers(search, entry) && !search.isSpent(limits)) {
      const plan = { history, call: search.firstGuess(entry, ALICE) };
      const done = await search.reach(plan, search.allow(WORK.variation, limits));
      if (done) plans.push(done);
      latest = done ?? first;
    }
    if (entry.parameters.parts.length === 0 || effort < 0.5) continue;
    const { from, value, install } = latest.call;
    const other = { ...search.draw.call(entry, from === BOB ? ALICE : from, 3, 1), from, value, install };
    const next = { history: historyAfter(latest), call: other };
    if (await search.succeeds(next)) plans.push(next);
  }
  return plans;
}
