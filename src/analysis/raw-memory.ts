import { WORD_TYPE } from '../ir/instructions.ts';
import type { Point } from './point.ts';
import type { Recorder } from './recorder.ts';
import type { Store } from './store.ts';
import { Source, type Term } from './term.ts';

interface Address {
  /** Undefined for an absolute address. */
  base: Term | undefined;
  offset: number;
}

interface Stored extends Address {
  size: number;
  value: Term;
  point: Point;
}

const WORD = 32;
/** The reach given to a size that is not a constant. */
const OPEN_SIZE = 1024;
const STORES_SEARCHED = 24;
const FREE_MEMORY_POINTER = 0x40;

function addressOf(term: Term): Address {
  let base = term;
  let offset = 0;
  while ((base.is('+') || base.is('-')) && base.right.kind === 'constant') {
    offset += Number(base.right.value) * (base.name === '+' ? 1 : -1);
    base = base.left;
  }
  return base.kind === 'constant' ? { base: undefined, offset: offset + Number(base.value) } : { base, offset };
}

const sizeOf = (size: Term) => (size.kind === 'constant' ? Math.min(Number(size.value), OPEN_SIZE) : OPEN_SIZE);

/** Follows `mstore` just far enough to tell what assembly hashes, sends and reads back. */
export class RawMemory {
  private readonly stores: Stored[] = [];

  constructor(
    private readonly recorder: Recorder,
    private readonly store: Store,
  ) {}

  write(address: Term, value: Term, size: Term | undefined): void {
    const { base, offset } = addressOf(address);
    this.stores.push({ base, offset, size: size ? sizeOf(size) : WORD, value, point: this.recorder.point });
  }

  read(address: Term): Term {
    const { terms } = this.recorder;
    const place = addressOf(address);
    if (!place.base && place.offset === FREE_MEMORY_POINTER) return terms.mixed([], WORD_TYPE);
    const found = this.overlapping(place, WORD);
    const [only] = found;
    // A constant is not passed on: a store at an address that was not followed may have replaced it.
    if (only && found.length === 1 && only.offset === place.offset && only.value.sources !== 0) return only.value;
    if (only)
      return terms.mixed(
        found.map((stored) => stored.value),
        WORD_TYPE,
      );
    const isLength =
      place.base && place.offset === 0 && 'location' in place.base.type && place.base.type.kind !== 'struct';
    return isLength ? terms.length(address) : terms.mixed([this.store.snapshot(place.base ?? address)], WORD_TYPE);
  }

  /** The bytes of a range: a `memory` term over the words stored in it, or the `bytes` value that it points into. */
  range(address: Term, size: Term): Term {
    const { terms } = this.recorder;
    if (size === terms.zero) return terms.text('', WORD_TYPE);
    const place = addressOf(address);
    const found = this.overlapping(place, sizeOf(size)).sort((first, second) => first.offset - second.offset);
    if (found.length === 0) return place.base ? this.store.snapshot(place.base) : terms.mixed([], WORD_TYPE);
    const words = found.map(({ value, offset }) => {
      if (value.kind !== 'constant' || offset > place.offset)
        return value.is('<<') && value.right.equals(96n) ? value.left : value;
      // A range that starts inside a word takes only its tail, which is how selectors are placed.
      return terms.constant(BigInt.asUintN(256, value.value << BigInt(8 * (place.offset - offset))));
    });
    const range = terms.operation('memory', words, WORD_TYPE);
    return size.kind === 'constant' || range.sources & Source.Varying
      ? range
      : terms.fresh('operation', 'memory', words, WORD_TYPE, Source.Varying);
  }

  /** The stores whose bytes still show in a range, newest first. */
  private overlapping({ base, offset }: Address, size: number): Stored[] {
    const found: Stored[] = [];
    let covered = 0n;
    const oldest = Math.max(0, this.stores.length - STORES_SEARCHED);
    for (let at = this.stores.length - 1; at >= oldest; at--) {
      const stored = this.stores[at] as Stored;
      const from = Math.max(stored.offset - offset, 0);
      const to = Math.min(stored.offset + stored.size - offset, size);
      if (stored.base !== base || !(from < to)) continue;
      const bytes = ((1n << BigInt(to - from)) - 1n) << BigInt(from);
      if ((bytes & ~covered) === 0n) continue;
      found.push(stored);
      if (stored.point.dominates(this.recorder.point)) covered |= bytes;
    }
    return found;
  }
}
