import { ETHER } from '../../chain/evm/accounts.ts';
import type { Entry } from '../../chain/inputs/call.ts';
import { selectorIn } from '../../chain/stand-ins/stand-ins.ts';
import type { VariableDeclaration } from '../../syntax/tree.ts';
import { ANSWERS_SEEN, assetsOf, fieldGauge } from '../gauges.ts';
import { STAKE } from '../hunt.ts';
import { type Call, type Move, moveFor, type PlanMove } from '../moves.ts';
import type { Check, Gauge, Proof } from '../proof.ts';
import type { Attempt } from '../pursuit.ts';
import { framesUnder } from '../run.ts';
import { AGENT, isStranger, LEAST_CALLBACK_GAS, STRANGER, STRANGERS } from '../stranger.ts';
import { naming, namings, withAmounts } from '../variations.ts';
import { type Case, combine, type Experiment, type Harm, proveMargin, runsOf } from './harm.ts';

const MOST_REENTRIES = 4;
const MOST_VIEWS = 4;
const SURPLUS = 100n * ETHER;

/** What the stranger's contract last paid in or was credited with, which is what it can ask for. */
async function amountsAfter({ stage }: Case, moves: Move[]): Promise<bigint[]> {
  const last = moves.findLastIndex(
    (move) => move.kind === 'call' && (move.from === AGENT || move.data.includes(AGENT.slice(2))),
  );
  const move = moves[last];
  if (move?.kind !== 'call') return [STAKE];
  const credits = (await stage.fieldChanges(moves.slice(0, last + 1)))
    .filter(
      ({ field, before, after }) => field.keys.some(isStranger) && field.type.kind === 'integer' && after > before,
    )
    .map(({ after }) => after);
  return [...new Set([move.value, ...credits])].filter((amount) => amount > 0n).slice(0, 3);
}

async function* starts(item: Case) {
  const { hunt, entry, event, limits } = item;
  // A list that names the stranger twice would be paid twice without any call back.
  const single = naming({ ...hunt.search.draw.call(entry, AGENT, 1), value: 0n }, AGENT);
  const stakes = await hunt.stakes(AGENT);
  async function* withdrawing(prefixes: Move[][]) {
    for (const prefix of prefixes) {
      const amounts = await amountsAfter(item, prefix);
      yield* combine([prefix], [...amounts.map((amount) => withAmounts(single, amount)), single]);
    }
  }
  yield* withdrawing(stakes);
  const paying = entry.isPayable ? [STAKE, ETHER / 10n].map((value) => ({ ...single, value })) : [];
  yield* combine([await hunt.background()], [...paying, single, withAmounts(single, 0n)]);
  yield* withdrawing(await hunt.holdings(AGENT));
  // A call that pays out everyone's share can run twice only in a contract that holds more than it owes.
  yield* withdrawing(stakes.slice(0, 1).map((moves) => [...moves, { kind: 'force', value: SURPLUS }]));
  const terms = event?.kind === 'call' ? [event.target, event.value, ...event.point.knownFacts()] : [];
  yield* combine(
    hunt.levers(terms, (call) => [call], AGENT, limits),
    [single],
  );
  yield* combine(stakes.slice(0, 1), namings(hunt.guess(entry, AGENT, 0n), AGENT));
  yield* withdrawing(await hunt.earnings(AGENT));
}

/** The plan, still without calls, for the first turn that the stranger's contract gets in the event's call. */
async function planFor({ stage, event }: Case, { setup, act }: Attempt): Promise<PlanMove | undefined> {
  const moves = [...setup, act];
  const turns = framesUnder(await stage.frame(moves))
    .slice(1)
    .filter(({ to, type, gas }) => to === AGENT && type === 'CALL' && Number(gas) > LEAST_CALLBACK_GAS);
  const reached = (event ? await stage.hits(moves, event) : []).flatMap(({ callee }) =>
    callee ? framesUnder(callee) : [],
  );
  const turn = turns.find((frame) => reached.includes(frame));
  if (!turn) return undefined;
  const trigger = selectorIn(turn.input);
  const skips = turns.filter(({ input }) => selectorIn(input) === trigger).indexOf(turn);
  const earlier = setup.findLast((move) => move.kind === 'plan');
  return { kind: 'plan', trigger, skips, answer: earlier?.trigger === trigger ? earlier.answer : '0x', calls: [] };
}

/** Calling back, against the same call made after the first and before it. All three take the same blocks. */
function inTurn({ setup, act }: Attempt, plan: PlanMove, inner: Call, tail: Move[]): Experiment {
  const turns = (calls: Call[]): Move[] => [
    plan,
    { kind: 'turns', calls, wait: act.wait, install: act.install },
    ...tail,
  ];
  return {
    setup: setup.at(-1)?.kind === 'plan' ? setup.slice(0, -1) : setup,
    attack: [{ ...plan, calls: [inner] }, act, ...tail],
    controls: [turns([act, inner]), ...(inner === act ? [] : [turns([inner, act])])],
  };
}

/** The stranger's own entries that the last of `moves` raised, in `variable` or else in any. */
async function booksOf({ stage }: Case, moves: Move[], variable?: VariableDeclaration): Promise<Gauge[]> {
  return (await stage.fieldChanges(moves))
    .filter(({ field, before, after }) => field.type.kind === 'integer' && after > before)
    .filter(({ field }) => isStranger(field.keys[0] ?? 0n) && field.variable === (variable ?? field.variable))
    .map(({ field }) => fieldGauge(stage, field));
}

