import * as AbiFunction from 'ox/AbiFunction';
import type { Hex } from 'ox/Hex';
import { bitsOf } from '../analysis/algebra.ts';
import type { Cell } from '../analysis/cell.ts';
import type { ContractAnalysis } from '../analysis/contract.ts';
import { Source } from '../analysis/term.ts';
import { ACCOUNTS, CONTRACT, MOST_VALUE, STAND_INS } from '../chain/evm/accounts.ts';
import type { CallFrame } from '../chain/evm/chain.ts';
import { toAddress, wordAt } from '../chain/evm/words.ts';
import type { Search } from '../chain/search/search.ts';
import type { Transaction } from '../chain/workload.ts';
import { isStrangers, type Move } from './moves.ts';
import { framesUnder } from './run.ts';
import type { Stage } from './stage.ts';
import { AGENT, STRANGERS } from './stranger.ts';

/** No honest account mints this much, or sets such a price. */
const ABSURD = 1n << 128n;

/** Whether a call has such a number at any depth. No honest account sends data that does not decode, either. */
export function holdsAbsurdNumber(signature: string, data: Hex): boolean {
  const isAbsurd = (value: unknown): boolean =>
    Array.isArray(value) ? value.some(isAbsurd) : typeof value === 'bigint' && value >= ABSURD;
  try {
    return isAbsurd(
      AbiFunction.decodeData(AbiFunction.from(`function ${signature}` as string) as AbiFunction.AbiFunction, data),
    );
  } catch {
    return true;
  }
}

/** The storage that says who is in charge. */
export function authoritiesOf({ entries, access }: ContractAnalysis): Set<Cell> {
  const guards = entries.flatMap((trace) => access.guardsOf(trace));
  return new Set(
    guards.flatMap((guard) => (guard.kind === 'identity' || access.isPrivilege(guard) ? guard.cells : [])),
  );
}

const namesStranger = (data: string) => STRANGERS.some((account) => data.includes(account.slice(2)));

/** No contract is made to send, and no stand-in to lie. What the stranger's own contract answers is the stranger's choice. */
export function isPossible({ world }: Search, { from, value, install = [] }: Transaction): boolean {
  return (
    value <= MOST_VALUE &&
    from !== CONTRACT &&
    !STAND_INS.includes(from) &&
    install.every(({ address, code }) => (code === world.code ? !STRANGERS.includes(address) : address === AGENT))
  );
}

/**
 * Whether an honest account's call leaves the stranger a stranger. A harm that needed the owner to appoint the stranger,
 * to point the contract at the stranger's code or to pass an absurd number is none. With `allowsGifts` it may still credit the stranger.
 */
export function isImpartial(
  { contract, entries }: Search,
  { from, data, signature }: Transaction,
  allowsGifts: boolean,
): boolean {
  if (STRANGERS.includes(from)) return true;
  const { trace, parameters } = entries.find((entry) => entry.signature === signature) ?? {};
  if (parameters?.parts.some(({ kind }, at) => kind === 'uint' && wordAt(data, 4 + 32 * at) >= ABSURD)) return false;
  const isNested = parameters?.parts.some(({ kind }) => kind === 'list' || kind === 'tuple');
  if (isNested && signature && holdsAbsurdNumber(signature, data)) return false;
  if (!namesStranger(data)) return true;
  const authorities = [...contract.once(authoritiesOf)];
  if (!allowsGifts || !trace) return false;
  return trace.writes.every(
    ({ cell, value }) =>
      !authorities.some((authority) => authority.overlaps(cell)) &&
      (cell.keyed || bitsOf(value.type) !== 160 || (value.sources & Source.Argument) === 0),
  );
}

export async function recoveriesIn(stage: Stage, moves: readonly Move[]): Promise<CallFrame[]> {
  return framesUnder(await stage.frame(moves)).filter(({ to }) => to === toAddress(1n));
}

/** What the last move asked `ecrecover`, if an honest account had signed it. */
export async function honestSignatureIn(stage: Stage, moves: readonly Move[]): Promise<Hex | undefined> {
  const recoveries = await recoveriesIn(stage, moves);
  return recoveries.find(({ output = '0x' }) => ACCOUNTS.includes(toAddress(wordAt(output, 0))))?.input;
}

/** Whether the stranger acts on an honest account's signature, which is that account's consent. */
export async function hasConsent(stage: Stage, moves: readonly Move[]): Promise<boolean> {
  for (const [at, move] of moves.entries())
    if (move.kind === 'call' && isStrangers(move) && (await honestSignatureIn(stage, moves.slice(0, at + 1))))
      return true;
  return false;
}
