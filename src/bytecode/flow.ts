import { type BasicBlock, disassemble } from './disassemble.ts';
import type { Effect } from './effects.ts';
import { EMPTY_STATE, type Exit, Machine } from './machine.ts';
import { ISZERO, JUMP, JUMPDEST, JUMPI, PUSH0 } from './opcodes.ts';
import { type Guard, isGuard, join, KNOWN, mix, type Value } from './value.ts';

/** A step is an instruction that is run, or a word of the stack that is copied. Deployable code needs far fewer. */
export const STEP_LIMIT = 8_000_000;
/** A return address that is on the stack this often is one of a recursion, whose other paths lead on. */
const MOST_REPEATS = 3;

/** A block, as one function runs it with one chain of return addresses. */
export class Node {
  effects: Effect[] = [];
  readonly successors: Node[] = [];
  readonly predecessors: Node[] = [];
  /** The guard that its `JUMPI` tests, and where a caller goes who passes. */
  gate: { guard: Guard; passed: Node } | undefined = undefined;
  /** Where a call goes if this node's `JUMPI` finds that it brings no ether. */
  unpaid: Node | undefined = undefined;
  /** It ends the call without reverting. */
  halts = false;
  /** It does so by returning a fixed number of bytes. */
  returnsFixedSize = false;
  isQueued = true;

  constructor(
    readonly index: number,
    readonly block: BasicBlock,
    /** Undefined in the dispatcher and the fallback. */
    readonly selector: number | undefined,
    /** From here until the next open choice, paths that passed a guard are kept apart, as `a || b` needs. */
    readonly followsGuard: boolean,
    /** Memory and the stack on entry. */
    readonly state: Value[],
    /** Another node with the same hash of its context. */
    readonly collision: Node | undefined,
  ) {}
}

export interface Flow {
  /** The first is where every call starts. Data and metadata are never reached, and have none. */
  nodes: Node[];
  /** Jumps whose target is computed at run time. */
  openJumps: number[];
  /** The first jump to an address past the end of the code. */
  jumpPastEnd: number | undefined;
  isPastLimit: boolean;
}

/** Recovers control flow and functions by running the code on abstract values until nothing changes. */
export function recoverFlow(bytes: Uint8Array): Flow {
  return new Explorer(bytes).explore();
}

class Explorer {
  /** By their first offsets. */
  private readonly blocks: (BasicBlock | undefined)[];
  private readonly destinations = new Set<number>();
  private readonly machine: Machine;
  private readonly contexts = new Map<number, Node>();
  private readonly nodes: Node[] = [];
  /** Nodes to run again. They go before new ones, so that a change settles before more code is run on it. */
  private readonly changed: Node[] = [];
  private jumpPastEnd: number | undefined;

  constructor(bytes: Uint8Array) {
    this.blocks = new Array(bytes.length);
    const blocks = disassemble(bytes);
    for (const block of blocks) {
      this.blocks[block.start] = block;
      if (bytes[block.start] === JUMPDEST) this.destinations.add(block.start);
    }
    // A compiler gives all addresses one width, and small numbers would otherwise be taken for them.
    const firstJump = blocks.find(({ end }) => bytes[end - 1] === JUMPI || bytes[end - 1] === JUMP);
    this.machine = new Machine(bytes, this.destinations, firstJump?.instructions.at(-2)?.opcode === PUSH0 + 1 ? 1 : 2);
  }

  explore(): Flow {
    const openJumps = new Set<number>();
    this.enter(undefined, 0, [...EMPTY_STATE], undefined, false);
    let [fresh, repeated, steps] = [0, 0, 0];
    while (steps < STEP_LIMIT) {
      const node = repeated < this.changed.length ? this.changed[repeated++] : this.nodes[fresh++];
      if (!node) break;
      const state = node.state.slice();
      steps += state.length + node.block.instructions.length;
      node.isQueued = false;
      node.effects = [];
      node.gate = undefined;
      node.unpaid = undefined;
      const exit = this.machine.run(node.block, state, node.effects);
      node.returnsFixedSize = exit.returnsFixedSize;
      if (exit.kind === 'halt') node.halts = true;
      else if (exit.kind) this.leave(node, state, exit);
      const jumps = exit.kind === 'jump' || (exit.kind === 'branch' && exit.condition.truth !== false);
      if (jumps && exit.target.constant === undefined) openJumps.add(node.block.end - 1);
    }
    return {
      nodes: this.nodes,
      openJumps: [...openJumps],
      jumpPastEnd: this.jumpPastEnd,
      isPastLimit: steps >= STEP_LIMIT,
    };
  }

