import type { Keeper } from '../core/once.ts';
import type { FunctionDefinition } from '../syntax/tree.ts';
import type { Algebra } from './algebra.ts';
import type { Cell } from './cell.ts';
import { Coverage } from './coverage.ts';
import type {
  CallEvent,
  ConditionEvent,
  EmitEvent,
  Event,
  Frame,
  LoopEvent,
  OperationEvent,
  ReadEvent,
  SelfdestructEvent,
  UnknownEvent,
  WriteEvent,
} from './events.ts';
import { markBackward, type Point } from './point.ts';
import type { Term } from './term.ts';

/** `internal`: a function that no entry point reaches, so its callers are unknown. */
export type Exposure = 'entry' | 'deployment' | 'internal';

export interface Dispatch {
  definition: FunctionDefinition;
  /** The caller, for a `super` call. */
  after: FunctionDefinition['container'];
  target: FunctionDefinition;
}

const succeeds = (point: Point) => point.succeeds;

function markSuccess(point: Point): boolean {
  const isNew = !point.succeeds;
  point.succeeds = true;
  return isNew;
}

/**
 * All that one call from outside can do, with modifiers and internal calls expanded in place.
 * It is one graph, not a list of paths. Events on paths that always revert are left out.
 */
export class Trace implements Keeper {
  kept: Keeper['kept'] = undefined;
  events: Event[] = [];
  readonly reads: ReadEvent[] = [];
  readonly writes: WriteEvent[] = [];
  readonly calls: CallEvent[] = [];
  readonly conditions: ConditionEvent[] = [];
  readonly operations: OperationEvent[] = [];
  readonly loops: LoopEvent[] = [];
  readonly emits: EmitEvent[] = [];
  readonly selfdestructs: SelfdestructEvent[] = [];
  readonly unknowns: UnknownEvent[] = [];
  readonly points: Point[] = [];
  /** Where it ends without reverting. */
  readonly exits: Point[] = [];
  /** Every activation, the root first. */
  readonly frames: Frame[] = [];
  /** Calls to `Calculations`, which are not expanded. */
  readonly calculations: Frame[] = [];
  /** An heir that decides these the same way shares the trace. */
  readonly dispatches: Dispatch[] = [];
  /** Copies made when a call was too costly to expand again, with the events that they repeat. */
  originals: Map<Event, Event> | undefined = undefined;
  /** What it gives back, by `return` in Solidity or in assembly. */
  readonly returned: Term[] = [];
  /** The influences of all its facts. */
  tested = 0;
  /** A syntax error cost part of the code, so the absence of a check proves nothing. */
  damaged = false;
  /** A limit kept some call from being expanded, so it lacks events. */
  isCut = false;
  private rootsRead: Set<Cell> | undefined = undefined;
  private decidingTerms: Set<Term> | undefined = undefined;

  /** `definition` is undefined for the deployment of a contract without a constructor. */
  constructor(
    readonly definition: FunctionDefinition | undefined,
    readonly exposure: Exposure,
    readonly root: Frame,
    readonly algebra: Algebra,
  ) {}

  get name(): string {
    return this.exposure === 'deployment' ? 'constructor' : this.root.name;
  }

  get parameters(): readonly Term[] {
    return this.root.arguments;
  }

  /** Whether it can change state or call out. */
  get acts(): boolean {
    return this.writes.length + this.calls.length + this.selfdestructs.length + this.unknowns.length > 0;
  }

  get payable(): boolean {
    return this.definition?.mutability === 'payable';
  }

  /** Whether `later` can run after `earlier`, perhaps in a later iteration. */
  canFollow(later: Event, earlier: Event): boolean {
    if (later.point === earlier.point ? later.index > earlier.index : earlier.point.reaches(later.point)) return true;
    let start = earlier.point;
    for (let loop = earlier.kind === 'loop' ? earlier : earlier.loop; loop; loop = loop.loop) {
      const { latch } = loop.point;
      if (!latch || !start.reaches(latch)) continue;
      start = loop.point;
      if (start.reaches(later.point)) return true;
    }
    return false;
  }

  /** Whether every run that reaches `later` has run `earlier`. */
  alwaysPrecedes(earlier: Event, later: Event): boolean {
    return earlier.index < later.index && earlier.point.dominates(later.point);
  }

  /** Where the run is known to have passed a comparison that `accepts` takes. `influences`, if given, says that such a comparison has one of them, which spares most of the search. */
  coverage(accepts: (comparison: Term) => boolean, influences = 0): Coverage {
    return new Coverage(this, accepts, influences);
  }

  /** Whether it reads any part of the variable that `cell` is in. */
  readsFrom(cell: Cell): boolean {
    this.rootsRead ??= new Set(this.reads.map((read) => read.cell.root));
    return this.rootsRead.has(cell.root);
  }

  /** Whether `term` takes part in any `require`, `assert` or branch. */
  tests(term: Term): boolean {
    if (this.conditions.length === 0) return false;
    if (!this.decidingTerms) {
      const found = new Set(this.conditions.map((condition) => condition.term));
      for (const part of found) {
        for (let at = 0; at < part.operands.length; at++) found.add(part.operands[at] as Term);
        if (part.next) found.add(part.next);
      }
      this.decidingTerms = found;
    }
    return this.decidingTerms.has(term);
  }

  /** Keeps the events from which a run can still succeed. */
  finish(events: Event[]): void {
    markBackward(this.exits, markSuccess);
    this.events = this.points.every(succeeds) ? events : events.filter(({ point }) => point.succeeds);
    for (let at = 0; at < this.events.length; at++) {
      const event = this.events[at] as Event;
      switch (event.kind) {
        case 'read':
          this.reads.push(event);
          break;
        case 'write':
          this.writes.push(event);
          break;
        case 'call':
          this.calls.push(event);
          break;
        case 'condition':
          if (!event.whenFalse?.succeeds) event.required = event.term;
          else if (!event.whenTrue?.succeeds) event.required = this.algebra.not(event.term);
          this.conditions.push(event);
          break;
        case 'operation':
          this.operations.push(event);
          break;
        case 'loop':
          this.loops.push(event);
          break;
        case 'emit':
          this.emits.push(event);
          break;
        case 'selfdestruct':
          this.selfdestructs.push(event);
          break;
        case 'unknown':
          this.unknowns.push(event);
          break;
      }
    }
  }
}
