import { type CallEffect, type Effect, hasOnlyStipend, isPrecompile, type StorageEffect } from './effects.ts';
import { type Node, UNORDERED } from './flow.ts';
import { CHOSEN, From, union } from './value.ts';

/** An effect, and the node that has it. */
export interface Occurrence<Kind extends Effect = Effect> {
  effect: Kind;
  node: Node;
}

/** A call that hands over control while storage that decided it is still to be updated. */
export interface Reentry extends Occurrence<CallEffect> {
  write: StorageEffect;
}

const ECRECOVER = 1n;
/** The `place` of a node that the search has entered and not yet left. */
const ON_PATH = -2;

/** All that one selector, or the fallback, can do without reverting. */
export class BytecodeFunction {
  /** In the order of execution, loops apart. */
  readonly nodes: Node[] = [];
  readonly effects: Occurrence[] = [];
  readonly calls: Occurrence<CallEffect>[] = [];
  readonly writes: Occurrence<StorageEffect>[] = [];
  /** The effects that can change state. */
  readonly actions: Occurrence[] = [];
  /** The nodes that are in any loop. */
  readonly inLoop = new Set<Node>();
  /** The marks of all that decides a branch, and of all that is written. */
  readonly tested: bigint = 0n;
  readonly written: bigint = 0n;
  /** Whether it recovers a signer, and so may authorise the call in a way that is not followed. */
  readonly checksSignature: boolean = false;
  private readonly used: bigint = 0n;

  /** `succeeds` says by index which nodes can lead to a halt. */
  constructor(
    readonly selector: number | undefined,
    entries: readonly Node[],
    succeeds: Uint8Array,
  ) {
    this.order(entries, (node) => node.selector === selector && succeeds[node.index] === 1);
    for (const node of this.nodes) {
      for (const effect of node.effects) {
        this.effects.push({ effect, node });
        if (isAction(effect)) this.actions.push({ effect, node });
        if (effect.kind === 'call') {
          if (effect.target.constant === ECRECOVER) this.checksSignature = true;
          if (!isPrecompile(effect)) this.calls.push({ effect, node });
        } else if (effect.kind === 'write') {
          this.writes.push({ effect, node });
          this.written = union(this.written, effect.mark);
        } else if (effect.kind === 'branch') this.tested = union(this.tested, effect.value.marks);
        if (effect.kind === 'write' || effect.kind === 'keep') this.used = union(this.used, effect.value.marks);
      }
    }
  }

  /** Such as `0x3ccfd60b`. Undefined for the fallback. */
  get name(): string | undefined {
    return this.selector === undefined ? undefined : `0x${this.selector.toString(16).padStart(8, '0')}`;
  }

  /** The first remainder of block data, if such a number decides a branch, a slot, a stored value or a payment. */
  get draw(): Occurrence | undefined {
    const draw = this.effects.find(({ effect }) => effect.kind === 'arithmetic' && effect.result.sources & From.Draw);
    return draw && this.effects.some(({ effect }) => sourcesDeciding(effect) & From.Draw) ? draw : undefined;
  }

  /** Whether no branch, storage or memory ever sees the call's success flag. */
  dropsSuccessOf({ mark }: CallEffect): boolean {
    return ((this.tested | this.used) & mark) === 0n;
  }

