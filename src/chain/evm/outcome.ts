import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { FrameSteps, Outcome, OutgoingCall, StateChange } from '../workload.ts';
import type { CallFrame, StateDiff, Step } from './chain.ts';
import { type Hardfork, isSince } from './hardforks.ts';

const BASE_GAS = 21_000;

export const isCreation = (frame: CallFrame): boolean => frame.type.startsWith('CREATE');

export const ranOutOfGas = (frame: CallFrame): boolean =>
  /gas/i.test(frame.error ?? '') || (frame.calls ?? []).some((call) => Number(call.gas) > 1e6 && ranOutOfGas(call));

/** Whether the instruction is listed among its frame's `calls`. */
export const startsCall = ({ op }: Step): boolean => CALLS.has(op);
const CALLS = new Set(['CALL', 'CALLCODE', 'DELEGATECALL', 'STATICCALL', 'CREATE', 'CREATE2']);

/** What a transaction pays before its first instruction, and the least that it pays in all (EIP-7623). */
export function dataGas(data: Hex, hardfork: Hardfork): { intrinsic: number; floor: number } {
  const bytes = Buffer.from(data.slice(2), 'hex');
  let zeros = 0;
  for (const byte of bytes) if (byte === 0) zeros++;
  const cost = zeros * 4 + (bytes.length - zeros) * (isSince(hardfork, 'istanbul') ? 16 : 68);
  return { intrinsic: BASE_GAS + cost, floor: isSince(hardfork, 'prague') ? BASE_GAS + cost * 2.5 : 0 };
}

/** The execution gas of a call that paid the floor, which hides it. EIP-3529 caps refunds at a fifth. */
export function gasBelowFloor(frames: readonly FrameSteps[], refund: number, intrinsic: number): number {
  const spent = frames.flatMap(({ costs }) => costs).reduce((sum, cost) => sum + cost, 0);
  return spent - Math.min(refund, Math.floor((intrinsic + spent) / 5));
}

/** Runs that agree in this have almost always taken the same path. */
export function fingerprintOf({ input, error, output, gasUsed }: CallFrame, hardfork: Hardfork): string {
  const { intrinsic, floor } = dataGas(input, hardfork);
  // At the floor, gas says nothing of the path.
  const path = Number(gasUsed) === floor ? input : Number(gasUsed) - intrinsic;
  return `${input.slice(0, 10)} ${error ? output?.slice(0, 202) : 'done'} ${path}`;
}

/** Without `changes` and `frames`, which other tracers give. */
export function outcomeOf(root: CallFrame, hardfork: Hardfork): Outcome {
  const logs: Outcome['logs'] = [];
  const calls: OutgoingCall[] = [];
  const visit = (frame: CallFrame, isKept: boolean): void => {
    const children = frame.calls ?? [];
    const own = isKept ? (frame.logs ?? []) : [];
    for (let position = 0, next = 0; position <= children.length; position++) {
      for (let log = own[next]; log && Number(log.position) <= position; log = own[++next])
        logs.push({ address: log.address, topics: log.topics ?? [], data: log.data ?? '0x' });
      const child = children[position];
      if (!child) break;
      calls.push({
        kind: child.type,
        from: child.from,
        to: child.to,
        value: BigInt(child.value ?? 0),
        data: child.input,
        succeeded: !child.error,
        output: outputOf(child),
      });
      visit(child, isKept && !child.error);
    }
  };
  visit(root, !root.error);
  const gasUsed = Number(root.gasUsed);
  const executionGas = gasUsed - dataGas(root.input, hardfork).intrinsic;
  return {
    succeeded: !root.error,
    output: outputOf(root),
    logs,
    calls,
    changes: [],
    gasUsed,
    executionGas,
    frames: [],
  };
}

function outputOf(frame: CallFrame): Hex {
  return isCreation(frame) && !frame.error ? '0x' : (frame.output ?? '0x');
}

/** Sorted by address and slot. A slot that is missing on one side is zero there. */
export function changesOf({ pre, post }: StateDiff): StateChange[] {
  const changes: StateChange[] = [];
  for (const address of Object.keys({ ...pre, ...post }).sort() as Address[]) {
    const old = pre[address];
    const now = post[address];
    const add = (slot: StateChange['slot'], before: Hex = '0x0', after: Hex = '0x0') => {
      if (BigInt(before) !== BigInt(after))
        changes.push({ address, slot, before: BigInt(before), after: BigInt(after) });
    };
    add('balance', old?.balance, now && (now.balance ?? old?.balance));
    for (const slot of Object.keys({ ...old?.storage, ...now?.storage }).sort() as Hex[])
      add(BigInt(slot), old?.storage?.[slot], now?.storage?.[slot]);
  }
  return changes;
}

/** Splits the steps by frame, in the order in which the frames began. */
export function framesOf(
  root: CallFrame,
  steps: Step[],
  artifactOf: (frame: CallFrame) => string | undefined,
): FrameSteps[] {
  const frames: FrameSteps[] = [];
  let at = 0;
  /** Gives what the frame and its callees cost. */
  const read = (call: CallFrame, depth: number, caller?: FrameSteps['caller']): number => {
    const frame: FrameSteps = { artifact: artifactOf(call), isCreation: isCreation(call), caller, pcs: [], costs: [] };
    const index = frames.push(frame) - 1;
    let total = 0;
    let started = 0;
    for (let step = steps[at]; step?.depth === depth; step = steps[at]) {
      at++;
      let cost = step.gasCost;
      const callee = startsCall(step) && call.calls?.[started++];
      if (callee) {
        const hasSteps = steps[at]?.depth === depth + 1;
        const inner = hasSteps ? read(callee, depth + 1, { frame: index, step: frame.pcs.length }) : 0;
        // The reported cost of a call includes all the gas that it passes on.
        cost = step.gas - (steps[at]?.gas ?? 0) - inner;
        total += inner;
      }
      frame.pcs.push(step.pc);
      frame.costs.push(cost);
      total += cost;
    }
    return total;
  };
  read(root, 1);
  return frames;
}
