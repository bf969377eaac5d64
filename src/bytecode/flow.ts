import { type Choose, inEveryCase } from './cases.ts';
import { type BasicBlock, disassemble } from './disassemble.ts';
import { isDoomed } from './doomed.ts';
import type { Effect } from './effects.ts';
import { EMPTY_STATE, type Exit, Machine } from './machine.ts';
import { Prover } from './opaque/prover.ts';
import { leavesCopy } from './opaque/terms.ts';
import { ISZERO, JUMP, JUMPDEST, JUMPI, opcodeName, PUSH0 } from './opcodes.ts';
import { type Guard, isGuard, join, KNOWN, mix, type Value } from './value.ts';

/** A step is an instruction that is run, or a word of the stack that is copied. Deployable code needs far fewer. */
export const STEP_LIMIT = 8_000_000;
/** A return address that is on the stack this often is one of a recursion, whose other paths lead on. */
const MOST_REPEATS = 3;
/** Opcodes that have no effect which is counted. Most blocks only call or return, and have no others. */
const IDLE_NAMES = /^(PUSH|DUP|SWAP)|^(POP|JUMP|JUMPDEST|AND|OR|NOT|ISZERO|SHL|SHR|MLOAD|MSTORE|CALLDATALOAD|CALLER)$/;
const IS_IDLE = Array.from({ length: 256 }, (_, opcode) => IDLE_NAMES.test(opcodeName(opcode)));
/** A loop of idle blocks needs a node too. */
const MOST_IDLE_BLOCKS = 64;
export const UNORDERED = -1;
const FREE_POINTER_STORE = Buffer.of(0x60, 0x40, 0x52);

/** Nodes live as long as the analysis, and the first `push` to a list would give each room for 16 more. */
const NONE: never[] = [];

function withItem<Item>(list: Item[], item: Item): Item[] {
  if (list === NONE) return [item];
  if (list.length === 1) return [list[0] as Item, item];
  list.push(item);
  return list;
}

/** A block and the idle ones that it leads into, as one function runs them with one chain of return addresses. */
export class Node {
  effects: readonly Effect[] = NONE;
  successors: Node[] = NONE;
  predecessors: Node[] = NONE;
  /** The guard that its `JUMPI` tests, and where a caller goes who passes. */
  gate: { guard: Guard; passed: Node } | undefined = undefined;
  /** Where a call goes if this node's `JUMPI` finds that it brings no ether. */
  unpaid: Node | undefined = undefined;
  /** It ends the call without reverting. */
  halts = false;
  /** It does so by returning a fixed number of bytes. */
  returnsFixedSize = false;
  isQueued = true;
  /** The last turn of the search that entered it. */
  turn = 0;
  /** One node enters it in several ways, as an empty `if` or a table with equal entries does. */
  isEnteredTwice = false;
  /** Its place among the nodes of its function, once that has ordered them. */
  place = UNORDERED;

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
  /** The first is where every call starts. What follows a failed check has none. */
  nodes: Node[];
  /** The blocks that were run. Data and metadata are never reached. */
  blocks: BasicBlock[];
  /** Every call reverts in the first block. */
  failsAtOnce: boolean;
  /** Jumps whose target is computed at run time. */
  openJumps: number[];
  /** The first jump to an address past the end of the code. */
  jumpPastEnd: number | undefined;
  isPastLimit: boolean;
  /** Some code lies behind a test that no input was found to pass, and that was not proven to be impassable. */
  hasDoubts: boolean;
}

/** What is followed: all that is not proven dead, or only what lies behind tests that some input was found to pass. */
export type Paths = 'possible' | 'witnessed';

/** Recovers control flow and functions by running the code on abstract values until nothing changes. */
export function recoverFlow(bytes: Uint8Array, paths: Paths = 'possible'): Flow {
  return new Explorer(bytes, paths).explore();
}

enum Trait {
  Idle = 1,
  Reached = 2,
  Doomed = 4,
  NotDoomed = 8,
  LeavesCopy = 16,
  LeavesNoCopy = 32,
}

