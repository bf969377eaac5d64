import type { Span } from '../core/source-file.ts';
import type { BranchForm, CallForm, ExternalCall, Instruction, IrLoop, Overflow, Owner } from '../ir/instructions.ts';
import { firstFrom } from '../semantics/collections.ts';
import type { Type } from '../semantics/types.ts';
import type { Declaration, SourceUnit } from '../syntax/tree.ts';
import type { Cell } from './cell.ts';
import type { Point } from './point.ts';
import type { Term } from './term.ts';

export interface Location {
  unit: SourceUnit;
  span: Span;
}

/** One activation of a function or modifier. */
export interface Frame {
  owner: Owner;
  /** The owner's, or that of a Yul function in it. */
  name: string;
  parent: Frame | undefined;
  /** The call or the modifier's invocation, in the parent's source. */
  site: Span;
  arguments: readonly Term[];
  /** Where the call is made; undefined for the root. */
  point: Point | undefined;
  /** The innermost loop around the call. */
  loop: LoopEvent | undefined;
}

interface Happening extends Location {
  /** Its position in the trace. Within one pass through any loops, earlier events have lower ones. */
  index: number;
  point: Point;
  frame: Frame;
  /** The innermost loop around it, in this function or in a caller. */
  loop: LoopEvent | undefined;
}

/** A read of storage. Immutables are not storage. */
export interface ReadEvent extends Happening {
  kind: 'read';
  place: Term;
  cell: Cell;
  value: Term;
}

/** A write to storage or to an immutable. Assigning a struct gives one for each field; `push` one for the length and one for the element. */
export interface WriteEvent extends Happening {
  kind: 'write';
  form: 'assign' | 'delete' | 'push' | 'pop';
  place: Term;
  cell: Cell;
  value: Term;
}

/** A message to another account, however it is written. */
export interface CallEvent extends Happening {
  kind: 'call';
  form: CallForm;
  style: ExternalCall['style'];
  /** For a creation, the new address. */
  target: Term;
  /** Undefined when no ether can be sent. */
  value: Term | undefined;
  /** Undefined when all gas is passed on, and for `send` and `transfer`. */
  gas: Term | undefined;
  salt: Term | undefined;
  /** The function or created contract, also where the call data was encoded by hand; else empty. */
  name: string;
  declaration: Declaration | undefined;
  arguments: readonly Term[];
  /** The bytes of a raw call; undefined when there are none. */
  data: Term | undefined;
  /** Declared `view` or `pure`, or a static call. */
  isQuery: boolean;
  /** Undefined when failure reverts. */
  success: Term | undefined;
  /** The declared results; for a raw call, the returned bytes. */
  results: Term[];
}

export interface SelfdestructEvent extends Happening {
  kind: 'selfdestruct';
  beneficiary: Term;
}

export interface EmitEvent extends Happening {
  kind: 'emit';
  name: string;
  arguments: readonly Term[];
}

/** A `require`, an `assert` or a branch whose outcome is not fixed. */
export interface ConditionEvent extends Happening {
  kind: 'condition';
  form: BranchForm | 'require' | 'assert';
  term: Term;
  whenTrue: Point | undefined;
  whenFalse: Point | undefined;
  /** What must hold for the call not to revert, when one side always reverts. */
  required: Term | undefined;
}

/** Arithmetic and lossy conversions outside assembly, and hashes, encodings and other builtins anywhere. */
export interface OperationEvent extends Happening {
  kind: 'operation';
  name: string;
  /** In source order. */
  operands: readonly Term[];
  term: Term;
  type: Type;
  overflow: Overflow;
  instruction: Instruction;
}

/** Its `loop` is the loop around it, and its `point` is the header. */
export interface LoopEvent extends Happening {
  kind: 'loop';
  source: IrLoop;
  /** Terms born up to this id are the same in every iteration, unless they read storage that the loop writes. */
  lastTerm: number;
  condition: Term | undefined;
  /** What decides the number of iterations, where a counter runs toward or down from it. */
  bound: Term | undefined;
}

/** A call or modifier whose code is not there. */
export interface UnknownEvent extends Happening {
  kind: 'unknown';
  form: 'call' | 'modifier';
  name: string;
  arguments: readonly Term[];
  result: Term;
}

export type Event =
  | ReadEvent
  | WriteEvent
  | CallEvent
  | SelfdestructEvent
  | EmitEvent
  | ConditionEvent
  | OperationEvent
  | LoopEvent
  | UnknownEvent;

/** Whether it runs in `loop`, at any depth of loops and calls. */
function isInLoop(event: Event, loop: LoopEvent): boolean {
  for (let around = event.loop; around; around = around.loop) if (around === loop) return true;
  return false;
}

const indexOf = ({ index }: Event) => index;

/** Those of one of a trace's lists that run in `loop`. They are one stretch of it. */
export function eventsIn<Kind extends Event>(events: readonly Kind[], loop: LoopEvent): Kind[] {
  const from = firstFrom(events, indexOf, loop.index + 1);
  let to = from;
  while (to < events.length && isInLoop(events[to] as Kind, loop)) to++;
  return events.slice(from, to);
}

/** Whether the callee can run code that changes state: not a query, and with more than the 2,300 gas stipend. */
export function canChangeState(call: CallEvent): boolean {
  if (call.form === 'staticcall' || call.form === 'send' || call.form === 'transfer') return false;
  return !(call.gas?.kind === 'constant' && call.gas.value <= 2300n);
}