  private leave(node: Node, state: Value[], { kind, target, condition }: Exit): void {
    const truth = kind === 'branch' ? condition.truth : kind === 'jump';
    if (truth !== undefined) {
      this.follow(node, truth ? target : undefined, state, node.selector, node.followsGuard);
      return;
    }
    const { meaning } = condition;
    for (const isTaken of [false, true]) {
      const holds = isTaken !== condition.isNegated;
      const next = isTaken ? state : state.slice();
      // `&&` and `||` leave a copy of what they have just tested.
      const top = next.at(-1) as Value;
      if (isGuard(meaning) && top.meaning === meaning) {
        next[next.length - 1] = top.meaningThat(KNOWN, holds === top.isNegated);
      } else if (top === condition) next[next.length - 1] = top.meaningThat(KNOWN, !isTaken);
      else if (isNegationOf(condition, top)) next[next.length - 1] = top.meaningThat(KNOWN, isTaken);
      const selector = node.selector ?? (holds && meaning?.kind === 'selector' ? meaning.selector : undefined);
      const passed = this.follow(node, isTaken ? target : undefined, next, selector, holds && isGuard(meaning));
      if (passed && holds && isGuard(meaning)) node.gate = { guard: meaning, passed };
      if (!holds && meaning?.kind === 'payment') node.unpaid = passed;
    }
  }

  /** Jumps to `target`, or without one goes on to the next block. */
  private follow(
    from: Node,
    target: Value | undefined,
    state: Value[],
    selector: number | undefined,
    followsGuard: boolean,
  ): Node | undefined {
    const start = target ? Number(target.constant) : from.block.end;
    if (target && start >= this.blocks.length) this.jumpPastEnd ??= from.block.end - 1;
    if (target && !this.destinations.has(start)) return undefined;
    // Running off the end of the code stops it.
    if (start >= this.blocks.length) from.halts = true;
    return this.enter(from, start, state, selector, followsGuard);
  }

  private enter(
    from: Node | undefined,
    start: number,
    state: Value[],
    selector: number | undefined,
    followsGuard: boolean,
  ): Node | undefined {
    const block = this.blocks[start];
    const key = contextKey(mix(start, (selector ?? 1) | 0), state);
    if (!block || key === undefined) return undefined;
    const alike = this.contexts.get(key);
    let node = alike;
    while (node && !isContext(node, block, selector, followsGuard, state)) node = node.collision;
    if (!node) {
      node = new Node(this.nodes.length, block, selector, followsGuard, state, alike);
      this.contexts.set(key, node);
      this.nodes.push(node);
    }
    if (from && !from.successors.includes(node)) {
      from.successors.push(node);
      node.predecessors.push(from);
    }
    if (node.state !== state && absorb(node, state) && !node.isQueued) {
      node.isQueued = true;
      this.changed.push(node);
    }
    return node;
  }
}

function isNegationOf(condition: Value, { shape }: Value): boolean {
  return condition.shape === mix(ISZERO, mix(shape, shape));
}

/** A hash of the place and the return addresses. Undefined inside a recursion. */
function contextKey(place: number, state: Value[]): number | undefined {
  let key = place;
  let newest: Value | undefined;
  for (let at = EMPTY_STATE.length; at < state.length; at++) {
    const value = state[at] as Value;
    if (!value.isLabel) continue;
    key = mix(key, value.shape);
    newest = value;
  }
  let repeats = 0;
  for (let at = EMPTY_STATE.length; newest && at < state.length; at++) if (state[at] === newest) repeats++;
  return repeats < MOST_REPEATS ? key : undefined;
}

function isContext(node: Node, block: BasicBlock, selector: number | undefined, followsGuard: boolean, state: Value[]) {
  if (node.block !== block || node.selector !== selector || node.followsGuard !== followsGuard) return false;
  if (node.state.length !== state.length) return false;
  for (let at = EMPTY_STATE.length; at < state.length; at++) {
    const old = node.state[at] as Value;
    const value = state[at] as Value;
    if (
      old !== value &&
      (old.isLabel || value.isLabel) &&
      (old.constant !== value.constant || old.isLabel !== value.isLabel)
    )
      return false;
  }
  return true;
}

/** Whether the node's state changed. With one way in, it is what that way gives now. */
function absorb(node: Node, state: Value[]): boolean {
  const isMeeting = node.predecessors.length > 1 || node.index === 0;
  let hasChanged = false;
  for (let at = 0; at < state.length; at++) {
    const old = node.state[at] as Value;
    const value = state[at] as Value;
    if (old.isSameAs(value)) continue;
    const next = isMeeting ? join(old, value, mix(node.index, at)) : value;
    node.state[at] = next;
    hasChanged ||= next !== old;
  }
  return hasChanged;
}
