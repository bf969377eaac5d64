import type { Cell } from '../analysis/cell.ts';
import type { CallEvent, Event, Frame, LoopEvent, ReadEvent, WriteEvent } from '../analysis/events.ts';
import type { Point } from '../analysis/point.ts';
import type { Trace } from '../analysis/trace.ts';
import { transferBy } from '../analysis/transfers.ts';
import { chancesOf, growsWithData, isGivenLoop, repeatsOf } from './frequency.ts';
import { COST_KINDS, type CostKind, KIND, PRICES } from './prices.ts';
import { type Slots, varyingLoop } from './slots.ts';
import type { Advice, Charge } from './types.ts';

/** The dispatcher costs about as much as decoding this many parameters. */
const DISPATCH = 3;
const PRICE_LIST = COST_KINDS.map((kind) => PRICES[kind]);

/** The latest use of a slot in a call, and the chance that there has been any. */
interface Use {
  event: ReadEvent | WriteEvent;
  chance: number;
}

/** The static estimate: prices each step of one trace, weighted by how often a call is expected to take it. */
export class Meter {
  private readonly chances: number[];
  private readonly accessed = new Map<number, Use>();
  private readonly written = new Map<number, Use>();
  private readonly counters = new Set<Cell>();
  /** Steps that have no node of their own are summed by kind. */
  private readonly sums: (Charge | undefined)[] = new Array(COST_KINDS.length);

  constructor(
    private readonly trace: Trace,
    private readonly slots: Slots,
    private readonly isUsers: (loop: LoopEvent) => boolean,
    private readonly root: { entry: number; node: number },
    private readonly charges: Charge[],
  ) {
    this.chances = chancesOf(trace);
    if (trace.loops.length > 0)
      for (const { cell, loop } of trace.writes) if (loop && !cell.keyed) this.counters.add(cell);
    this.sum(KIND.parameter, undefined, undefined, DISPATCH + trace.parameters.length);
    const { calculations, frames } = trace;
    for (let at = 0; at < calculations.length; at++) {
      const { point, loop } = calculations[at] as Frame;
      this.sum(KIND.calculation, point, loop);
    }
    for (let at = 0; at < frames.length; at++) {
      const { point, loop } = frames[at] as Frame;
      if (point) this.sum(KIND.jump, point, loop);
    }
  }

  /** An event without a node. */
  step(event: Event): void {
    const { point, loop } = event;
    if (event.kind === 'condition') this.sum(KIND.check, point, loop);
    else if (event.kind === 'unknown') this.sum(KIND.missing, point, loop);
    else if (event.kind !== 'operation') return;
    else if (event.name === 'ecrecover') this.sum(KIND.signature, point, loop);
    else if (event.name.length > 'negate'.length) this.sum(KIND.hash, point, loop);
    else this.sum(event.overflow === 'checked' ? KIND.arithmetic : KIND.check, point, loop);
  }

