import { OWNER } from '../../chain/evm/accounts.ts';
import { effectsOf } from '../gauges.ts';
import { isStrangers, type Move } from '../moves.ts';
import { nameOf } from '../roles.ts';
import { AGENT, STRANGER } from '../stranger.ts';
import { namings, withAmounts } from '../variations.ts';
import { combine, type Harm, proveChange } from './harm.ts';

/** An intermediary passes a `tx.origin` check. The control is the same contract, set off by the stranger. */
export const intermediary: Harm = {
  takesEchoes: true,
  admitsPrivileged: true,
  goal: { hasEffect: true },

  async *starts({ hunt, entry }) {
    const guess = hunt.guess(entry, OWNER, 0n);
    yield* combine([await hunt.background()], [...namings(guess, STRANGER), withAmounts(guess, 1n)], true);
  },

  async judge({ stage, entry, event }, { setup, act }) {
    if (isStrangers(act) || !event) return undefined;
    const plan: Move = { kind: 'plan', trigger: '0x00000000', skips: 0, answer: '0x', calls: [act] };
    const lure: Move = { ...act, to: AGENT, data: '0x', value: 0n };
    const [attack, control] = [
      [plan, lure],
      [plan, { ...lure, from: STRANGER }],
    ];
    // A contract that only keeps its books by the origin acts for the stranger too, and has no check to pass.
    const isStopped = (await effectsOf(stage, [...setup, ...control])).length === 0;
    if (!isStopped || (await stage.hits([...setup, ...attack], event)).length === 0) return undefined;
    const describe = (name: string) =>
      `When ${nameOf(act.from)} merely calls a stranger's contract, that contract passes the check in ${entry.name} and changes ${name}, which it cannot otherwise.`;
    return proveChange(
      stage,
      { setup, attack, controls: [control] },
      await effectsOf(stage, [...setup, ...attack]),
      describe,
    );
  },
};
