import type { Span } from '../core/source-file.ts';
import { UNKNOWN_TYPE } from '../ir/instructions.ts';
import { append, NONE } from '../semantics/collections.ts';
import type { Semantics } from '../semantics/model.ts';
import { isStorageReference, locationOf } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type { StructDefinition } from '../syntax/tree.ts';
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
/** Structs that hold structs multiply. One with more fields in all is handled as a whole. */
const MOST_FIELDS = 1000;

/** A struct, an array or bytes. */
const isComposite = (type: Type) => type.kind !== 'mapping' && locationOf(type) !== undefined;
const isObject = (value: Term) => value.kind === 'object';
const valueWritten = ({ value }: Written) => value;

/** A struct may be built with or without its mappings. */
function givenField({ operands }: Term, { fields }: StructDefinition, name: string): Term | undefined {
  if (operands.length === 0) return undefined;
  const plain =
    fields.length === operands.length ? fields : fields.filter(({ typeName }) => typeName?.kind !== 'MappingTypeName');
  return operands[(plain.length === operands.length ? plain : fields).findIndex((field) => field.name === name)];
}

/** What storage and memory objects hold as a trace is expanded, by field and by key. */
export class Store {
  private readonly terms: Terms;
  /** By place; the elements of an array in memory are all under the array. Most traces need none of these four. */
  private writes: Map<Term, Written[]> | undefined = undefined;
  private lastWrites: Map<Cell, number> | undefined = undefined;
  /** Objects that assembly may have changed. */
  private exposed: Set<Term> | undefined = undefined;
  private changed: Set<Term> | undefined = undefined;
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
    this.exposed ??= new Set();
    this.exposed.add(object);
  }

  read(place: Term, type: Type, span: Span): Term {
    if (place.kind === 'choice') return this.readEach(place, type, span);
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
    return isComposite(type) ? this.allocate('copy', [value], type) : value;
  }

  write(target: Term, value: Term, form: WriteEvent['form'], type: Type, span: Span): void {
    const places = target.alternatives();
    // A write through a choice of places may have gone to another of them.
    const exact = places.length === 1;
    for (let at = 0; at < places.length; at++) {
      const place = places[at] as Term;
      if (place.isPlace) this.writeStorage(place, value, form, type, span, exact);
      else {
        this.changed ??= new Set();
        this.changed.add(place.left);
        this.remember(place.kind === 'index' ? place.left : place, exact ? value : this.terms.mixed([value], type));
      }
    }
  }

  /** The value with what its memory holds now. */
  snapshot(value: Term, depth = 0): Term {
    if (value.kind !== 'object') return value;
    const { type } = value;
    if (value.name === 'copy' && !this.changed?.has(value)) return value.left;
    if (depth >= DEEPEST_SNAPSHOT || this.isVast(type)) return this.terms.mixed(value.operands, type);
    return this.terms.aggregate(this.snapshots(this.contentsOf(value), depth + 1), type);
  }

  snapshots(values: readonly Term[], depth = 0): readonly Term[] {
    if (!values.some(isObject)) return values;
    const copy = values.slice();
    for (let at = 0; at < copy.length; at++) copy[at] = this.snapshot(copy[at] as Term, depth);
    return copy;
  }

  private isVast(type: Type): boolean {
    if (type.kind !== 'struct') return false;
    const fields = type.definition.fields.slice();
    for (const field of fields) {
      if (fields.length > MOST_FIELDS) return true;
      const inner = this.semantics.typeOfVariable(field);
      if (inner.kind === 'struct') for (const part of inner.definition.fields) fields.push(part);
    }
    return false;
  }

  private contentsOf(object: Term): readonly Term[] {
    const { type, operands } = object;
    if (type.kind === 'struct')
      return type.definition.fields.map((field) =>
        this.readField(object, field.name, this.semantics.typeOfVariable(field)),
      );
    const writes = this.writes?.get(object);
    return writes ? operands.concat(writes.slice(-WRITES_SEARCHED).map(valueWritten)) : operands;
  }

  private readEach({ operands, points = [] }: Term, type: Type, span: Span): Term {
    return this.recorder.choose(
      operands.map((option) => this.read(option, type, span)),
      points,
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
    if (type.kind === 'struct' && given.kind !== 'constant' && !this.isVast(type)) {
      for (const field of type.definition.fields) {
        const fieldType = this.semantics.typeOfVariable(field);
        if (fieldType.kind === 'mapping') continue;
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
    this.lastWrites ??= new Map();
    this.lastWrites.set(cell, this.serial);
  }

  private remember(place: Term, value: Term): void {
    const { point, loop, actions } = this.recorder;
    this.writes ??= new Map();
    append(this.writes, place, { value, point, loop, serial: ++this.serial, actions });
  }

  private readStorage(place: Term, cell: Cell, type: Type): Term {
    const writes = this.writes?.get(place);
    const last = writes && this.reaching(writes)[0];
    if (!last) return this.terms.load(place, type);
    let isCurrent = last.point.dominates(this.recorder.point) && this.isThisIteration(last) && !isComposite(type);
    if (last.actions !== this.recorder.actions && !cell.immutable) isCurrent = false;
    // A constant decides branches, so it must not survive a write under another key that may be equal.
    if (last.value.kind === 'constant' && this.lastWrites?.get(cell) !== last.serial) isCurrent = false;
    for (let whole = cell.parent; whole; whole = whole.parent)
      if ((this.lastWrites?.get(whole) ?? 0) > last.serial) isCurrent = false;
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
    return loop !== undefined || here.index - point.index > POINTS_SEARCHED || point.reaches(here);
  }

  private readMemory(place: Term, type: Type): Term {
    const base = place.left;
    if (place.kind === 'index') return this.readElement(place, type);
    const writes = this.writes?.get(place);
    const latest: readonly Written[] = writes ? this.reaching(writes) : NONE;
    const value = latest.length === 0 ? this.initial(place, type) : this.oneOf(latest, place, type);
    const { loop } = this.recorder;
    const mayHaveChanged =
      this.exposed?.has(base) ||
      (loop && place.kind === 'field' && base.born <= loop.lastTerm && !(latest[0] && this.isThisIteration(latest[0])));
    return mayHaveChanged && (value.kind === 'constant' || value.kind === 'choice')
      ? this.terms.mixed([value], type)
      : value;
  }

  private oneOf(latest: readonly Written[], place: Term, type: Type): Term {
    const values = latest.map(valueWritten);
    if (!latest.at(-1)?.point.dominates(this.recorder.point)) values.push(this.initial(place, type));
    return this.recorder.choose(values, []);
  }

  private readElement(place: Term, type: Type): Term {
    const { left: base, right: key } = place;
    const isCopy = base.kind === 'object' && base.name === 'copy';
    if (isCopy && !this.changed?.has(base)) return this.copied(this.terms.index(base.left.left, key, type), type);
    if (base.kind !== 'object') return place;
    // Parts of structs in an array are written through the element, so it has to stay the same term.
    if (isComposite(type) && !this.writes?.has(base) && base.name === 'length') return place;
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
    return givenField(base, base.type.definition, place.name) ?? (isComposite(type) ? place : terms.zero);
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
