import type { Address } from 'ox/Address';
import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Event } from '../analysis/events.ts';
import { ACCOUNTS, CONTRACT, STAND_INS } from '../chain/evm/accounts.ts';
import type { CallFrame } from '../chain/evm/chain.ts';
import type { Action, Session } from '../chain/evm/session.ts';
import { wordAt } from '../chain/evm/words.ts';
import type { Deployment, Outcome, StateChange, Transaction } from '../chain/workload.ts';
import { type Move, transactionOf } from './moves.ts';
import { type Figures, type Gauge, type Proof, type Reading, showsHarm } from './proof.ts';
import { hitsOf, type Moment, momentsOf } from './run.ts';
import { type Field, StorageNames, valueIn } from './storage.ts';
import { type AgentCode, STRANGER, STRANGERS } from './stranger.ts';

/** Words of each call that are tried as keys when a slot is named. */
const MOST_WORDS = 8;

export interface FieldChange {
  field: Field;
  before: bigint;
  after: bigint;
}

/** A deployed contract, on which any series of moves can be played and measured. */
export class Stage {
  private readonly names: StorageNames;
  private latest: [CallFrame, Moment[]][] = [];

  /** `opening` is the deployment and its initializers, which no reproduction may leave out. */
  constructor(
    readonly contract: ContractAnalysis,
    readonly session: Session,
    readonly opening: readonly [Deployment, ...Transaction[]],
    readonly agent: AgentCode,
  ) {
    this.names = new StorageNames(contract);
  }

  historyOf(moves: readonly Move[]): Action[] {
    const arrival: Move = { kind: 'manner', manner: 'Accepting' };
    return [...this.opening, ...[arrival, ...moves].map((move) => transactionOf(move, this.agent))];
  }

  /** Whether the deployment and every initializer go through. */
  async opens(): Promise<boolean> {
    for (const [at, action] of this.opening.entries())
      if ((await this.session.attempt(this.opening.slice(0, at), action)).error) return false;
    return true;
  }

  /** The calls of the last move. */
  frame(moves: readonly Move[]): Promise<CallFrame> {
    return this.session.attempt(...this.split(moves));
  }

  outcome(moves: readonly Move[]): Promise<Outcome> {
    return this.session.outcome(...this.split(moves), false);
  }

  /** Only the latest few are kept, since each holds every instruction of its run. */
  async moments(history: readonly Action[], action: Action): Promise<Moment[]> {
    const frame = await this.session.attempt(history, action);
    const moments =
      this.latest.find(([known]) => known === frame)?.[1] ?? (await momentsOf(this.session, history, action));
    this.latest = [[frame, moments], ...this.latest.slice(0, 3)];
    return moments;
  }

  /** Where the last move succeeded and `event` took place in it. */
  async hits(moves: readonly Move[], event: Event): Promise<Moment[]> {
    return (await this.frame(moves)).error ? [] : hitsOf(await this.moments(...this.split(moves)), event);
  }

  split(moves: readonly Move[]): [history: Action[], last: Action] {
    const history = this.historyOf(moves);
    return [history.slice(0, -1), history.at(-1) as Action];
  }

  /** All that the deployment and the moves changed, in order. */
  async changes(moves: readonly Move[]): Promise<StateChange[]> {
    const history = this.historyOf(moves);
    const changes: StateChange[] = [];
    for (const [at, action] of history.entries()) {
      const outcome = await this.session.outcome(history.slice(0, at), action, false);
      changes.push(...outcome.changes);
    }
    return changes;
  }

  /** What the last move changed in the contract's storage. */
  async fieldChanges(moves: readonly Move[]): Promise<FieldChange[]> {
    const { changes } = await this.outcome(moves);
    const keys = this.keysIn(moves);
    return changes
      .flatMap(({ address, slot, before, after }) =>
        (address === CONTRACT && slot !== 'balance' ? this.names.fieldsAt(slot, keys) : []).map((field) => ({
          field,
          before: valueIn(before, field),
          after: valueIn(after, field),
        })),
      )
      .filter(({ before, after }) => before !== after);
  }

  async measure(moves: readonly Move[], gauges: readonly Gauge[]): Promise<bigint[]> {
    const figures: bigint[] = [];
    for (const { readings } of gauges) {
      let sum = 0n;
      for (const reading of readings) sum += await this.read(moves, reading);
      figures.push(readings[0]?.kind === 'ether' ? sum : BigInt.asUintN(256, sum));
    }
    return figures;
  }

  async figures({ setup, attack, controls, checks }: Omit<Proof, 'harm'>): Promise<Figures> {
    const gauges = checks.map(({ gauge }) => gauge);
    const figures: Figures = { attack: await this.measure([...setup, ...attack], gauges), controls: [] };
    for (const control of controls) figures.controls.push(await this.measure([...setup, ...control], gauges));
    return figures;
  }

  async shows(proof: Omit<Proof, 'harm'>): Promise<boolean> {
    return showsHarm(proof, await this.figures(proof));
  }

  private async read(moves: readonly Move[], reading: Reading): Promise<bigint> {
    if (reading.kind === 'success') return BigInt((await this.outcome(moves)).succeeded);
    if (reading.kind === 'answer') {
      const query: Transaction = { from: STRANGER, to: reading.to, data: reading.data, value: 0n, purpose: 'probe' };
      const { error, output = '0x' } = await this.session.attempt(this.historyOf(moves), query);
      return error ? 0n : wordAt(output, 0);
    }
    const [address, slot] = reading.kind === 'ether' ? [reading.account, 'balance'] : [CONTRACT, reading.slot];
    const changes = (await this.changes(moves)).filter((change) => change.address === address && change.slot === slot);
    if (reading.kind === 'ether') return changes.reduce((sum, { before, after }) => sum + after - before, 0n);
    return BigInt.asUintN(reading.bits, (changes.at(-1)?.after ?? 0n) >> BigInt(8 * reading.offset));
  }

  private keysIn(moves: readonly Move[]): bigint[] {
    const accounts: Address[] = [...STRANGERS, ...ACCOUNTS, CONTRACT, ...STAND_INS];
    const last = moves.at(-1);
    const words = (last?.kind === 'call' && last.data.slice(10).match(/.{64}/g)) || [];
    const senders = moves.flatMap((move) => (move.kind === 'call' ? move.from : []));
    return [
      ...new Set(
        [...accounts, ...senders, ...words.slice(0, MOST_WORDS).map((word) => `0x${word}`), 0, 1, 2].map(BigInt),
      ),
    ];
  }
}
