import type { VariableDeclaration } from '../syntax/tree.ts';
import type { Region } from './region.ts';

/** What code may do apart from using storage and locals, as bits. */
export enum Effect {
  Reverts = 1 << 0,
  Logs = 1 << 1,
  /** A static call. The callee can look at this contract's storage, and cannot change it. */
  Queries = 1 << 2,
  /** `transfer` or `send`, whose 2,300 gas are enough to look at storage but not to write it. */
  Pays = 1 << 3,
  /** Any other call or creation, which can come back through any entry point. */
  Calls = 1 << 4,
  /** May do anything to storage: missing code, a function pointer, `_`, `delegatecall`, slots in assembly. */
  Unknown = 1 << 5,
  ReadsMemory = 1 << 6,
  WritesMemory = 1 << 7,
  /** Reads a balance or another account's code. */
  ReadsAccounts = 1 << 8,
  /** Ends the whole call without reverting. */
  Halts = 1 << 9,
  /** May differ each time, or must happen each time: `gasleft()`, assembly, transient storage, precompiles. */
  Volatile = 1 << 10,
  /** Has a jump, past which the legacy optimizer remembers nothing. */
  Jumps = 1 << 11,
  /** `return`, `break` or `continue`. A caller does not inherit it. */
  Leaves = 1 << 12,
  /** Arithmetic in an `unchecked` block, which would mean something else outside it. A caller does not inherit it. */
  Wraps = 1 << 13,
  /** Asks how much gas is left. */
  WatchesGas = 1 << 14,
}

/** Code that is not in sight gets to run, and can read storage. */
export const LETS_OTHERS_LOOK = Effect.Queries | Effect.Pays | Effect.Calls | Effect.Unknown;

const CHANGES = Effect.Logs | Effect.Pays | Effect.Calls | Effect.Unknown | Effect.WritesMemory | Effect.Halts;

/** Most footprints are those of one node and hold at most one thing, so a set is made only when it is needed. */
const NOTHING: ReadonlySet<never> = new Set();

function including<Item>(items: ReadonlySet<Item>, item: Item): ReadonlySet<Item> {
  return (items === NOTHING ? new Set<Item>() : (items as Set<Item>)).add(item);
}

/** All that a piece of code may do, on any path. */
export class Footprint {
  reads: ReadonlySet<Region> = NOTHING;
  writes: ReadonlySet<Region> = NOTHING;
  /** Locals, parameters and immutables. A declaration assigns its variable. */
  uses: ReadonlySet<VariableDeclaration> = NOTHING;
  assigns: ReadonlySet<VariableDeclaration> = NOTHING;

  constructor(public effects = 0) {}

  /** Whether it has any of the `Effect` bits. */
  has(effects: number): boolean {
    return (this.effects & effects) !== 0;
  }

  /** It changes nothing, though it may revert or make a static call. */
  get isInert(): boolean {
    return this.writes.size + this.assigns.size === 0 && !this.has(CHANGES);
  }

  /** Running it once more or once less shows in nothing but gas and, if it can revert, in that. */
  get isRepeatable(): boolean {
    return this.isInert && !this.has(Effect.Queries | Effect.Volatile);
  }

  addRead(region: Region): void {
    this.reads = including(this.reads, region);
  }

  addWrite(region: Region): void {
    this.writes = including(this.writes, region);
  }

  addUse(variable: VariableDeclaration): void {
    this.uses = including(this.uses, variable);
  }

  addAssignment(variable: VariableDeclaration): void {
    this.assigns = including(this.assigns, variable);
  }

  add(other: Footprint): this {
    this.effects |= other.effects;
    for (const region of other.reads) this.addRead(region);
    for (const region of other.writes) this.addWrite(region);
    for (const variable of other.uses) this.addUse(variable);
    for (const variable of other.assigns) this.addAssignment(variable);
    return this;
  }

  mayWrite(region: Region): boolean {
    return this.has(Effect.Unknown) || [...this.writes].some((written) => written.overlaps(region));
  }

  /** Whether what `region` holds can show while this runs: to the code itself, to a callee, or because the call ends. */
  mayObserve(region: Region): boolean {
    return this.has(LETS_OTHERS_LOOK | Effect.Halts) || [...this.reads].some((read) => read.overlaps(region));
  }

  /** Whether code with the footprint `value` may give another result after this has run. */
  disturbs(value: Footprint, survivesCalls: (region: Region) => boolean): boolean {
    if (value.has(Effect.Volatile | Effect.Unknown)) return true;
    if (value.has(Effect.ReadsMemory) && this.has(Effect.WritesMemory | Effect.Unknown)) return true;
    const changesAccounts = this.has(Effect.Pays | Effect.Calls | Effect.Unknown);
    if (value.has(Effect.ReadsAccounts | Effect.Queries) && changesAccounts) return true;
    if (value.has(Effect.Queries) && this.writes.size > 0) return true;
    for (const variable of this.assigns) if (value.uses.has(variable)) return true;
    for (const region of value.reads)
      if (this.mayWrite(region) || (this.has(Effect.Calls) && !survivesCalls(region))) return true;
    return false;
  }
}
