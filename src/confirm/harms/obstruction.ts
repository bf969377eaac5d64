import { ALICE, BOB, ETHER, MOST_VALUE } from '../../chain/evm/accounts.ts';
import { writersOf } from '../../chain/search/writers.ts';
import { SUCCESS } from '../gauges.ts';
import { STAKE } from '../hunt.ts';
import { isStrangers, type Move } from '../moves.ts';
import type { Proof } from '../proof.ts';
import type { Attempt } from '../pursuit.ts';
import { hitsOf } from '../run.ts';
import { AGENT, STRANGER } from '../stranger.ts';
import { numberFields, withFields } from '../variations.ts';
import { type Case, combine, type Harm, type Prefixes } from './harm.ts';

function honestCalls({ hunt, entry }: Case, prefixes: Prefixes) {
  return combine(prefixes, [hunt.guess(entry, BOB, 10n * STAKE), hunt.guess(entry, ALICE, ETHER)], true);
}

/** An honest call that works after `harmless`, and reverts at the finding after `hostile`. */
async function proveBlocked(
  { stage, event, entry }: Case,
  { setup, act }: Attempt,
  hostile: Move[],
  harmless: Move[],
  how: string,
): Promise<Proof | undefined> {
  const attack = [...hostile, act];
  const proof: Proof = {
    setup,
    attack,
    controls: [[...harmless, act]],
    checks: [
      { gauge: SUCCESS, relation: '==', value: 0n },
      { gauge: SUCCESS, relation: '!=' },
    ],
    differs: false,
    harm: `${how}, another account's call to ${entry.name} reverts, which works otherwise.`,
  };
  if (!event || isStrangers(act) || !(await stage.shows(proof))) return undefined;
  return hitsOf(await stage.moments(...stage.split([...setup, ...attack])), event).length > 0 ? proof : undefined;
}

/** One account blocks the rest by refusing its payment. */
export const refusal: Harm = {
  admitsPrivileged: true,
  async *starts(item) {
    const { hunt, event, limits } = item;
    const terms = event?.kind === 'call' ? [event.target] : [];
    yield* honestCalls(
      item,
      hunt.levers(terms, (call) => [call], AGENT, limits),
    );
    yield* honestCalls(item, await hunt.stakes(AGENT));
  },
  judge: (item, attempt) =>
    proveBlocked(
      item,
      attempt,
      [{ kind: 'manner', manner: 'Refusing' }],
      [{ kind: 'manner', manner: 'Accepting' }],
      "Once the stranger's contract refuses its payment",
    ),
};

/** One account blocks the rest with one wei that the contract does not expect. */
export const donation: Harm = {
  admitsPrivileged: true,
  async *starts(item) {
    const parts = item.event?.kind === 'condition' ? item.event.term.parts() : [];
    const goals = parts.filter(({ kind, value }) => kind === 'constant' && value > 1n && value <= MOST_VALUE);
    yield* honestCalls(item, [
      await item.hunt.deposits(),
      [],
      ...goals.map(({ value }): Move[] => [{ kind: 'force', value }]),
    ]);
  },
  judge: (item, attempt) =>
    proveBlocked(
      item,
      attempt,
      [{ kind: 'force', value: 1n }],
      [{ kind: 'force', value: 0n }],
      'Once a stranger has forced one wei on the contract',
    ),
};

/** One account blocks the rest by setting a divisor to zero. */
export const zeroing: Harm = {
  admitsPrivileged: true,
  async *starts(item) {
    yield* honestCalls(item, [await item.hunt.background()]);
  },
  async judge(item, attempt) {
    const { hunt, suspect, contract, limits } = item;
    const cells = suspect.related.flatMap(({ event }) => (event.kind === 'write' ? event.cell : []));
    const [writer] = writersOf(contract, hunt.openEntries, cells);
    if (!writer) return undefined;
    const guess = hunt.guess(writer.entry, STRANGER, 0n);
    const start = { prefix: attempt.setup, call: withFields(guess, numberFields(guess), 0n) };
    const hostile = (await hunt.extend(start, { event: writer.write }, limits))?.slice(attempt.setup.length);
    if (!hostile?.every(isStrangers)) return undefined;
    return proveBlocked(item, attempt, hostile, [], `Once a stranger has called ${writer.entry.name}`);
  },
};