  /** An event with the operation node `node`, in the function node `holder`. */
  operation(event: Event, node: number, holder: number): void {
    const { point, frame, loop } = event;
    const chance = this.chances[point.index] ?? 0;
    const { count, perItem } = repeatsOf(loop);
    const cause = perItem > 0 && event.kind !== 'emit' && this.inUsersList(loop) ? holder : -1;
    const charge = (kind: CostKind, runs: number, runsPerItem: number) => {
      if (runs <= 0 && runsPerItem <= 0) return;
      const price = PRICES[kind] * chance;
      this.charges.push({
        entry: this.root.entry,
        node,
        holder,
        kind: KIND[kind],
        gas: runs * price,
        perItem: runsPerItem * price,
        chance,
        frame,
        loop,
        advice: undefined,
        cause,
      });
    };
    if (event.kind !== 'read' && event.kind !== 'write') {
      charge(event.kind === 'call' ? callKind(event) : event.kind === 'emit' ? 'log' : 'payment', count, perItem);
      return;
    }
    if (event.cell.transient) {
      charge('warmSlot', count, perItem);
      return;
    }
    const slot = this.slots.identify(event.place);
    const varying = varyingLoop(event, this.counters);
    const distinct = repeatsOf(varying);
    const size = event.kind === 'read' || event.form === 'delete' ? this.slots.sizeOf(event.place) : 1;
    const cold = this.freshShare(this.accessed, slot, event, chance);
    charge('coldSlot', size * cold * distinct.count, size * cold * distinct.perItem);
    if (event.kind === 'read') {
      charge('warmSlot', size * (count - cold * distinct.count), size * (perItem - cold * distinct.perItem));
      return;
    }
    const earlier = this.written.get(slot)?.event;
    const clean = this.freshShare(this.written, slot, event, chance);
    const isUnlock =
      earlier?.cell === event.cell && earlier.value.kind === 'constant' && event.value.kind === 'constant';
    const kind = this.slots.kindOf(event, this.trace);
    const isItem = (kind === 'keyedSet' || kind === 'keyedFlag') && isGivenLoop(varying);
    charge(isItem ? 'itemSet' : kind, size * clean * distinct.count, size * clean * distinct.perItem);
    if (isUnlock && earlier.value !== event.value && !loop) charge('unlocked', 1 - clean, 0);
    else charge('rewritten', count - clean * distinct.count, perItem - clean * distinct.perItem);
  }

  /** What following `advice` saves at `place`. */
  advise(
    advice: Advice,
    kind: CostKind,
    place: Event | Frame,
    nodes: Pick<Charge, 'node' | 'holder' | 'cause'>,
  ): Charge {
    const { call = 0, iteration = 0 } = advice.saving ?? {};
    const isLoop = 'kind' in place && place.kind === 'loop';
    const loop = isLoop ? place : place.loop;
    const chance = this.chances[place.point?.index ?? 0] ?? 0;
    const inner = repeatsOf(loop);
    const outer = repeatsOf(kind === 'layoutAdvice' ? undefined : place.loop);
    const charge: Charge = {
      entry: this.root.entry,
      node: nodes.node,
      holder: nodes.holder,
      kind: KIND[kind],
      gas: chance * Math.max(0, call * outer.count + iteration * inner.count),
      perItem: chance * Math.max(0, call * outer.perItem + iteration * inner.perItem),
      chance,
      frame: 'kind' in place ? place.frame : place,
      loop,
      advice,
      cause: nodes.cause,
    };
    this.charges.push(charge);
    return charge;
  }

  private inUsersList(innermost: LoopEvent | undefined): boolean {
    for (let loop = innermost; loop; loop = loop.loop) if (growsWithData(loop) && this.isUsers(loop)) return true;
    return false;
  }

  /** The share of the runs through `event` in which it is the slot's first such use. */
  private freshShare(uses: Map<number, Use>, slot: number, event: Use['event'], chance: number): number {
    const use = uses.get(slot);
    if (use?.event.point.dominates(event.point)) return 0;
    const fresh = 1 - (use?.chance ?? 0);
    uses.set(slot, { event, chance: 1 - fresh * (1 - chance) });
    return fresh;
  }

  private sum(kind: number, point: Point | undefined, loop: LoopEvent | undefined, times = 1): void {
    let charge = this.sums[kind];
    if (!charge) {
      const { entry, node } = this.root;
      charge = {
        entry,
        node,
        holder: node,
        kind,
        gas: 0,
        perItem: 0,
        chance: 1,
        frame: this.trace.root,
        loop: undefined,
        advice: undefined,
        cause: -1,
      };
      this.sums[kind] = charge;
      this.charges.push(charge);
    }
    const { count, perItem } = repeatsOf(loop);
    const price = times * (PRICE_LIST[kind] ?? 0) * (this.chances[point?.index ?? 0] ?? 0);
    charge.gas += price * count;
    charge.perItem += price * perItem;
  }
}

function callKind(call: CallEvent): CostKind {
  if (call.form === 'create') return 'creation';
  if (call.isQuery) return 'query';
  const transfer = transferBy(call);
  return !transfer ? 'call' : transfer.token ? 'tokenMove' : 'payment';
}
