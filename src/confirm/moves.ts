import * as AbiFunction from 'ox/AbiFunction';
import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { CONTRACT } from '../chain/evm/accounts.ts';
import { type Call as Guess, transactionOf as transactionFor } from '../chain/inputs/call.ts';
import type { Transaction } from '../chain/workload.ts';
import { AGENT, type AgentCode, CALL_IN_TURN, type Manner, PLAN_CALLBACK, STRANGER, STRANGERS } from './stranger.ts';

export interface Call {
  data: Hex;
  value: bigint;
}

/** One transaction. From `AGENT`, the stranger has its contract make the call. */
export interface CallMove extends Call, Pick<Transaction, 'from' | 'to' | 'wait' | 'install'> {
  kind: 'call';
}

/** The stranger's plan for calling back: see `planCallback` in the source of its contract. */
export interface PlanMove {
  kind: 'plan';
  trigger: Hex;
  skips: number;
  answer: Hex;
  calls: Call[];
}

/** One step of a reproduction, as plain data: the local EVM runs it, and a Foundry test spells it out. */
export type Move =
  | CallMove
  /** The stranger's contract makes several calls in one transaction. */
  | ({ kind: 'turns'; calls: Call[] } & Pick<Transaction, 'wait' | 'install'>)
  | PlanMove
  | { kind: 'manner'; manner: Manner }
  /** Ether reaches the contract without a call, as from a `selfdestruct`. */
  | { kind: 'force'; value: bigint };

const SENDER: Address = '0x5757575757575757575757575757575757575703';
/** `selfdestruct(CONTRACT)` */
const SENDER_CODE: Hex = `0x73${CONTRACT.slice(2)}ff`;

const totalValue = (calls: readonly Call[]) => calls.reduce((sum, { value }) => sum + value, 0n);

export const isStrangers = (move: Move) => move.kind !== 'call' || STRANGERS.includes(move.from);

export function moveOf({ from, to, data, value, wait, install }: Transaction): CallMove {
  return { kind: 'call', from, to, data, value, wait, install };
}

export const moveFor = (call: Guess) => moveOf(transactionFor(call, 'probe'));

export function transactionOf(move: Move, agent: AgentCode): Transaction {
  const order = { from: STRANGER, to: AGENT, purpose: 'probe' } as const;
  const inTurn = (calls: Call[]) => ({
    ...order,
    data: AbiFunction.encodeData(CALL_IN_TURN, [calls]),
    value: totalValue(calls),
  });
  switch (move.kind) {
    case 'call':
      return { ...move, purpose: 'probe', ...(move.from === AGENT && inTurn([move])) };
    case 'turns':
      return { ...inTurn(move.calls), wait: move.wait, install: move.install };
    case 'plan': {
      const { trigger, skips, answer, calls } = move;
      const data = AbiFunction.encodeData(PLAN_CALLBACK, [trigger, BigInt(skips), answer, calls]);
      return { ...order, data, value: totalValue(calls) };
    }
    case 'manner':
      return { ...order, to: STRANGER, data: '0x', value: 0n, install: [{ address: AGENT, code: agent[move.manner] }] };
    case 'force':
      return { ...order, to: SENDER, data: '0x', value: move.value, install: [{ address: SENDER, code: SENDER_CODE }] };
  }
}
