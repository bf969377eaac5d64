import type { Event, Frame, ReadEvent, WriteEvent } from '../analysis/events.ts';
import type { Trace } from '../analysis/trace.ts';
import { once } from '../core/once.ts';
import type { Span } from '../core/source-file.ts';
import { firstFrom } from '../semantics/collections.ts';
import type { Meter } from './meter.ts';
import type { Advice, Charge } from './types.ts';

/** The findings of the gas rules, by the function, state variable or struct that they lie in. */
export type AdviceIndex = ReadonlyMap<object, Advice[]>;

export interface NodeFinder {
  ofFrame(frame: Frame): number;
  ofEvent(event: Event): number | undefined;
  ofVariable(variable: object): number;
}

const startOf = ({ span }: Event) => span.start;
const lastEventsBySpan = ({ events }: Trace) => new Map(events.map((event) => [event.span, event]));

/** The loop that `span` begins with, or else the first event in it. `events` are sorted by where they start. */
function anchorOf(events: Event[], { start, end }: Span): Event | undefined {
  const inside = events
    .slice(firstFrom(events, startOf, start), firstFrom(events, startOf, end + 1))
    .filter(({ span }) => span.end <= end)
    .sort((first, second) => first.index - second.index);
  return inside.find((event) => event.kind === 'loop' && event.span.start === start) ?? inside[0];
}

/** Charges each finding's saving where the trace runs its code. `spent` holds the trace's own charges. */
export function chargeAdvice(trace: Trace, index: AdviceIndex, meter: Meter, nodes: NodeFinder, spent: Charge[]): void {
  const declarations = new Set<object>();
  const chargeOnce = (declaration: object | undefined, event: ReadEvent | WriteEvent) => {
    const list = declaration && index.get(declaration);
    if (!list || !event.cell.variable || declarations.has(declaration)) return;
    declarations.add(declaration);
    const node = nodes.ofVariable(event.cell.variable);
    for (const advice of list) {
      meter.advise(advice, advice.rewrite ? 'layoutAdvice' : 'otherAdvice', event, { node, holder: node, cause: node });
    }
  };
  for (const event of [...trace.reads, ...trace.writes]) {
    const { type } = event.place.left;
    chargeOnce(event.cell.variable, event);
    if (type.kind === 'struct') chargeOnce(type.definition, event);
  }

  const eventsOf = new Map<Frame, Event[]>();
  for (const frame of trace.frames) if (index.has(frame.owner) && isOwnFrame(frame)) eventsOf.set(frame, []);
  if (eventsOf.size === 0) return;
  for (const event of trace.events) eventsOf.get(event.frame)?.push(event);
  let ends: Map<number, Charge> | undefined;
  for (const [frame, events] of eventsOf) {
    const holder = nodes.ofFrame(frame);
    events.sort((first, second) => startOf(first) - startOf(second));
    for (const advice of index.get(frame.owner) ?? []) {
      // A finding on a declaration comes before all events, and one on a statement without events has none.
      const anchor = anchorOf(events, advice.at.span);
      const node = (anchor && nodes.ofEvent(anchor)) ?? holder;
      const kind = advice.rewrite ? 'rewriteAdvice' : 'otherAdvice';
      const charge = meter.advise(advice, kind, anchor ?? frame, { node, holder, cause: node });
      const last = anchor?.kind === 'loop' ? advice.steps?.at(-1)?.at : undefined;
      const end = last && once(trace, lastEventsBySpan).get(last.span);
      ends ??= new Map(spent.flatMap((one) => (one.loop ? [[one.node, one]] : [])));
      // A finding on a loop is about the operation that its path ends at.
      const cost = end && ends.get(nodes.ofEvent(end) ?? -1);
      if (!cost) continue;
      const cause = cost.cause < 0 ? cost.node : cost.cause;
      Object.assign(charge, { node: cost.node, holder: cost.holder, frame: cost.frame, loop: cost.loop, cause });
    }
  }
}

/** A Yul function's frame has the owner of the function that it is written in. */
function isOwnFrame({ owner, parent }: Frame): boolean {
  return parent?.owner !== owner;
}
