import type { Cell } from '../analysis/cell.ts';
import type { ContractAnalysis } from '../analysis/contract.ts';
import type { LoopEvent, ReadEvent, WriteEvent } from '../analysis/events.ts';
import type { Term } from '../analysis/term.ts';
import type { Type } from '../semantics/types.ts';
import type { CostKind } from './prices.ts';

const MOST_SLOTS = 64;
const isText = ({ kind }: Type) => kind === 'string' || kind === 'bytes' || kind === 'array';

/** What a contract's layout and deployment say of the price of its storage. */
export class Slots {
  private readonly numbers = new Map<object, number>();
  /** The slots and cells that the deployment leaves with a value. */
  private readonly filled = new Set<number | Cell>();

  constructor(private readonly contract: ContractAnalysis) {
    const layout = contract.program.semantics.storageLayout(contract.definition);
    for (const { variable, slot } of layout) this.numbers.set(variable, Number(slot - (layout[0]?.slot ?? 0n)));
    for (const { place, cell, value } of contract.deployment?.writes ?? []) {
      if (!value.equals(0n)) this.filled.add(cell.keyed ? cell : this.identify(place));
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

  isFilled({ place, cell }: ReadEvent | WriteEvent): boolean {
    return this.filled.has(cell.keyed ? cell : this.identify(place));
  }

  /** For the first write of a call to its slot. */
  kindOf(write: WriteEvent): CostKind {
    const { form, place, cell, value } = write;
    if (form === 'delete' || form === 'pop' || value.equals(0n)) return 'cleared';
    if (form === 'push' && place.kind !== 'length') return 'pushed';
    const isUpdate = value.left.cell === cell || value.right.cell === cell;
    if ((isUpdate && value.is('-')) || (!cell.keyed && this.isFilled(write))) return 'changed';
    if (isText(place.type)) return 'text';
    const isFlag = place.type.kind === 'bool';
    if (cell.keyed) return isFlag ? 'keyedFlag' : isUpdate ? 'keyedUpdate' : 'keyedSet';
    return isFlag ? 'firstFlag' : 'firstSet';
  }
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
