import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { IMPLEMENTATION_SLOT } from '../../core/proxy-slots.ts';
import type { Artifact, Build } from '../artifact.ts';
import type { Deployment, Outcome, Replay, Transaction, Workload } from '../workload.ts';
import { ACCOUNTS, CONTRACT, IMPLEMENTATION, STAND_INS, WEALTH } from './accounts.ts';
import type { CallFrame, Chain, Message, Snapshot, Step } from './chain.ts';
import { transactionGasLimit } from './hardforks.ts';
import { librariesOf, libraryAddress, link } from './link.ts';
import {
  changesOf,
  dataGas,
  fingerprintOf,
  framesOf,
  gasBelowFloor,
  isCreation,
  outcomeOf,
  ranOutOfGas,
} from './outcome.ts';

/** What each kind of request adds to `work`. The unit is about a microsecond. */
const WORK = { request: 150, run: 350, call: 20, gas: 1 / 400, step: 2, stepWithStack: 7 };

/** A deployment or a transaction. A history begins with a deployment. */
export type Action = Deployment | Transaction;

export const isDeployment = (action: Action): action is Deployment => 'arguments' in action;

/** A call that changes nothing takes no block, so it does not move the clock. */
export function takesBlock({ wait, install }: Transaction, { changes, calls }: Outcome): boolean {
  return Boolean(wait || install) || changes.length > 0 || calls.some(({ kind }) => /CREATE|DESTRUCT/.test(kind));
}

/** A state that a series of actions leads to, with what is known of the last of them. */
interface State {
  parent: State | undefined;
  /** Takes the chain from the parent to this state. */
  enter(): Promise<void>;
  children: Map<string, State>;
  frame?: CallFrame;
  changes?: Outcome['changes'];
  frames?: Outcome['frames'];
  /** Known with `frames`. */
  refund?: number;
  outcome?: Outcome;
}

/**
 * One build of a contract on one chain. It answers what an action does after any history, keeps snapshots along the
 * latest one, and never asks the EVM the same thing twice.
 */
export class Session {
  /** How much has been asked of the EVM, counted in a way that repeats from run to run. */
  work = 0;
  readonly libraries: Artifact[];
  private readonly creationCode: Hex;
  private readonly artifacts: Map<Address | undefined, Artifact>;
  private readonly root: State = { parent: undefined, enter: async () => {}, children: new Map() };
  private readonly path: { state: State; snapshot: Snapshot }[] = [];
  private readonly codeIds = new Map<Hex, number>();

  private constructor(
    readonly chain: Chain,
    build: Build,
    readonly artifact: Artifact,
  ) {
    this.creationCode = link(artifact.creation);
    this.libraries = librariesOf(build, artifact);
    this.artifacts = new Map(this.libraries.map((library) => [libraryAddress(library.id), library]));
    this.artifacts.set(CONTRACT, artifact).set(IMPLEMENTATION, artifact);
  }

  static async open(chain: Chain, build: Build, artifact: Artifact): Promise<Session> {
    const session = new Session(chain, build, artifact);
    for (const { id, runtime } of session.libraries) await chain.setCode(libraryAddress(id), link(runtime));
    session.path.push({ state: session.root, snapshot: await chain.snapshot() });
    return session;
  }

  /** The artifact whose code a frame runs. A creation that failed has no address. */
  artifactOf(frame: CallFrame): Artifact | undefined {
    if (isCreation(frame)) return frame.input.startsWith(this.creationCode) ? this.artifact : undefined;
    return this.artifacts.get(frame.to);
  }

  /** Puts the chain in the state after `history`, and `next`'s waiting and installing. Changes made to it by hand must be reverted. */
  async moveTo(history: readonly Action[], next?: Action): Promise<void> {
    await this.enter(next ? this.before(history, next) : this.after(history));
  }

