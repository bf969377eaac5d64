import { type Flow, type Node, type Paths, recoverFlow } from './flow.ts';
import { BytecodeFunction, type Occurrence } from './functions.ts';
import { CHOSEN, union } from './value.ts';

const isInDispatcher = ({ selector }: Node) => selector === undefined;

/** Deployed code: its functions, and what an outsider can reach in them. */
export class BytecodeAnalysis {
  readonly flow: Flow;
  /** The fallback, with the dispatcher, comes first. */
  readonly functions: BytecodeFunction[];
  /** The marks of the storage that an outsider can set, which therefore guards nothing. */
  readonly seizable: bigint = 0n;
  private readonly succeeds: Uint8Array;
  private open: Uint8Array;
  private payable: Set<number | undefined> | undefined;

  constructor(
    readonly bytes: Uint8Array,
    paths?: Paths,
  ) {
    this.flow = recoverFlow(bytes, paths);
    const { nodes } = this.flow;
    this.succeeds = this.reachedBackward(() => true);
    const entries = new Map<number | undefined, Node[]>([[undefined, nodes.slice(0, 1)]]);
    for (const node of nodes) {
      const { selector } = node;
      // A path never leaves a function, so only the dispatcher leads into one.
      if (selector === undefined || !node.predecessors.some(isInDispatcher)) continue;
      entries.set(selector, [...(entries.get(selector) ?? []), node]);
    }
    this.functions = [...entries].map(([selector, starts]) => new BytecodeFunction(selector, starts, this.succeeds));

    // A guard is a privilege while only the privileged can write what it trusts, so trust is lost until nothing changes.
    const trusted = nodes.reduce((marks, { gate }) => union(marks, gate?.guard.trusts ?? 0n), 0n);
    for (let lost = 0n; ; ) {
      this.open = this.openNodes(lost);
      this.seizable = this.functions.reduce((marks, code) => union(marks, this.seizedIn(code)), 0n);
      if ((this.seizable & trusted & ~lost) === 0n) break;
      lost |= this.seizable;
    }
  }

  /** Whether an outsider can get there, and then finish the call. */
  isOpen({ node }: Pick<Occurrence, 'node'>): boolean {
    return this.open[node.index] === 1;
  }

  canSucceed({ index }: Node): boolean {
    return this.succeeds[index] === 1;
  }

  /** Whether a call that brings ether can succeed. */
  isPayable({ selector }: BytecodeFunction): boolean {
    if (!this.payable) {
      const reached = this.reachedForward((from, to) => from.unpaid !== to, this.succeeds);
      const ends = this.flow.nodes.filter(({ halts, index }) => halts && reached[index]);
      this.payable = new Set(ends.map((end) => end.selector));
    }
    return this.payable.has(selector);
  }

  private seizedIn({ writes, tested, written }: BytecodeFunction): bigint {
    // An initialiser tests storage that it then sets, and so runs once.
    const scalars = writes.reduce((marks, { effect }) => (effect.slot.sources ? marks : union(marks, effect.mark)), 0n);
    const runsOnce = (tested & written & scalars) !== 0n;
    return writes.reduce((marks, write) => {
      const { slot, value, mark } = write.effect;
      const isSteered = ((slot.sources | value.sources) & CHOSEN) !== 0 && value.constant !== 0n;
      const isAmount = slot.sources !== 0 && (value.sources & CHOSEN) !== 0;
      return isSteered && (!runsOnce || isAmount) && this.isOpen(write) ? union(marks, mark) : marks;
    }, 0n);
  }

  private openNodes(lost: bigint): Uint8Array {
    const isFree = ({ gate }: Node, next: Node) => gate?.passed !== next || (gate.guard.trusts & lost) !== 0n;
    return this.reachedForward(isFree, this.reachedBackward(isFree));
  }

  /** By index, the nodes of `within` that a call can reach over edges that `allows` takes. */
  private reachedForward(allows: (from: Node, to: Node) => boolean, within: Uint8Array): Uint8Array {
    const reached = new Uint8Array(within.length);
    const pending = this.flow.nodes.slice(0, 1);
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (reached[node.index] || !within[node.index]) continue;
      reached[node.index] = 1;
      for (const next of node.successors) if (allows(node, next)) pending.push(next);
    }
    return reached;
  }

  /** By index, the nodes from which a halt can be reached over edges that `allows` takes. */
  private reachedBackward(allows: (from: Node, to: Node) => boolean): Uint8Array {
    const { nodes } = this.flow;
    const reached = new Uint8Array(nodes.length);
    const pending = nodes.filter((node) => node.halts);
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (reached[node.index]) continue;
      reached[node.index] = 1;
      for (const earlier of node.predecessors) if (allows(earlier, node)) pending.push(earlier);
    }
    return reached;
  }
}

/** Analyses deployed code. Given creation code, it analyses the code that this deploys. */
export function analyseBytecode(bytes: Uint8Array): BytecodeAnalysis {
  const analysis = new BytecodeAnalysis(bytes);
  const { nodes, blocks } = analysis.flow;
  // Creation code has no functions, and ends by returning a copy of what follows it. A clone with arguments copies
  // what follows it too, but returns as much as it was answered.
  const isCreation = analysis.functions.length === 1 && nodes.every((node) => !node.halts || node.returnsFixedSize);
  if (!isCreation) return analysis;
  const codeEnd = blocks.at(-1)?.end ?? 0;
  const copies = analysis.functions.flatMap(({ effects }) =>
    effects.flatMap(({ effect }) => (effect.kind === 'copy' ? effect : [])),
  );
  const copy = copies.findLast(({ start, size }) => start >= codeEnd && start + size <= bytes.length);
  return copy ? new BytecodeAnalysis(bytes.subarray(copy.start, copy.start + copy.size)) : analysis;
}
