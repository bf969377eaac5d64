import type { Event, Frame, LoopEvent, OperationEvent, ReadEvent } from '../../analysis/events.ts';
import type { Point } from '../../analysis/point.ts';
import type { Program } from '../../analysis/program.ts';
import { Source, type Term } from '../../analysis/term.ts';
import type { Trace } from '../../analysis/trace.ts';
import { once } from '../../core/once.ts';
import type { Span } from '../../core/source-file.ts';
import { contains } from '../../core/source-file.ts';
import type { Instruction, IrFunction } from '../../ir/instructions.ts';
import { isStorageReference, release } from '../../semantics/semantics.ts';
import { walk } from '../../syntax/walk.ts';

const ALWAYS = Number.POSITIVE_INFINITY;
const NEVER = -1;
/** Operations whose value depends on nothing but their operands. */
const FUNCTIONS = /^(\W+|negate|cast|keccak256|sha256|ecrecover|calculated|abi\.encode\w*)$/;
/** Past this, comparing each read with each write would be slow, and the solver would run out of steps anyway. */
const MOST_EVENTS = 3000;

function outermostLoop(loop: LoopEvent | undefined): LoopEvent | undefined {
  return loop?.loop ? outermostLoop(loop.loop) : loop;
}

function isMemoryStore({ opcode, operands: [place] }: Instruction): boolean {
  const whole = opcode === 'store' && place?.opcode !== 'variable' ? place?.operands[0] : undefined;
  return whole !== undefined && whole.type.kind !== 'mapping' && !isStorageReference(whole.type);
}

/** A term does not show where in the word short bytes lie, so it can pass for the number that they came from. */
const makesShortBytes = ({ name, type }: Instruction) =>
  name === 'cast' && type.kind === 'fixedBytes' && type.size < 32;

/** Whether it has assembly, changes memory in place, makes short bytes or moves a reference in a loop. */
function isLooselyTraced({ owner, instructions, blocks }: IrFunction): boolean {
  let hasAssembly = false;
  if (owner.kind === 'FunctionDefinition' && owner.body) {
    walk(owner.body, (node) => {
      hasAssembly ||= node.kind === 'Assembly';
    });
  }
  const movesReference = blocks.some(({ loop }) =>
    loop?.phis.some(({ type }) => 'location' in type || type.kind === 'mapping' || type.kind === 'unknown'),
  );
  return hasAssembly || movesReference || instructions.some(isMemoryStore) || instructions.some(makesShortBytes);
}

function framesAround(frame: Frame | undefined): Frame[] {
  return frame ? [frame, ...framesAround(frame.parent)] : [];
}

/** The frames whose code `frame` may run again, with other arguments and no events to tell of it. */
function reenteredBy(frame: Frame, { instructions }: IrFunction): Frame[] {
  const callers = framesAround(frame);
  return instructions.flatMap(({ opcode, callee }) => {
    if (opcode !== 'invoke') return [];
    if (!callee || callee.lookup === 'pointer') return callers;
    if (!('definition' in callee) || callee.lookup === 'super') return [];
    return callers.filter(({ name }) => name === callee.definition.name);
  });
}

/** Whether it is a modifier that may not run its function exactly once. A trace gives that function's results all the same. */
export function isIrregularModifier({ owner }: IrFunction): boolean {
  if (owner.kind !== 'FunctionDefinition' || owner.form !== 'modifier' || !owner.body) return false;
  let turns = 0;
  walk(owner.body, ({ kind }) => {
    if (kind === 'Placeholder' || kind === 'Return') turns++;
  });
  return turns !== 1 || !owner.body.statements.some(({ kind }) => kind === 'Placeholder');
}

/** Traces take a balance to be the same in each iteration, and a shift by 96 bits and back to clean an address. */
function isFoldedLoosely({ name, loop, operands: [, right] }: OperationEvent): boolean {
  return name === 'balance' ? loop !== undefined : name === '<<' && right?.equals(96n) === true;
}