  /** The cheapest answer: the tree of calls, with results, logs and gas. */
  async attempt(history: readonly Action[], action: Action): Promise<CallFrame> {
    const state = this.after([...history, action]);
    if (!state.frame) {
      await this.enter(state.parent);
      state.frame = this.charged(await this.chain.call(this.messageOf(action)));
    }
    return state.frame;
  }

  async frames(history: readonly Action[], action: Action): Promise<Outcome['frames']> {
    const state = this.after([...history, action]);
    const frame = await this.attempt(history, action);
    if (!state.frames) {
      const steps = await this.steps(history, action);
      state.frames = framesOf(frame, steps, (call) => this.artifactOf(call)?.id);
      state.refund = steps.at(-1)?.refund;
    }
    return state.frames;
  }

  /** Empty for a call that runs out of gas, which would take millions. */
  async steps(history: readonly Action[], action: Action, withStack = false): Promise<Step[]> {
    if (ranOutOfGas(await this.attempt(history, action))) return [];
    await this.moveTo(history, action);
    const steps = await this.chain.steps(this.messageOf(action), withStack);
    this.work += WORK.run + steps.length * (withStack ? WORK.stepWithStack : WORK.step);
    return steps;
  }

  async outcome(history: readonly Action[], action: Action, withSteps: boolean): Promise<Outcome> {
    const state = this.after([...history, action]);
    const { hardfork } = this.chain;
    if (!state.changes && !state.frame?.error) {
      await this.enter(state.parent);
      const traced = await this.chain.callWithChanges(this.messageOf(action));
      state.frame = this.charged(traced.callTracer);
      state.changes = changesOf(traced.prestateTracer);
    }
    const frame = await this.attempt(history, action);
    if (!state.outcome) {
      state.outcome = { ...outcomeOf(frame, hardfork), changes: state.changes ?? [] };
      const { intrinsic, floor } = dataGas(frame.input, hardfork);
      if (state.outcome.succeeded && state.outcome.gasUsed === floor) {
        const frames = await this.frames(history, action);
        state.outcome.executionGas = gasBelowFloor(frames, state.refund ?? 0, intrinsic);
      }
    }
    if (withSteps) state.outcome.frames = await this.frames(history, action);
    return state.outcome;
  }

  /**
   * The least gas limit under which a successful call runs the same. It can be well above the gas used, since refunds
   * come only at the end and a caller must hold back a 64th of its gas.
   */
  async gasNeeded(history: readonly Action[], action: Action): Promise<number> {
    const { gasUsed } = await this.attempt(history, action);
    await this.moveTo(history, action);
    const suffices = async (gas: number) => {
      const frame = await this.chain.call({ ...this.messageOf(action), gas });
      return !frame.error && frame.gasUsed === gasUsed;
    };
    let tooLittle = Number(gasUsed);
    if (await suffices(tooLittle)) return tooLittle;
    let enough = transactionGasLimit(this.chain.hardfork);
    while (enough - tooLittle > 1) {
      const gas = Math.min(2 * tooLittle, (tooLittle + enough) >> 1);
      if (await suffices(gas)) enough = gas;
      else tooLittle = gas;
    }
    return enough;
  }

  async replay(workload: Workload, steps: boolean | 'measured'): Promise<Replay> {
    const withSteps = steps !== false;
    const deployment = await this.outcome([], workload.deployment, withSteps);
    const traced = new Map<string, Outcome['frames']>();
    const sequences: Outcome[][] = [];
    for (const sequence of workload.sequences) {
      const history: Action[] = [workload.deployment];
      const outcomes: Outcome[] = [];
      for (const transaction of deployment.succeeded ? sequence : []) {
        const outcome = await this.outcome(history, transaction, withSteps && transaction.purpose === 'measure');
        if (steps === true) {
          const fingerprint = fingerprintOf(await this.attempt(history, transaction), this.chain.hardfork);
          const known = this.after([...history, transaction]).frames ?? traced.get(fingerprint);
          outcome.frames = known ?? (await this.frames(history, transaction));
          traced.set(fingerprint, outcome.frames);
        }
        outcomes.push(outcome);
        if (takesBlock(transaction, outcome)) history.push(transaction);
      }
      sequences.push(outcomes);
    }
    return { address: CONTRACT, deployment, sequences };
  }

