import { STIPEND } from '../../core/gas.ts';
import { ACCOUNTS, ALICE, CONTRACT } from '../evm/accounts.ts';
import type { CallFrame } from '../evm/chain.ts';
import type { Action } from '../evm/session.ts';
import { actionOf, type Entry, historyAfter, NO_FUNCTION, type Plan, transactionOf } from '../inputs/call.ts';
import type { Search } from '../search/search.ts';
import { installing } from '../search/turns.ts';
import { misbehaviours, reenterer, refuser, selectorIn } from '../stand-ins/stand-ins.ts';
import type { Transaction } from '../workload.ts';
import { Coverage } from './coverage.ts';
import { aliased, extremes, malformed, mutated } from './edge-values.ts';
import { observersOf } from './observers.ts';
import { reachAll } from './ordinary.ts';
import type { Recording } from './recording.ts';

/** At an effort of 1. */
const WORK = { edges: 250_000, coverage: 900_000, callbacks: 200_000 };
const WALK_LENGTH = 30;

/** Adds the calls that would show a difference between two builds, if there is one. */
export async function probe(
  search: Search,
  recording: Recording,
  root: readonly Action[],
  effort: number,
): Promise<void> {
  const views = search.entries.filter(({ isView }) => isView);
  await reachAll(search, root, views, effort / 5);
  const planOf = (entry: Entry): Plan =>
    search.successes.get(entry) ??
    search.failures.get(entry)?.plan ?? { history: root, call: search.firstGuess(entry) };
  for (const entry of search.entries) await recording.keep(planOf(entry), 'probe');
  const ordinary = [...recording.plans];

  await new Coverage(search, recording).extend(search.allow(WORK.coverage * effort));
  await probeEdges(search, recording, ordinary, effort);
  await probeCallbacks(search, recording, effort);
  for (const entry of search.entries) {
    const { history, call } = planOf(entry);
    const transactions = malformed(call);
    if (transactions.length > 0) recording.add(history, transactions);
  }
  const unknown: Transaction = { from: ALICE, data: NO_FUNCTION, value: 0n, purpose: 'probe' };
  recording.add(root, [unknown, { ...unknown, data: '0x' }, { ...unknown, data: '0x', value: 1n }]);
  // Searching finds less and less, so more effort goes into more calls at random.
  const walks = effort > 1 ? Math.ceil((effort * 200) / WALK_LENGTH) : 1;
  for (let count = 0; count < walks && !search.timedOut; count++) await walk(search, recording, root, count > 0);
}

async function probeEdges(search: Search, recording: Recording, plans: Plan[], effort: number): Promise<void> {
  const limits = search.allow(WORK.edges * effort);
  const writing = plans.filter(({ call }) => !call.entry.isView);
  const keepIfNovel = async (plan: Plan) => {
    if (!search.isSpent(limits) && (await recording.isNovel(plan)) && (await search.isTraceable(plan)))
      await recording.keep(plan, 'probe');
  };
  for (const { history, call } of writing) {
    for (const variant of aliased(call)) {
      const plan = { history, call: variant };
      if (await search.succeeds(plan)) await recording.keep(plan, 'probe');
      else await keepIfNovel(plan);
    }
  }
  const firsts = [...new Map(plans.toReversed().map((plan) => [plan.call.entry, plan])).values()];
  for (const plan of firsts.sort((first, second) => +first.call.entry.isView - +second.call.entry.isView)) {
    const { history, call } = plan;
    for (const variant of extremes(search.draw, call)) await keepIfNovel({ history, call: variant });
    if (!call.entry.isView && (await search.succeeds(plan))) await keepIfNovel({ history: historyAfter(plan), call });
  }
}

