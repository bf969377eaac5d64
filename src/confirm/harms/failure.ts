import { ALICE, ETHER, OWNER } from '../../chain/evm/accounts.ts';
import type { CallFrame } from '../../chain/evm/chain.ts';
import { wordAt } from '../../chain/evm/words.ts';
import { quote } from '../../rules/evidence.ts';
import { fieldGauge, SUCCESS } from '../gauges.ts';
import { isStrangers, type Move } from '../moves.ts';
import type { Proof } from '../proof.ts';
import type { Attempt, Start } from '../pursuit.ts';
import { describeEther } from '../storage.ts';
import { AGENT, type Manner, STRANGER } from '../stranger.ts';
import { namings, withAmounts } from '../variations.ts';
import { type Case, combine, type Experiment, type Harm } from './harm.ts';

const MOST_FIELDS = 4;
const TOO_MUCH = 10n ** 6n * ETHER;

async function calleesIn({ stage, event }: Case, moves: Move[]): Promise<CallFrame[]> {
  return (event ? await stage.hits(moves, event) : []).flatMap(({ callee }) => callee ?? []);
}

/** The callee that fails is the stranger's contract, whoever sends the transaction. */
async function* starts({ hunt, entry, event, trace, contract, limits }: Case): AsyncGenerator<Start> {
  if (event?.kind !== 'call') return;
  const background = await hunt.background();
  const isOpen = contract.access.isOpen(trace, event);
  const guess = hunt.guess(entry, isOpen ? AGENT : OWNER);
  const calls = namings(guess, AGENT).slice(0, 1);
  yield* combine(isOpen ? [...(await hunt.stakes(AGENT)), background] : [background], calls, !isOpen);
  if (isOpen)
    yield* combine([background], [...namings({ ...guess, from: STRANGER }, AGENT), withAmounts(guess, TOO_MUCH)]);
  const payers = isOpen ? [hunt.guess(entry, ALICE), hunt.guess(entry, ALICE, 100n * ETHER)] : calls;
  yield* combine(await hunt.stakes(AGENT), payers, !isOpen);
  yield* combine(
    hunt.levers([event.target, event.value], (call) => [call], AGENT, limits),
    [...calls, ...payers],
    !isOpen,
  );
  yield* combine([[]], calls, !isOpen);
}

function ignoring(failing: Manner, hasFailed: (callee: CallFrame) => boolean): Harm {
  async function judge(item: Case, { setup, act }: Attempt): Promise<Proof | undefined> {
    const { stage, event, entry } = item;
    const unpaid = (await calleesIn(item, [...setup, act])).find(({ error }) => /fund|balance/i.test(error ?? ''));
    const [hostile, harmless]: [Move, Move] =
      unpaid && isStrangers(act)
        ? [
            { kind: 'force', value: 0n },
            { kind: 'force', value: BigInt(unpaid.value ?? 0) },
          ]
        : [
            { kind: 'manner', manner: failing },
            { kind: 'manner', manner: 'Accepting' },
          ];
    const experiment: Experiment = { setup, attack: [hostile, act], controls: [[harmless, act]] };
    const control = [...setup, harmless, act];
    const failures = async (moves: Move[]) => (await calleesIn(item, moves)).filter(hasFailed).length;
    if (!event || (await stage.frame(control)).error) return undefined;
    if ((await failures([...setup, hostile, act])) <= (await failures(control))) return undefined;
    const fields = (await stage.fieldChanges(control)).slice(0, MOST_FIELDS);
    const owed = (await calleesIn(item, control)).reduce((sum, { value }) => sum + BigInt(value ?? 0), 0n);
    const proof: Proof = {
      ...experiment,
      checks: [
        { gauge: SUCCESS, relation: '==', value: 1n },
        ...fields.map(({ field }) => ({ gauge: fieldGauge(stage, field), relation: '==' as const })),
      ],
      differs: false,
      harm: `${quote(event)} ${failing === 'Denying' ? 'answers `false`' : 'fails'}, yet ${entry.name} ends just as it does when that call works${owed > 0n ? `, without paying ${describeEther(owed)}` : ''}.`,
    };
    return (await stage.shows(proof)) ? proof : undefined;
  }
  return { takesEchoes: true, admitsPrivileged: true, goal: { allowsGifts: true }, starts, judge };
}

/** A failed call is treated as a success. */
export const ignoredFailure = ignoring('Refusing', ({ error }) => error !== undefined);

export const ignoredDenial = ignoring(
  'Denying',
  ({ error, output = '0x' }) => !error && output !== '0x' && wordAt(output, 0) === 0n,
);