  messageOf(action: Action): Message {
    const { from, value } = action;
    if (!isDeployment(action)) return { from, to: action.to ?? CONTRACT, data: action.data, value };
    return { from, to: undefined, data: `${this.creationCode}${action.arguments.slice(2)}`, value };
  }

  private charged(frame: CallFrame): CallFrame {
    // An invalid instruction burns all the gas at no cost to us.
    this.work +=
      WORK.run +
      WORK.call * countCalls(frame) +
      (/invalid/i.test(frame.error ?? '') ? 0 : Number(frame.gasUsed) * WORK.gas);
    return frame;
  }

  private after(history: readonly Action[]): State {
    return history.reduce((state, action) => this.sent(this.prepared(state, action), action), this.root);
  }

  private before(history: readonly Action[], action: Action): State {
    return this.prepared(this.after(history), action);
  }

  private prepared(parent: State, action: Action): State {
    const { chain } = this;
    const { from, value, install = [] } = action;
    const wait = isDeployment(action) ? 0 : (action.wait ?? 0);
    const isProxied = isDeployment(action) && action.isProxied;
    const isPoor = value > 0n && !ACCOUNTS.includes(from) && !STAND_INS.includes(from);
    if (wait === 0 && install.length === 0 && !isProxied && !isPoor) return parent;
    const codes = install.map(({ address, code }) => `${address}=${this.idOf(code)}`);
    return childOf(parent, `${wait} ${isProxied} ${isPoor && from} ${codes}`, async () => {
      this.work += WORK.request * install.length;
      for (const { address, code } of install) await chain.setCode(address, code);
      if (isPoor) await chain.setBalance(from, WEALTH);
      if (isProxied) await chain.rpc('hardhat_setNonce', from, '0x1');
      if (wait > 0) await chain.wait(wait);
    });
  }

  private sent(parent: State, action: Action): State {
    const { chain } = this;
    const rest = isDeployment(action) ? `${action.funds} ${action.arguments}` : `${action.to} ${action.data}`;
    return childOf(parent, `${action.from} ${action.value} ${rest}`, async () => {
      await chain.send(this.messageOf(action));
      if (!isDeployment(action)) return;
      if (action.isProxied) {
        await chain.setCode(CONTRACT, await chain.rpc('eth_getCode', IMPLEMENTATION, 'latest'));
        await chain.setStorage(CONTRACT, IMPLEMENTATION_SLOT, BigInt(IMPLEMENTATION));
      }
      if (action.funds > 0n) await chain.setBalance(CONTRACT, (await chain.balanceOf(CONTRACT)) + action.funds);
    });
  }

  private idOf(code: Hex): number {
    const id = this.codeIds.get(code) ?? this.codeIds.size;
    this.codeIds.set(code, id);
    return id;
  }

  private async enter(target: State | undefined): Promise<void> {
    const { chain, path } = this;
    const states: State[] = [];
    for (let state = target; state; state = state.parent) states.push(state);
    states.reverse();
    const differing = path.findIndex(({ state }, depth) => state !== states[depth]);
    const shared = path[differing - 1];
    if (shared) {
      path.length = differing;
      await chain.revert(shared.snapshot);
      this.work += WORK.request * 2;
    }
    for (const state of states.slice(path.length)) {
      await state.enter();
      path.push({ state, snapshot: await chain.snapshot() });
      this.work += WORK.run + WORK.request * 2;
    }
  }
}

function countCalls({ calls = [] }: CallFrame): number {
  return calls.reduce((count, call) => count + countCalls(call), calls.length);
}

function childOf(parent: State, key: string, enter: State['enter']): State {
  const child = parent.children.get(key) ?? { parent, enter, children: new Map() };
  parent.children.set(key, child);
  return child;
}
