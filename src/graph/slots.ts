import type { Cell } from '../analysis/cell.ts';
import type { ContractAnalysis, Occurrence } from '../analysis/contract.ts';
import type { LoopEvent, ReadEvent, WriteEvent } from '../analysis/events.ts';
import type { Term } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import type { Type } from '../semantics/types.ts';
import type { CostKind } from './prices.ts';

const MOST_SLOTS = 64;
const FACTS_SEARCHED = 24;
const isText = ({ kind }: Type) => kind === 'string' || kind === 'bytes' || kind === 'array';

/** What a contract's layout and deployment say of the price of its storage. */
export class Slots {
  private readonly numbers = new Map<object, number>();
  /** The writes of the deployment and of initializers that leave a value, by slot or by keyed cell. */
  private readonly filled = new Map<number | Cell, Occurrence<WriteEvent>[]>();

  constructor(private readonly contract: ContractAnalysis) {
    const layout = contract.program.semantics.storageLayout(contract.definition);
    for (const { variable, slot } of layout) this.numbers.set(variable, Number(slot - (layout[0]?.slot ?? 0n)));
    for (const trace of contract.outerTraces) {
      if (trace.exposure !== 'deployment' && !/^_*init/.test(trace.name)) continue;
      for (const event of trace.writes) {
        const key = this.keyOf(event);
        if (event.value.equals(0n)) continue;
        if (!this.filled.get(key)?.push({ trace, event })) this.filled.set(key, [{ trace, event }]);
      }
    }
  }

  /** The same number for places that are packed into one slot. */
  identify(place: Term): number {
    const packed = place.declaration && this.numbers.get(place.declaration);
    if (packed !== undefined && place.kind === 'variable') return -1 - packed;
    const { type, id } = place.left;
    if (place.kind !== 'field' || type.kind !== 'struct') return place.id * MOST_SLOTS;
    const fields = this.contract.program.semantics.structLayout(type.definition);
    return id * MOST_SLOTS + Number(fields.find(({ variable }) => variable.name === place.name)?.slot ?? 0n);
  }

  /** How many slots reading or clearing the whole place touches. A list is taken to have two items. */
  sizeOf({ type }: Term): number {
    if (type.kind === 'array' && type.length === undefined) return 3;
    if (type.kind !== 'struct' && type.kind !== 'array') return 1;
    return Math.min(Number(this.contract.program.semantics.storageBytes(type)) / 32, MOST_SLOTS);
  }

  isFilled(event: ReadEvent | WriteEvent): boolean {
    return this.filled.has(this.keyOf(event));
  }

  /** For the first write of a call to its slot. */
  kindOf(write: WriteEvent, trace: Trace): CostKind {
    const { form, place, cell, value } = write;
    if (form === 'push' && place.kind !== 'length') return 'pushed';
    const fillers = cell.keyed ? [] : (this.filled.get(this.keyOf(write)) ?? []).filter((one) => one.trace !== trace);
    const isUpdate = value.left.cell === cell || value.right.cell === cell;
    const isSet = isKnownSet(write) ?? (fillers.length > 0 || (isUpdate && value.is('-')) || undefined);
    const isZero = form === 'delete' || (form === 'pop' && place.kind !== 'length') || value.equals(0n);
    // A slot that another variable keeps filled is never new and never cleared.
    if (fillers.some(({ event }) => event.cell !== cell)) return isZero && !isSet ? 'maybeCleared' : 'changed';
    if (isZero) return isSet ? 'cleared' : 'maybeCleared';
    if (isText(place.type)) return isSet ? 'changedText' : 'text';
    if (isSet !== undefined) return isSet ? (cell.keyed ? 'keyedChange' : 'changed') : 'newValue';
    const isFlag = place.type.kind === 'bool';
    if (cell.keyed) return isFlag ? 'keyedFlag' : isUpdate ? 'keyedUpdate' : 'keyedSet';
    return isFlag ? 'firstFlag' : 'firstSet';
  }

  private keyOf({ place, cell }: ReadEvent | WriteEvent): number | Cell {
    return cell.keyed ? cell : this.identify(place);
  }
}

/** Whether the checks before a write show that its place held a value, or that it held none. */
function isKnownSet({ place, point }: WriteEvent): boolean | undefined {
  const isOld = (side: Term) => side.kind === 'load' && side.left === place;
  for (const fact of point.knownFacts(FACTS_SEARCHED)) {
    const { left, right } = fact;
    const other = isOld(left) ? right : isOld(right) ? left : undefined;
    if (!other) continue;
    if (fact.is('==')) return !other.equals(0n);
    if (fact.is('!=') ? other.equals(0n) : other === left) return true;
  }
  return undefined;
}

/** The innermost loop in whose passes the place is not the same. `counters` are the plain cells that loops write. */
export function varyingLoop(event: ReadEvent | WriteEvent, counters: ReadonlySet<Cell>): LoopEvent | undefined {
  const { place, cell } = event;
  if (!event.loop || !cell.keyed) return undefined;
  const isPush = event.kind === 'write' && event.form === 'push' && place.kind !== 'length';
  const isCounted = (part: Term) => part.kind === 'load' && part.cell !== undefined && counters.has(part.cell);
  if (isPush || (counters.size > 0 && place.parts().some(isCounted))) return event.loop;
  let loop: LoopEvent | undefined = event.loop;
  while (loop && place.born <= loop.lastTerm) loop = loop.loop;
  return loop;
}