class Explorer {
  private readonly blockList: BasicBlock[];
  /** By their first offsets. */
  private readonly blocks: (BasicBlock | undefined)[];
  private readonly destinations = new Set<number>();
  private readonly machine: Machine;
  private readonly contexts = new Map<number, Node>();
  private readonly nodes: Node[] = [];
  /** Nodes to run again. They go before new ones, so that a change settles before more code is run on it. */
  private readonly changed: Node[] = [];
  private readonly prover: Prover;
  /** By offset, the `Trait`s of the block that starts there. */
  private readonly traits: Uint8Array;
  private readonly openJumps = new Set<number>();
  private jumpPastEnd: number | undefined;
  private failsAtOnce = false;
  private hasDoubts = false;
  private steps = 0;
  private turn = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly paths: Paths,
  ) {
    this.prover = new Prover(bytes);
    this.traits = new Uint8Array(bytes.length);
    this.blocks = new Array(bytes.length);
    const blocks = disassemble(bytes);
    this.blockList = blocks;
    for (const block of blocks) {
      this.blocks[block.start] = block;
      if (bytes[block.start] === JUMPDEST) this.destinations.add(block.start);
      if (block.instructions.every(({ opcode }) => IS_IDLE[opcode])) this.mark(block.start, Trait.Idle);
    }
    // A compiler gives all addresses one width, and small numbers would otherwise be taken for them.
    const firstJump = blocks.find(({ end }) => bytes[end - 1] === JUMPI || bytes[end - 1] === JUMP);
    const labelSize = firstJump?.instructions.at(-2)?.opcode === PUSH0 + 1 ? 1 : 2;
    const hasFreePointer = Buffer.from(bytes.subarray(0, firstJump?.end)).includes(FREE_POINTER_STORE);
    this.machine = new Machine(bytes, this.destinations, labelSize, hasFreePointer);
  }

  explore(): Flow {
    this.enter(undefined, 0, [...EMPTY_STATE], undefined, false);
    let [fresh, repeated] = [0, 0];
    while (this.steps < STEP_LIMIT) {
      const node = repeated < this.changed.length ? this.changed[repeated++] : this.nodes[fresh++];
      if (!node) break;
      node.isQueued = false;
      this.turn++;
      if (!this.visit(node)) inEveryCase((choose) => this.visit(node, choose) && this.steps < STEP_LIMIT);
    }
    return {
      nodes: this.nodes,
      blocks: this.blockList.filter(({ start }) => this.has(start, Trait.Reached)),
      failsAtOnce: this.failsAtOnce,
      openJumps: [...this.openJumps],
      jumpPastEnd: this.jumpPastEnd,
      isPastLimit: this.steps >= STEP_LIMIT,
      hasDoubts: this.hasDoubts,
    };
  }

  /** Runs a node and enters its successors. False if its way on is unknown: it may be a table's, which `choose` follows. */
  private visit(node: Node, choose?: Choose): boolean {
    const state = node.state.slice();
    this.steps += state.length;
    const effects: Effect[] = [];
    node.gate = undefined;
    node.unpaid = undefined;
    let { block } = node;
    let exit = this.run(block, state, effects, choose);
    if (node.index === 0) this.failsAtOnce = exit.kind === undefined;
    for (let count = 0; count < MOST_IDLE_BLOCKS; count++) {
      const next = this.blockAfter(block, exit);
      if (!next || !this.has(next.start, Trait.Idle)) break;
      block = next;
      exit = this.run(block, state, effects, choose);
    }
    let truth: boolean | undefined = exit.kind === 'jump';
    if (exit.kind === 'branch') {
      truth = exit.condition.truth ?? this.truthOf(block);
      if (truth === undefined) effects.push({ kind: 'branch', pc: block.end - 1, value: exit.condition });
    }
    node.effects = effects.length > 0 ? effects.slice() : NONE;
    const isOpen = truth !== false && exit.target.constant === undefined;
    if (!choose && (isOpen || exit.readsTable)) return false;
    if (isOpen) this.openJumps.add(block.end - 1);
    node.returnsFixedSize = exit.returnsFixedSize;
    if (exit.kind === 'halt') node.halts = true;
    else if (exit.kind) this.leave(node, block, state, exit, truth);
    return true;
  }

  private truthOf(block: BasicBlock): boolean | undefined {
    const verdict = this.prover.verdictOn(block);
    if (!verdict || verdict.isProven) return verdict?.jumps;
    this.hasDoubts = true;
    return this.paths === 'witnessed' ? verdict.jumps : undefined;
  }

  private run(block: BasicBlock, state: Value[], effects: Effect[], choose: Choose | undefined): Exit {
    this.steps += block.instructions.length;
    this.mark(block.start, Trait.Reached);
    return this.machine.run(block, state, effects, choose);
  }

  private blockAfter({ end }: BasicBlock, { kind, target }: Exit): BasicBlock | undefined {
    if (kind === 'fall') return this.blocks[end];
    const start = addressIn(target);
    return kind === 'jump' && this.destinations.has(start) ? this.blocks[start] : undefined;
  }

  private leave(node: Node, last: BasicBlock, state: Value[], { target, condition }: Exit, truth?: boolean): void {
    if (truth !== undefined) {
      this.follow(node, last, truth ? target : undefined, state, node.selector, node.followsGuard);
      return;
    }
    const { meaning } = condition;
    const top = state.at(-1) as Value;
    for (const isTaken of [false, true]) {
      const holds = isTaken !== condition.isNegated;
      const selector = node.selector ?? (holds && meaning?.kind === 'selector' ? meaning.selector : undefined);
      // Building an error's data is much of all code.
      if (selector === node.selector && this.isDoomed(isTaken ? addressIn(target) : last.end)) continue;
      // `&&` and `||` leave a copy of what they have just tested.
      let known = top;
      if (isGuard(meaning) && top.meaning === meaning) known = top.meaningThat(KNOWN, holds === top.isNegated);
      else if (top === condition) known = top.meaningThat(KNOWN, !isTaken);
      else if (isNegationOf(condition, top)) known = top.meaningThat(KNOWN, isTaken);
      // A value also stands for a part of its word, and for a later reading of its slot.
      state[state.length - 1] = known === top || this.leavesCopy(last) ? known : top;
      const passed = this.follow(node, last, isTaken ? target : undefined, state, selector, holds && isGuard(meaning));
      if (passed && holds && isGuard(meaning)) node.gate = { guard: meaning, passed };
      if (!holds && meaning?.kind === 'payment') node.unpaid = passed;
    }
  }

  private has(start: number, traits: number): boolean {
    return ((this.traits[start] ?? 0) & traits) !== 0;
  }

  private mark(start: number, trait: Trait): void {
    this.traits[start] = (this.traits[start] ?? 0) | trait;
  }

  private leavesCopy(block: BasicBlock): boolean {
    if (!this.has(block.start, Trait.LeavesCopy | Trait.LeavesNoCopy)) {
      this.mark(block.start, leavesCopy(this.bytes, block) ? Trait.LeavesCopy : Trait.LeavesNoCopy);
    }
    return this.has(block.start, Trait.LeavesCopy);
  }

  private isDoomed(start: number): boolean {
    if (!(start < this.bytes.length)) return false;
    if (!this.has(start, Trait.Doomed | Trait.NotDoomed)) {
      this.mark(start, isDoomed(this.bytes, start) ? Trait.Doomed : Trait.NotDoomed);
    }
    return this.has(start, Trait.Doomed);
  }

  /** Jumps to `target`, or without one goes on to the block after `last`. */
  private follow(
    from: Node,
    last: BasicBlock,
    target: Value | undefined,
    state: Value[],
    selector: number | undefined,
    followsGuard: boolean,
  ): Node | undefined {
    const start = target ? addressIn(target) : last.end;
    if (target && start >= this.blocks.length) this.jumpPastEnd ??= last.end - 1;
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
    const isNew = !node;
    if (!node) {
      node = new Node(this.nodes.length, block, selector, followsGuard, state.slice(), alike);
      this.contexts.set(key, node);
      this.nodes.push(node);
    }
    if (from && !from.successors.includes(node)) {
      from.successors = withItem(from.successors, node);
      node.predecessors = withItem(node.predecessors, from);
    }
    node.isEnteredTwice ||= !isNew && node.turn === this.turn;
    node.turn = this.turn;
    if (!isNew && absorb(node, state) && !node.isQueued) {
      node.isQueued = true;
      this.changed.push(node);
    }
    return node;
  }
}

/** The conversion is slow, and most targets are the same few pushed values. */
function addressIn(target: Value): number {
  target.address ??= Number(target.constant);
  return target.address;
}

function isNegationOf(condition: Value, { shape }: Value): boolean {
  return condition.shape === mix(ISZERO, mix(shape, shape));
}

/** A hash of the place and the return addresses. Undefined inside a recursion. */
function contextKey(place: number, state: Value[]): number | undefined {
  let key = mix(place, state.length);
  let newest: Value | undefined;
  for (let at = EMPTY_STATE.length; at < state.length; at++) {
    const value = state[at] as Value;
    if (!value.isLabel) continue;
    key = mix(mix(key, at), value.shape);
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
  const isMeeting = node.predecessors.length > 1 || node.isEnteredTwice || node.index === 0;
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
