import { MOST_VALUE } from '../chain/evm/accounts.ts';
import type { Call } from '../chain/inputs/call.ts';
import { bind } from '../chain/search/writers.ts';
import { hasConsent } from './fairness.ts';
import type { Case, Harm } from './harms/harm.ts';
import type { Proof } from './proof.ts';
import { type Attempt, Pursuit, type Start } from './pursuit.ts';
import type { Seed } from './solver/questions.ts';
import { isAddress } from './storage.ts';

/** What one guess may use of a finding's budget, so that a hopeless one leaves room for others. */
const WORK = { guess: 120_000, shrinking: 400_000 };
const SEEDED_GUESSES = 3;

/** The call with the solver's values, wherever it can take them. */
export function seeded(call: Call, { inputs }: Seed): Call {
  return [...inputs].reduce((bound, [term, value]) => {
    // The solver knows nothing of who the accounts are, or of what anyone can pay.
    const isUsable = term.kind === 'parameter' ? !isAddress(term.type) : call.entry.isPayable && value <= MOST_VALUE;
    return (isUsable && bind(bound, term, value)) || bound;
  }, call);
}

async function* guesses(harm: Harm, item: Case, seed: Seed | undefined): AsyncGenerator<Start> {
  const prefixes = new Set<Start['prefix']>();
  for await (const start of harm.starts(item)) {
    if (!seed) yield start;
    else if (prefixes.size >= SEEDED_GUESSES) return;
    else if (!prefixes.has(start.prefix)) yield { ...start, call: seeded(start.call, seed), pinned: undefined };
    prefixes.add(start.prefix);
  }
}

async function judge(harm: Harm, item: Case, attempt: Attempt): Promise<Proof | undefined> {
  const { stage, event } = item;
  const moves = [...attempt.setup, attempt.act];
  // The search sends from the stranger's contract as if that were an account, which a real run may not allow.
  if ((await stage.frame(moves)).error || (event && (await stage.hits(moves, event)).length === 0)) return undefined;
  const proof = await harm.judge(item, attempt);
  return proof && (harm.usesSignatures || !(await hasConsent(stage, moves))) ? proof : undefined;
}

/** Leaves out each move before the act without which the harm still shows. */
async function shrink(harm: Harm, given: Case, first: Attempt, found: Proof): Promise<Proof> {
  const { search } = given.hunt;
  const item = { ...given, limits: search.allow(WORK.shrinking) };
  let [attempt, proof] = [first, found];
  // Forced ether goes first, since a user's deposit tells the story better.
  for (const move of first.setup.toSorted(
    (one, other) => Number(other.kind === 'force') - Number(one.kind === 'force'),
  )) {
    if (search.isSpent(item.limits)) break;
    const shorter = { ...attempt, setup: attempt.setup.filter((other) => other !== move) };
    const still = await judge(harm, item, shorter);
    if (still && gistOf(still) === gistOf(found)) [attempt, proof] = [shorter, still];
  }
  return proof;
}

/** A shorter run must show the same kind of harm, though its amounts may differ. */
const gistOf = ({ harm }: Proof) => harm.replace(/-?[\d.]+( ether| wei)?/g, '');

/** Searches for a short series of calls that shows `harm` at one site. */
export async function reproduce(harm: Harm, item: Case, seed?: Seed): Promise<Proof | undefined> {
  const { hunt, stage, event, limits } = item;
  const tried = new Set<object>();
  for await (const start of guesses(harm, item, seed)) {
    if (hunt.search.isSpent(limits)) break;
    const pursuit = new Pursuit(
      stage,
      hunt.search,
      start,
      { ...harm.goal, event },
      hunt.search.allow(WORK.guess, limits),
    );
    const attempt = await pursuit.run();
    if (!attempt) continue;
    // The session gives one object for one run, however it was come to.
    const run = await stage.frame([...attempt.setup, attempt.act]);
    if (tried.has(run)) continue;
    tried.add(run);
    const proof = await judge(harm, item, attempt);
    if (proof) return shrink(harm, item, attempt, proof);
  }
  return undefined;
}