const CALLED_BACK: Check = { gauge: ANSWERS_SEEN, relation: '!=', value: 0n };

/** A call back that is turned away spends less than one that is not, so it must have worked for a gain to count. */
async function proveAhead(
  { stage }: Case,
  experiment: Experiment,
  books: Gauge[],
  name: string,
): Promise<Proof | undefined> {
  if (!(await stage.shows({ ...experiment, controls: [], checks: [CALLED_BACK], differs: false }))) return undefined;
  const gauges = [...(await assetsOf(stage, STRANGERS, ...runsOf(experiment))), ...books];
  const describe = (margin: string) =>
    `By calling back into ${name}, the stranger gets ${margin} more than from the same calls made in turn.`;
  const proof = await proveMargin(stage, experiment, gauges, '>=', describe);
  return proof && { ...proof, checks: [...proof.checks, CALLED_BACK] };
}

async function judgeGain(item: Case, attempt: Attempt): Promise<Proof | undefined> {
  const { hunt, suspect, entry, limits } = item;
  const { setup, act, call } = attempt;
  const plan = await planFor(item, attempt);
  if (!plan) return undefined;
  const named = suspect.related.flatMap(({ trace }) => hunt.entryOf(trace) ?? []);
  const others = [...new Set([...named, ...hunt.openEntries])].filter((other) => other !== entry && !other.isView);
  const amounts = (await amountsAfter(item, setup)).slice(0, 2);
  // What is moved to the stranger's own account can be taken out from there afterwards.
  const toAccomplice = (other: Entry) =>
    amounts.map((amount) => naming(withAmounts(hunt.guess(other, AGENT, amount), amount), STRANGER));
  const cashOut = moveFor({ ...naming(call, STRANGER), from: STRANGER, wait: undefined, install: undefined });

  const [late] = suspect.related.flatMap(({ event }) => (event.kind === 'write' && event.cell.variable) || []);
  const tried = new Set<string>();
  for (const guess of [call, ...others.slice(0, MOST_REENTRIES).flatMap(toAccomplice)]) {
    const inner = guess === call ? act : moveFor(guess);
    if (tried.has(inner.data) || inner.value > SURPLUS) continue;
    tried.add(inner.data);
    // A loan goes through only if it is paid back, so the search could ask for no more than nothing.
    const isLoan = inner.value > 0n && inner !== act && call.values.includes(0n);
    const outer = isLoan ? { ...attempt, act: moveFor(withAmounts(call, inner.value)) } : attempt;
    const bare = inTurn(outer, plan, inner, []);
    const [attacked = [], inOrder = []] = runsOf(bare);
    const { name } = guess.entry;
    // Ether that is kept is no gain if the credit for it is missing.
    const bought = inner.value > 0n ? await booksOf(item, inOrder) : [];
    let proof = await proveAhead(item, bare, bought, name);
    if (inner !== act) proof ??= await proveAhead(item, inTurn(outer, plan, inner, [cashOut]), bought, name);
    const credit = proof || !late ? [] : await booksOf(item, attacked, late);
    if (credit.length > 0) proof = await proveAhead(item, bare, [...bought, ...credit], name);
    if (proof || hunt.search.isSpent(limits)) return proof;
  }
  return undefined;
}

/** A re-entering caller gets more than the same calls made in turn. */
export const reentry: Harm = { takesEchoes: true, goal: { allowsGifts: true }, starts, judge: judgeGain };

async function judgeViews(item: Case, attempt: Attempt): Promise<Proof | undefined> {
  const { hunt, stage, suspect, trace, event } = item;
  const { setup, act } = attempt;
  const plan = await planFor(item, attempt);
  const stale = suspect.related.flatMap((site) => hunt.entryOf(site.trace) ?? []).find(({ isView }) => isView);
  if (!plan || !stale || !event) return undefined;
  // A lock shows during the call by design, so only amounts count.
  const early = trace.writes.filter(({ index, value }) => index < event.index && value.sources !== 0);
  const fresh = hunt.search.entries.filter(
    (view) =>
      view.isView &&
      view !== stale &&
      early.some(({ cell }) => view.trace?.readsFrom(cell) ?? view.name === cell.root.name),
  );
  for (const views of [[stale], ...fresh.slice(0, MOST_VIEWS).map((view) => [stale, view])]) {
    const calls = views.map((view) => moveFor(hunt.guess(view, AGENT)));
    const look = (order: Call[]): Move[] => [
      { ...plan, calls: [] },
      { kind: 'turns', calls: order, wait: act.wait, install: act.install },
    ];
    const proof: Proof = {
      setup,
      attack: [{ ...plan, calls }, act],
      // The answer to the first call in turn is not kept.
      controls: [look([...calls.slice(0, 1), ...calls]), look([act, ...calls])],
      checks: [{ gauge: ANSWERS_SEEN, relation: '!=' }, CALLED_BACK],
      differs: false,
      harm: `During the call, the answers of ${views.map(({ name }) => name).join(' and ')} show a state that exists neither before it nor after it.`,
    };
    if (await stage.shows(proof)) return proof;
  }
  return undefined;
}

/** Whoever reads the contract during the call is told of a state that never is. */
export const staleViews: Harm = { ...reentry, judge: judgeViews };