/** The operations whose sides the two pipelines of solc evaluate in opposite orders. */
function unorderedIn({ owner }: IrFunction): Span[] {
  const spans: Span[] = [];
  walk(owner, (node) => {
    if (node.kind === 'Binary' && node.operator !== '&&' && node.operator !== '||') spans.push(node);
  });
  return spans;
}

function mayBeReordered({ lowering }: Program, first: Event, second: Event): boolean {
  const shared = framesAround(first.frame).find((frame) => framesAround(second.frame).includes(frame));
  const code = shared && lowering.of(shared.owner).body;
  if (!code) return true;
  const sites = [first, second].map(
    ({ frame, span }) => framesAround(frame).find(({ parent }) => parent === shared)?.site ?? span,
  );
  return once(code, unorderedIn).some((span) => sites.every((site) => contains(span, site)));
}

/** Traces take an account's code to stay the same, though a call may create it. */
const readsCode = ({ instructions }: IrFunction) =>
  instructions.some(({ opcode, name }) => opcode === 'operation' && (name === 'code' || name === 'codehash'));

const hasEffects = ({ instructions }: IrFunction) =>
  instructions.some(({ opcode }) => opcode === 'call' || opcode === 'store');

/** How many checks and branches it has, apart from the likes of `while (true)`. */
function countDecisions({ instructions, blocks }: IrFunction): number {
  const conditions = [
    ...instructions.flatMap(({ opcode, operands }) => (opcode === 'check' ? operands.slice(0, 1) : [])),
    ...blocks.flatMap(({ terminator }) => (terminator?.kind === 'branch' ? terminator.condition : [])),
  ];
  return conditions.filter(({ opcode }) => opcode !== 'constant').length;
}

function isInArray(place: Term): boolean {
  if (!place.cell?.parent || place.left === place) return false;
  return (place.kind === 'index' && place.left.type.kind !== 'mapping') || isInArray(place.left);
}

/**
 * How far the terms of a trace can be taken at their word. Traces serve rules, and so guess: two keys differ, storage
 * outlasts a call, memory is not shared. A proof may rest on none of that.
 */
export class Trust {
  /** Nothing is believed of the points from this index on. */
  private horizon = ALWAYS;
  /** The index of the first event at which a term may stand for more than one value. */
  private readonly doubts = new Map<Term, number>();
  private readonly limits = new Map<Term, number>();

  constructor(
    private readonly trace: Trace,
    private readonly program: Program,
  ) {
    if (trace.damaged || trace.isCut || trace.events.length > MOST_EVENTS) {
      this.horizon = 0;
      return;
    }
    for (const frame of trace.frames) {
      const { parts } = program.lowering.of(frame.owner);
      if (parts.some((code) => once(code, isLooselyTraced))) this.stopAt(frame);
      if (trace.calls.length > 0 && parts.some((code) => once(code, readsCode))) this.stopAt(frame);
      for (const caller of parts.flatMap((code) => reenteredBy(frame, code))) this.stopAt(caller);
      if (frame.parent !== trace.root && parts.some((code) => once(code, isIrregularModifier))) this.stopAt(frame);
    }
    for (const event of trace.operations.filter(isFoldedLoosely)) this.stopAt(event);
    for (const frame of trace.calculations)
      if (frame.arguments.some(({ type }) => 'location' in type)) this.stopAt(frame);
    for (const event of trace.unknowns) this.stopAt(event);
    // Before 0.6 a length can be set to anything, and an element can then be any slot.
    for (const event of trace.writes.length > 0 ? [...trace.reads, ...trace.writes] : [])
      if (isInArray(event.place) && !this.isSince(6, event)) this.stopAt(event);
    this.judgeReads();
    this.judgeDecisions();
  }

  /** Whether no guess of the tracer's can have decided a branch. */
  get isWhole(): boolean {
    return this.horizon === ALWAYS && this.doubts.size === 0;
  }

  believes(point: Point): boolean {
    return point.index < this.horizon;
  }

  /** Whether every use of `term` up to the event at `index` means the same value. */
  isSteady(term: Term, index: number): boolean {
    return index < this.limitOf(term);
  }

