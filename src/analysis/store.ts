import type { Span } from '../core/source-file.ts';
import { UNKNOWN_TYPE } from '../ir/instructions.ts';
import type { Semantics } from '../semantics/model.ts';
import { isStorageReference } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type { Cell } from './cell.ts';
import type { LoopEvent, WriteEvent } from './events.ts';
import type { Point } from './point.ts';
import type { Recorder } from './recorder.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';

interface Written {
  value: Term;
  point: Point;
  loop: LoopEvent | undefined;
  /** Orders it among the writes of the trace. */
  serial: number;
  /** `Recorder.actions` at the time. */
  actions: number;
}

/** How far back a read looks, in writes and in points, before it settles for a less exact value. */
const WRITES_SEARCHED = 8;
const POINTS_SEARCHED = 300;
const DEEPEST_SNAPSHOT = 3;

/** What storage and memory objects hold as a trace is expanded, by field and by key. */
export class Store {
  private readonly terms: Terms;
  /** By place; the elements of an array in memory are all under the array. */
  private readonly writes = new Map<Term, Written[]>();
  private readonly lastWrites = new Map<Cell, number>();
  /** Objects that assembly may have changed. */
  private readonly exposed = new Set<Term>();
  private readonly changed = new Set<Term>();
  private serial = 0;

  constructor(
    private readonly recorder: Recorder,
    private readonly semantics: Semantics,
  ) {
    this.terms = recorder.terms;
  }

  /** `name` says what `operands` are: the `contents`, a `length`, or the load that it is a `copy` of. */
  allocate(name: 'contents' | 'length' | 'copy', operands: readonly Term[], type: Type): Term {
    return this.terms.fresh('object', name, operands, type, 0);
  }

  expose(object: Term): void {
    this.exposed.add(object);
  }

  read(place: Term, type: Type, span: Span): Term {
    if (place.kind === 'choice') {
      return this.recorder.choose(
        place.operands.map((option) => this.read(option, type, span)),
        place.points ?? [],
      );
    }
    const { cell } = place;
    if (!cell || place.kind === 'load') return this.readMemory(place, type);
    const value = this.readStorage(place, cell, type);
    const { point, frame, loop, events } = this.recorder;
    if (!cell.immutable)
      events.push({
        kind: 'read',
        index: events.length,
        point,
        frame,
        loop,
        unit: frame.owner.unit,
        span,
        place,
        cell,
        value,
      });
    return 'location' in type ? this.allocate('copy', [value], type) : value;
  }

  write(target: Term, value: Term, form: WriteEvent['form'], type: Type, span: Span): void {
    const places = target.alternatives();
    for (const place of places) {
      // A write through a choice of places may have gone to another of them.
      const exact = places.length === 1;
      if (place.isPlace) this.writeStorage(place, value, form, type, span, exact);
      else {
        this.changed.add(place.left);
        this.remember(place.kind === 'index' ? place.left : place, exact ? value : this.terms.mixed([value], type));
      }
    }
  }

  /** The value with what its memory holds now. */
  snapshot(value: Term, depth = 0): Term {
    if (value.kind !== 'object') return value;
    const { type } = value;
    if (value.name === 'copy' && !this.changed.has(value)) return value.left;
    if (depth >= DEEPEST_SNAPSHOT) return this.terms.mixed(value.operands, type);
    let parts: Term[];
    if (type.kind === 'struct') {
      parts = type.definition.fields.map((field) =>
        this.readField(value, field.name, this.semantics.typeOfVariable(field)),
      );
    } else {
      parts = [
        ...value.operands,
        ...(this.writes.get(value) ?? []).slice(-WRITES_SEARCHED).map((write) => write.value),
      ];
    }
    return this.terms.aggregate(
      parts.map((part) => this.snapshot(part, depth + 1)),
      type,
    );
  }

  private readField(base: Term, name: string, type: Type): Term {
    return this.readMemory(this.terms.field(base, name, type), type);
  }

  private writeStorage(
    place: Term,
    given: Term,
    form: WriteEvent['form'],
    type: Type,
    span: Span,
    exact: boolean,
  ): void {
    const { cell } = place;
    if (!cell) return;
    if (type.kind === 'struct' && given.kind !== 'constant') {
      for (const field of type.definition.fields) {
        const fieldType = this.semantics.typeOfVariable(field);
        if (fieldType.kind === 'mapping' || cell.name.length > 500) continue;
        const value = this.readField(given, field.name, fieldType);
        this.writeStorage(this.terms.field(place, field.name, fieldType), value, form, fieldType, span, exact);
      }
      return;
    }
    const value = this.snapshot(given);
    const { point, frame, loop, events } = this.recorder;
    events.push({
      kind: 'write',
      index: events.length,
      point,
      frame,
      loop,
      unit: frame.owner.unit,
      span,
      form,
      place,
      cell,
      value,
    });
    if (exact) this.remember(place, value);
    else this.serial++;
    this.lastWrites.set(cell, this.serial);
  }

