import type { Address } from 'ox/Address';
import { ALICE, CONTRACT, ETHER, OWNER, TOKEN } from '../../chain/evm/accounts.ts';
import { type Call, fieldsOf } from '../../chain/inputs/call.ts';
import { withValue } from '../../chain/inputs/shape.ts';
import { BOOL_TYPE } from '../../ir/instructions.ts';
import { assetsOf, callData, effectsOf, etherOf, fieldGauge } from '../gauges.ts';
import type { Gauge, Proof } from '../proof.ts';
import type { Attempt } from '../pursuit.ts';
import { nameOf } from '../roles.ts';
import type { FieldChange } from '../stage.ts';
import { AGENT, FOOTPRINT, isStranger, STRANGER, STRANGERS } from '../stranger.ts';
import { addressFields, naming, namings, numberFields, withAmounts, withFields } from '../variations.ts';
import { againstAbsence, type Case, combine, type Harm, proveChange, proveGain, proveMargin } from './harm.ts';

const MOST_FOLLOW_UPS = 3;
/** No list gets this long by honest use, and its elements come to lie over other variables. */
const ENDLESS = 1n << 255n;

/** Where the caller supplies call data, it asks a token to pay the stranger. */
function withTheftAsData(call: Call): Call[] {
  const field = [...fieldsOf(call).values()].find(({ shape }) => shape.kind === 'bytes');
  if (!field) return [];
  const data = callData('transfer(address,uint256)', [BigInt(STRANGER), ETHER]);
  const aimed = withFields(withFields(call, numberFields(call), 0n), addressFields(call), BigInt(TOKEN));
  return [{ ...aimed, values: withValue(aimed.values, field.path, data) }];
}

function startsNaming(account: Address): Harm['starts'] {
  return async function* ({ hunt, entry, event, limits }) {
    const guess = hunt.guess(entry, STRANGER, 0n);
    const calls = [
      ...namings(guess, account),
      ...withTheftAsData(guess),
      ...namings(withAmounts(guess, 1n), account).slice(0, 2),
    ];
    const extremes = [0n, ENDLESS].map((amount) => withAmounts(guess, amount));
    yield* combine([await hunt.background()], [...calls, ...extremes, hunt.guess(entry, STRANGER, ETHER)]);
    const terms = event?.kind === 'call' ? [event.target, event.value] : [];
    yield* combine(
      hunt.levers(terms, (call) => [naming(call, account)], STRANGER, limits),
      calls.slice(0, 1),
    );
    yield* combine(await hunt.stakes(STRANGER), [guess, withAmounts(guess, 3n * ETHER)]);
    yield* combine([[]], calls.slice(0, 1));
  };
}

const starts = startsNaming(STRANGER);

async function judgeTheft({ stage, entry, hunt }: Case, { setup, act }: Attempt): Promise<Proof | undefined> {
  // Ether that was forced on a contract which keeps none is nobody's loss.
  const isForced = setup.some(({ kind }) => kind === 'force');
  if (isForced && !(await hunt.keepsEther())) return undefined;
  const describe = (margin: string) =>
    `By calling ${entry.name}, a stranger ends up with ${margin} more than it began with.`;
  // The call itself must pay, and not some honest move before it.
  const pays = await proveGain(stage, { setup, attack: [act], controls: [[]] }, STRANGERS, describe);
  if (!pays) return undefined;
  // A refund that is never booked is a gain only the second time.
  return (
    (await proveGain(stage, againstAbsence([...setup, act]), STRANGERS, describe)) ??
    proveGain(stage, againstAbsence([...setup, act, act]), STRANGERS, describe)
  );
}

export const theft: Harm = { starts, judge: judgeTheft };

/** The stranger spends the tokens of an account that has only approved the contract. */
export const foreignSpending: Harm = {
  starts,
  async judge({ stage, entry }, { setup, act }) {
    const victim = [OWNER, ALICE].find((account) => act.data.includes(account.slice(2)));
    if (!victim) return undefined;
    const describe = (margin: string) => `By calling ${entry.name}, a stranger takes ${margin} from ${nameOf(victim)}.`;
    return proveMargin(
      stage,
      againstAbsence([...setup, act]),
      await assetsOf(stage, [victim], [...setup, act]),
      '<=',
      describe,
    );
  },
};