  /** By place, the marks of the storage that can be written after each node. */
  private writtenAfter(): bigint[] {
    const after = this.nodes.map(() => 0n);
    const own = this.nodes.map(({ effects }) => marksWritten(effects));
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (let place = after.length - 1; place >= 0; place--) {
        let later = 0n;
        for (const next of this.nodes[place]?.successors ?? []) {
          if (this.holds(next)) later = union(later, union(after[next.place] ?? 0n, own[next.place] ?? 0n));
        }
        if (later === after[place]) continue;
        hasChanged = this.inLoop.size > 0;
        after[place] = later;
      }
    }
    return after;
  }

  private holds(node: Node): boolean {
    return node.place >= 0 && node.selector === this.selector;
  }

  reentries(): Reentry[] {
    if (this.writes.length === 0 || !this.calls.some(({ effect }) => handsOver(effect))) return [];
    const after = this.writtenAfter();
    const pasts: Past[] = [];
    const found: Reentry[] = [];
    for (const node of this.nodes) {
      const past: Past = { tested: 0n, written: 0n, flagged: 0n };
      for (const predecessor of node.predecessors) {
        const earlier = this.holds(predecessor) && pasts[predecessor.place];
        if (!earlier) continue;
        past.tested = union(past.tested, earlier.tested);
        past.written = union(past.written, earlier.written);
        past.flagged = union(past.flagged, earlier.flagged);
      }
      pasts.push(past);
      for (const [at, effect] of node.effects.entries()) {
        if (effect.kind === 'branch') past.tested = union(past.tested, effect.value.marks);
        else if (effect.kind === 'write') {
          past.written = union(past.written, effect.mark);
          if (isFlagging(effect)) past.flagged = union(past.flagged, effect.mark);
        } else if (effect.kind === 'call' && handsOver(effect) && (past.flagged & this.tested) === 0n) {
          const later = union(after[node.place] ?? 0n, marksWritten(node.effects.slice(at)));
          const stale = later & ~past.written & (past.tested | (effect.ether?.marks ?? 0n) | effect.data.marks);
          const write = this.writes.findLast((write) => write.effect.mark & stale)?.effect;
          if (write) found.push({ effect, node, write });
        }
      }
    }
    return found;
  }

  /** Depth first, without recursion: the reverse of the order in which nodes are left. */
  private order(entries: readonly Node[], belongs: (node: Node) => boolean): void {
    const latches = new Map<Node, Node[]>();
    const path: Node[] = [];
    /** For the entries, and then for each node on the path, how many of its ways on are still to be tried. */
    const untried = [entries.length];
    while (untried.length > 0) {
      const top = path.at(-1);
      const turn = (untried.pop() ?? 0) - 1;
      const next = turn < 0 ? undefined : (top?.successors ?? entries)[turn];
      if (next) untried.push(turn);
      if (!next) {
        if (top) top.place = this.nodes.push(top);
        path.pop();
      } else if (next.place === UNORDERED && belongs(next)) {
        next.place = ON_PATH;
        path.push(next);
        untried.push(next.successors.length);
      } else if (next.place === ON_PATH && top && !latches.get(next)?.push(top)) latches.set(next, [top]);
    }
    for (const node of this.nodes.reverse()) node.place = this.nodes.length - node.place;
    if (latches.size === 0) return;
    // Outer loops come first and hold the inner ones, so each node is visited once however deep they nest.
    for (const header of this.nodes) {
      const pending = latches.get(header);
      if (!pending) continue;
      this.inLoop.add(header);
      for (let node = pending.pop(); node; node = pending.pop()) {
        if (this.inLoop.has(node)) continue;
        this.inLoop.add(node);
        for (const earlier of node.predecessors) pending.push(earlier);
      }
    }
  }
}

/** Marks of what may have happened on the way to a node. */
interface Past {
  tested: bigint;
  written: bigint;
  /** Written as a lock is. */
  flagged: bigint;
}

export function sourcesDeciding(effect: Effect): number {
  if (effect.kind === 'call') return effect.target.sources | (effect.ether?.sources ?? 0);
  if (effect.kind === 'read' || effect.kind === 'write') return effect.slot.sources | effect.value.sources;
  return effect.kind === 'branch' ? effect.value.sources : 0;
}

function isAction(effect: Effect): boolean {
  if (effect.kind === 'call') return effect.name !== 'STATICCALL' && !isPrecompile(effect);
  return effect.kind === 'write' || effect.kind === 'create' || effect.kind === 'selfdestruct';
}

function marksWritten(effects: readonly Effect[]): bigint {
  return effects.reduce((marks, effect) => (effect.kind === 'write' ? union(marks, effect.mark) : marks), 0n);
}

/** A fixed slot gets a constant, or its own value with a flag set or a count raised. */
export function isFlagging({ slot, value, mark }: StorageEffect): boolean {
  return slot.sources === 0 && (value.sources & ~From.Storage) === 0 && (value.marks & ~mark) === 0n;
}

/** Whether the callee runs with enough gas to call back and change state. */
export function handsOver(call: CallEffect): boolean {
  return call.name === 'CALL' && !isPrecompile(call) && !hasOnlyStipend(call);
}

export function isChosenTarget({ target }: CallEffect): boolean {
  return (target.sources & CHOSEN) !== 0;
}