  private remember(place: Term, value: Term): void {
    const { point, loop, actions } = this.recorder;
    const written = { value, point, loop, serial: ++this.serial, actions };
    const earlier = this.writes.get(place);
    if (earlier) earlier.push(written);
    else this.writes.set(place, [written]);
  }

  private readStorage(place: Term, cell: Cell, type: Type): Term {
    const writes = this.writes.get(place);
    const last = writes && this.reaching(writes)[0];
    if (!last) return this.terms.load(place, type);
    let isCurrent = last.point.dominates(this.recorder.point) && this.isThisIteration(last) && !('location' in type);
    if (last.actions !== this.recorder.actions && !cell.immutable) isCurrent = false;
    // A constant decides branches, so it must not survive a write under another key that may be equal.
    if (last.value.kind === 'constant' && this.lastWrites.get(cell) !== last.serial) isCurrent = false;
    for (let whole = cell.parent; whole; whole = whole.parent)
      if ((this.lastWrites.get(whole) ?? 0) > last.serial) isCurrent = false;
    return isCurrent ? last.value : this.terms.load(place, type, last.serial);
  }

  /** A value from before the current loop may have been replaced by an earlier iteration. */
  private isThisIteration(written: Written): boolean {
    const { loop } = this.recorder;
    return !loop || written.point.index >= loop.point.index;
  }

  /** The writes that may be the latest here, newest first, up to one that every run has made. */
  private reaching(writes: Written[]): Written[] {
    const found: Written[] = [];
    for (let at = writes.length - 1; at >= 0; at--) {
      const written = writes[at] as Written;
      const dominates = written.point.dominates(this.recorder.point);
      const isLastSearched = writes.length - at >= WRITES_SEARCHED;
      if (dominates || isLastSearched || this.canReachHere(written)) found.push(written);
      if (dominates || isLastSearched) break;
    }
    return found;
  }

  private canReachHere({ point, loop }: Written): boolean {
    const here = this.recorder.point;
    if (loop || here.index - point.index > POINTS_SEARCHED) return true;
    const seen = new Set([point]);
    for (const next of seen)
      for (const successor of next.successors) if (successor.index <= here.index) seen.add(successor);
    return seen.has(here);
  }

  private readMemory(place: Term, type: Type): Term {
    const base = place.left;
    if (place.kind === 'index') return this.readElement(place, type);
    const writes = this.writes.get(place);
    const latest = writes ? this.reaching(writes) : [];
    const values = latest.map((written) => written.value);
    if (!latest.at(-1)?.point.dominates(this.recorder.point)) values.push(this.initial(place, type));
    const value = this.recorder.choose(values, []);
    const { loop } = this.recorder;
    const mayHaveChanged =
      this.exposed.has(base) ||
      (loop && place.kind === 'field' && base.born <= loop.lastTerm && !(latest[0] && this.isThisIteration(latest[0])));
    return mayHaveChanged && (value.kind === 'constant' || value.kind === 'choice')
      ? this.terms.mixed([value], type)
      : value;
  }

  private readElement(place: Term, type: Type): Term {
    const { left: base, right: key } = place;
    const isCopy = base.kind === 'object' && base.name === 'copy';
    if (isCopy && !this.changed.has(base)) return this.copied(this.terms.index(base.left.left, key, type), type);
    if (base.kind !== 'object') return place;
    // Parts of structs in an array are written through the element, so it has to stay the same term.
    if ('location' in type && !this.writes.has(base) && base.name === 'length') return place;
    return this.terms.operation('element', [this.snapshot(base), key], type);
  }

  /** What a field or length held before any write. */
  private initial(place: Term, type: Type): Term {
    const { terms } = this;
    const base = place.left;
    if (base.kind === 'load') return this.copied(this.partOf(base.left, place, type), type);
    if (base.kind !== 'object' && base.kind !== 'aggregate') return place;
    if (base.name === 'copy') return this.copied(this.partOf(base.left.left, place, type), type);
    if (place.kind === 'length') {
      if (base.kind === 'aggregate') return place;
      return base.name === 'length' ? base.left : terms.constant(BigInt(base.operands.length));
    }
    if (base.type.kind !== 'struct') return place;
    const given = base.type.definition.fields.filter((field) => field.typeName?.kind !== 'MappingTypeName');
    const fields = given.length === base.operands.length ? given : base.type.definition.fields;
    return (
      base.operands[fields.findIndex((field) => field.name === place.name)] ?? ('location' in type ? place : terms.zero)
    );
  }

  private partOf(whole: Term, place: Term, type: Type): Term {
    return place.kind === 'length' ? this.terms.length(whole) : this.terms.field(whole, place.name, type);
  }

  /** A part of a copy has the value that storage had; reading it is no read of storage. */
  private copied(place: Term, type: Type): Term {
    return place.isPlace
      ? this.terms.load(place, isStorageReference(type) ? UNKNOWN_TYPE : type)
      : this.terms.fresh('operation', 'mixed', [place], type, Source.State);
  }
}