  /** Whether it reverts on overflow with every compiler that may build it. */
  isChecked(event: OperationEvent): boolean {
    return event.overflow === 'checked' && this.isSince(8, event);
  }

  private isSince(minor: number, { unit }: Event): boolean {
    return this.program.semantics.releasesOf(unit).lowest >= release(minor);
  }

  private disturbs(event: Event, { cell }: ReadEvent): boolean {
    if (event.kind !== 'write')
      return event.kind === 'call' && (event.form !== 'staticcall' || !this.isSince(5, event));
    // Shortening an array clears its elements.
    const written = (event.cell.step === 'length' && event.cell.parent) || event.cell;
    return !written.variable || !cell.variable || written.overlaps(cell);
  }

  private stopAt({ point, loop }: Pick<Frame, 'point' | 'loop'>): void {
    this.horizon = Math.min(this.horizon, (outermostLoop(loop)?.point ?? point)?.index ?? 0);
  }

  /** A decision that the tracer made itself can cut a path off, and with it the call or write that shows the guess. */
  private judgeDecisions(): void {
    const { frames, conditions } = this.trace;
    const codeOf = ({ owner }: Frame) => this.program.lowering.of(owner).parts;
    if (!frames.flatMap(codeOf).some((code) => once(code, hasEffects))) return;
    const open = new Map<Frame, number>();
    for (const { frame } of conditions) open.set(frame, (open.get(frame) ?? 0) + 1);
    for (const frame of frames) {
      const written = codeOf(frame).reduce((sum, code) => sum + once(code, countDecisions), 0);
      if ((open.get(frame) ?? 0) !== written) this.stopAt(frame);
    }
  }

  private judgeReads(): void {
    const { reads, writes, calls } = this.trace;
    const effects = [...writes, ...calls].sort((first, second) => first.index - second.index);
    const epochs = new Map<Term, Event | undefined>();
    const forwarded: ReadEvent[] = [];
    for (const read of reads) {
      const { place, value } = read;
      const disturbances = effects.filter((event) => this.disturbs(event, read));
      const last = disturbances.findLast(({ index }) => index < read.index);
      const next = disturbances.find(({ index }) => index > read.index);
      if (last && mayBeReordered(this.program, last, read)) this.stopAt(last);
      if (next && mayBeReordered(this.program, read, next)) this.stopAt(read);
      const loop = outermostLoop(read.loop);
      if ('location' in place.type) {
        // The parts of a copy are loads that no event tells of.
        for (const event of disturbances) this.stopAt(event);
      } else if (value.kind !== 'load' || value.left !== place) {
        if (last?.kind === 'write' && last.place === place && last.value === value) forwarded.push(read);
        else this.stopAt(read);
      } else if (loop && disturbances.some((event) => outermostLoop(event.loop) === loop))
        this.doubt(value, loop.index);
      else if (!epochs.has(value)) epochs.set(value, last);
      else if (epochs.get(value) !== last) this.doubt(value, read.index);
    }
    for (const read of forwarded) if (!this.isSteady(read.place, read.index)) this.stopAt(read);
  }

  private doubt(term: Term, index: number): void {
    this.doubts.set(term, Math.min(index, this.doubts.get(term) ?? ALWAYS));
  }

  private limitOf(term: Term): number {
    let limit = this.limits.get(term);
    if (limit === undefined) {
      limit = Math.min(this.doubts.get(term) ?? ALWAYS, this.limitByKind(term));
      this.limits.set(term, limit);
    }
    return limit;
  }

  private limitByKind(term: Term): number {
    const { kind, name, operands, cell } = term;
    if (kind === 'unknown' || kind === 'object') return NEVER;
    // A term that equals no other is one value, whatever it was worked out from.
    if (term.born === term.id) return ALWAYS;
    if (kind === 'environment') return term.sources & Source.Varying ? NEVER : ALWAYS;
    if (kind === 'operation' && !FUNCTIONS.test(name)) return NEVER;
    if (cell?.immutable && this.trace.exposure !== 'entry') return NEVER;
    return Math.min(...operands.map((operand) => this.limitOf(operand)));
  }
}