/** The stranger changes a field of the variable that the finding's write is to, in a way that `counts`. */
function changeWhere(counts: (change: FieldChange) => boolean): Harm['judge'] {
  return async ({ stage, entry, event }, { setup, act }) => {
    const variable = event?.kind === 'write' ? event.cell.variable : undefined;
    const gauges = (await stage.fieldChanges([...setup, act]))
      .filter((change) => change.field.variable === variable && counts(change))
      .map(({ field }) => fieldGauge(stage, field));
    const describe = (name: string) => `By calling ${entry.name}, a stranger changes ${name}.`;
    return proveChange(stage, againstAbsence([...setup, act]), gauges, describe);
  };
}

const isOthers = ({ field }: FieldChange) => !isStranger(field.keys[0] ?? 0n);

export const tampering: Harm = { starts, judge: changeWhere(isOthers) };

export const debit: Harm = {
  starts,
  judge: changeWhere((change) => isOthers(change) && change.field.keys.length > 0 && change.before !== 0n),
};

export const overwrite: Harm = {
  starts,
  judge: changeWhere(({ field, after }) => !field.variable || (field.name.endsWith('.length') && after >= ENDLESS)),
};

const judgeOffice = changeWhere(({ field, after }) => isStranger(after) || field.keys.some(isStranger));

/** Best shown by a guarded call that works after the stranger has taken the office, and does nothing without. */
async function judgeTakeover(item: Case, attempt: Attempt): Promise<Proof | undefined> {
  const { hunt, stage, suspect, entry, limits } = item;
  const seizure = await judgeOffice(item, attempt);
  if (!seizure) return undefined;
  const prefix = [...attempt.setup, attempt.act];
  for (const { trace, event } of suspect.related.slice(0, MOST_FOLLOW_UPS)) {
    const guarded = hunt.entryOf(trace);
    if (!guarded || guarded === entry) continue;
    const moves = await hunt.extend(
      { prefix, call: hunt.guess(guarded, STRANGER, 0n) },
      { event, hasEffect: true },
      limits,
    );
    const last = moves?.at(-1);
    if (!moves || !last) continue;
    const { setup, attack, controls } = againstAbsence(moves);
    const control = [...(controls[0] ?? []), last];
    if ((await effectsOf(stage, [...setup, ...control])).length > 0) continue;
    const experiment = { setup, attack, controls: [control] };
    const how = `By calling ${entry.name}, a stranger gets past the guard of ${guarded.name}, which stops it otherwise`;
    const proof =
      (await proveGain(stage, experiment, STRANGERS, (margin) => `${how}, and takes ${margin}.`)) ??
      (await proveChange(stage, experiment, await effectsOf(stage, moves), (name) => `${how}, and changes ${name}.`));
    if (proof) return proof;
  }
  return seizure;
}

export const takeover: Harm = { starts, judge: judgeTakeover };

/** The stranger passes a check that was meant to stop it, and touches what is not its own. */
export const trespass: Harm = {
  goal: { hasEffect: true },
  starts,
  async judge(item, attempt) {
    const moves = [...attempt.setup, attempt.act];
    const effects = await effectsOf(item.stage, moves, ({ keys }) => !keys.some(isStranger));
    const describe = (name: string) => `A stranger passes the check in ${item.entry.name}, and changes ${name}.`;
    return (await judgeTheft(item, attempt)) ?? proveChange(item.stage, againstAbsence(moves), effects, describe);
  },
};

export const destruction: Harm = {
  starts,
  // Since Cancun the code stays, so what shows on every fork is that the ether leaves.
  judge({ stage, entry }, { setup, act }) {
    const describe = (margin: string) =>
      `By calling ${entry.name}, a stranger runs \`selfdestruct\`, and the contract loses ${margin}.`;
    return proveMargin(stage, againstAbsence([...setup, act]), [etherOf([CONTRACT])], '<=', describe);
  },
};

const FOOTPRINT_GAUGE: Gauge = {
  name: "a slot that the stranger's code sets",
  type: BOOL_TYPE,
  readings: [{ kind: 'slot', slot: FOOTPRINT, offset: 0, bits: 256 }],
};

export const foreignCode: Harm = {
  starts: startsNaming(AGENT),
  judge({ stage, entry }, { setup, act }) {
    const harm = `Through ${entry.name}, the contract runs a stranger's code on its own storage.`;
    return proveChange(stage, againstAbsence([...setup, act]), [FOOTPRINT_GAUGE], () => harm);
  },
};
