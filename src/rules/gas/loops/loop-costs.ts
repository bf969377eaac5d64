import type { ContractAnalysis } from '../../../analysis/contract.ts';
import { type Event, eventsIn, type LoopEvent, type ReadEvent, type WriteEvent } from '../../../analysis/events.ts';
import { isInvariant, type LoopEffects, loopEffects } from '../../../analysis/loop-effects.ts';
import { contains } from '../../../core/source-file.ts';
import { chainTo, isContractFunction } from '../storage/frames.ts';

/** A loop's use of storage, sorted so that each cause is one rule's. */
export interface LoopCosts extends LoopEffects {
  /** Of slots that the loop does not change, unless the compiler moves them out by itself. */
  repeatedReads: ReadEvent[];
  /** Of the same slot each time. */
  repeatedWrites: WriteEvent[];
  /** The read of an array's element that it compares with what it looks for. */
  search: ReadEvent | undefined;
  /** The write that moves an array's element to another position. */
  shift: WriteEvent | undefined;
}

const isElement = ({ place }: ReadEvent | WriteEvent) => {
  for (let part = place; part.cell?.parent; part = part.left)
    if (part.kind === 'index' && part.left.type.kind === 'array') return true;
  return false;
};

function searchIn(effects: LoopEffects): ReadEvent | undefined {
  const elements = effects.reads.filter((read) => isElement(read) && !isInvariant(read.place, effects));
  if (elements.length === 0) return undefined;
  for (const { term, point, whenTrue, whenFalse, required, loop } of eventsIn(effects.trace.conditions, effects.loop)) {
    if (loop !== effects.loop || !effects.points.has(point) || !(term.is('==') || term.is('!='))) continue;
    const sought = term.operands.find((side) => side.sources !== 0 && isInvariant(side, effects));
    const element = sought && elements.find(({ value }) => term.operands.includes(value));
    const stops = required || [whenTrue, whenFalse].some((next) => next && !effects.points.has(next));
    if (element && stops) return element;
  }
  return undefined;
}

function sortCosts(contract: ContractAnalysis): LoopCosts[] {
  const { terms } = contract.program;
  const usesStorage = ({ reads, writes }: LoopEffects) => reads.length + writes.length > 0;
  return contract
    .once(loopEffects)
    .filter(usesStorage)
    .map((effects) => {
      const { trace, loop, points, calls, writtenCells } = effects;
      const reads = effects.reads.filter((read) => !read.cell.transient);
      const writes = effects.writes.filter((write) => !write.cell.transient);
      const { settings } = contract.program.semantics.sources;
      const isHoisted = settings?.viaIR && settings.optimizer.enabled && writtenCells.size + calls.length === 0;
      const isSame = ({ place, cell }: ReadEvent) =>
        place.born <= loop.lastTerm && !writtenCells.has(cell) && isInvariant(terms.load(place, place.type), effects);
      return {
        trace,
        loop,
        points,
        calls,
        writtenCells,
        reads,
        writes,
        repeatedReads: isHoisted ? [] : reads.filter(isSame),
        repeatedWrites: writes.filter(({ form, place }) => form === 'assign' && isInvariant(place, effects)),
        search: searchIn(effects),
        shift: writes.find((write) => isElement(write) && isNeighbour(write)),
      };
    });
}

/** `list[i] = list[i + 1]`, or the other way round. */
function isNeighbour({ place, value, cell }: WriteEvent): boolean {
  if (value.kind !== 'load' || value.cell !== cell) return false;
  const [to, from] = [place.keys().at(-1), value.keys().at(-1)];
  return Boolean(to && from && to !== from && (from.operands.includes(to) || to.operands.includes(from)));
}

export const loopCosts = (contract: ContractAnalysis) => contract.once(sortCosts);

/** How many calls of the contract's functions lie between a loop and an event in it. */
export function callDepth(loop: LoopEvent, { frame }: Event): number {
  const chain = chainTo(frame);
  return chain.slice(chain.indexOf(loop.frame) + 1).filter(isContractFunction).length;
}

/** Whether all that it reads again is the length in its own condition. */
export function readsOnlyLengths({ loop, repeatedReads }: LoopCosts): boolean {
  const isInHeader = ({ frame, span }: ReadEvent) => frame === loop.frame && contains(loop.span, span);
  return repeatedReads.length > 0 && repeatedReads.every((read) => read.place.kind === 'length' && isInHeader(read));
}