/** Has each callee fail, and call back in the middle of the call, so that a write that was moved across it shows. */
async function probeCallbacks(search: Search, recording: Recording, effort: number): Promise<void> {
  const limits = search.allow(WORK.callbacks * effort);
  const seen = new Set<string>();
  for (const plan of [...recording.plans]) {
    const { history, call } = plan;
    const frame = await search.attempt(plan);
    for (const { to, input, type, gas } of frame.error ? [] : callsOut(search, frame)) {
      const selector = selectorIn(input);
      const key = `${call.entry.signature} ${selector}`;
      if (!to || seen.has(key)) continue;
      seen.add(key);
      const model = search.world.modelOf(to);
      if (!search.isSpent(limits))
        await recording.keep({ history, call: installing(call, to, refuser(selector, model)) }, 'probe');
      // Calls of one function mostly go through the same helper, whichever entry point makes them.
      for (const code of seen.has(selector) || search.isSpent(limits) ? [] : misbehaviours(selector, model)) {
        const letDown = { history, call: installing(call, to, code) };
        if (await search.isTraceable(letDown)) await recording.keep(letDown, 'probe');
      }
      seen.add(selector);
      if (type !== 'CALL' || Number(gas) <= STIPEND) continue;
      const looks = observersOf(search, call, 8).map(({ data }) => data);
      const acts = [call, ...rivalsOf(search, call.entry)].map((act) => transactionOf(act, 'probe').data);
      const code = reenterer(selector, [...looks, ...acts, ...looks], model);
      await recording.keep({ history, call: installing(call, to, code) }, 'probe');
      // A callee is seldom allowed to do what the sender is, unless it is the sender.
      const asCallee = { history, call: { ...installing(call, to, code), from: to } };
      if (await search.succeeds(asCallee)) await recording.keep(asCallee, 'probe');
    }
  }
}

/** The calls that the contract makes to accounts whose code can be replaced. */
function callsOut(search: Search, frame: CallFrame): CallFrame[] {
  return (frame.calls ?? []).flatMap((call) => {
    const isOut = call.from === CONTRACT && /^(STATIC)?CALL$/.test(call.type) && !search.session.artifactOf(call);
    return [...(isOut && BigInt(call.to ?? 0) > 0xffffn ? [call] : []), ...callsOut(search, call)];
  });
}

/** Calls that anyone can make, and that write what `entry` reads. */
function rivalsOf(search: Search, entry: Entry): Plan['call'][] {
  const interferes = (other: Entry) =>
    other !== entry &&
    !search.isPrivileged(other) &&
    other.trace?.writes.some(({ cell }) => entry.trace?.readsFrom(cell));
  return [...search.successes].flatMap(([other, { call }]) => (interferes(other) ? call : [])).slice(0, 3);
}

/** Calls of all kinds on top of each other, and then every view. */
async function walk(search: Search, recording: Recording, root: readonly Action[], isWild: boolean): Promise<void> {
  const { draw } = search;
  const writing: Plan[] = [];
  for (const plan of recording.plans) if (!plan.call.entry.isView && (await search.succeeds(plan))) writing.push(plan);
  const [start] = writing.length > 0 ? [draw.pick(writing)] : [];
  const history = [...(start?.history ?? root)];
  const sequence = recording.add(history, []);
  const seen = await search.wordsIn(history);
  const order = isWild ? writing.map(() => draw.pick(writing)) : [...search.successes.values()];
  for (const plan of draw.random.shuffled(order.filter(({ call }) => !call.entry.isView)).slice(0, WALK_LENGTH)) {
    let call = isWild && draw.random.below(3) > 0 ? mutated(draw, plan.call, seen) : plan.call;
    if (isWild && draw.random.below(6) === 0)
      call = { ...call, from: draw.pick(ACCOUNTS), wait: draw.random.below(1e6) };
    if (!(await search.isTraceable({ history, call }))) continue;
    sequence.push(transactionOf(call, 'probe'));
    if ((await search.succeeds({ history: [...history], call })) || call.wait || call.install)
      history.push(actionOf(call));
  }
  for (const [entry, { call }] of search.successes) {
    const asked = isWild ? mutated(draw, call, seen) : call;
    if (entry.isView && (await search.isTraceable({ history, call: asked })))
      sequence.push(transactionOf(asked, 'probe'));
  }
}
