import { BOOL_TYPE } from '../ir/instructions.ts';
import type { Type } from '../semantics/types.ts';
import type { Declaration } from '../syntax/tree.ts';
import type { Cell } from './cell.ts';
import type { CallEvent, LoopEvent } from './events.ts';
import type { Guard } from './guards.ts';
import type { Point } from './point.ts';

/** Where a value can come from, as bits. A term with none is fixed at compile time. */
export enum Source {
  /** An entry point's parameter, or `msg.data`. */
  Argument = 1 << 0,
  Sender = 1 << 1,
  Origin = 1 << 2,
  Value = 1 << 3,
  Time = 1 << 4,
  BlockNumber = 1 << 5,
  /** `blockhash`, `prevrandao`, `coinbase` and other block data. */
  Entropy = 1 << 6,
  State = 1 << 7,
  /** The answer of an external call. */
  Result = 1 << 8,
  /** An ether balance. */
  Balance = 1 << 9,
  /** The address that `ecrecover` gave. */
  Signer = 1 << 10,
  /** Passed through a hash of something that is not fixed. */
  Hash = 1 << 11,
  /** Hidden by a missing import or an unimplemented function. */
  Unknown = 1 << 12,
  This = 1 << 13,
  Chain = 1 << 14,
  /** A parameter of a constructor, or of a function that no entry point calls. */
  Input = 1 << 15,
  /** Differs between runs for another reason: a loop, gas left, raw memory, a choice between paths. */
  Varying = 1 << 16,
}

/** Who is calling. */
export const CALLER = Source.Sender | Source.Origin;

/** What the caller of an entry point decides. */
export const CALLER_CHOSEN = Source.Argument | Source.Sender | Source.Origin | Source.Value;

/** The comments list the operands. */
export type TermKind =
  | 'constant'
  | 'text'
  | 'parameter'
  | 'environment'
  /** The function `declaration` as a value; an external one has [receiver]. */
  | 'function'
  /**
   * `name` is a Solidity operator, `negate`, `cast`, a builtin (`keccak256`, `abi.encodePacked`, `ecrecover`, `balance`,
   * `code`, `selector`), `memory` for raw memory, `element` for a part of a computed array, `calculated` for the answer of one of the `Calculations`, or `mixed` for anything
   * else computed from the operands. Comparisons are only `<`, `<=`, `==` and `!=`, and `!` is pushed into them.
   */
  | 'operation'
  /** One of the operands, according to which of `points` the run came through. */
  | 'choice'
  /** A local that changes in `loop`: [initial value], with `next` as its value for the next iteration. */
  | 'loop'
  /** With a `cell` these five are places in storage. Without one they are parts of calldata or memory, and values. */
  | 'variable'
  | 'slot'
  | 'field'
  | 'index'
  | 'length'
  /** [place]: what storage holds. */
  | 'load'
  /** [target, ...arguments]: an answer of `call`. `name` is `success`, `data` or the position of a declared result. */
  | 'result'
  /** A struct or array in memory, which may still change. Events hold its `aggregate` in its place. */
  | 'object'
  /** A struct's fields in order, or the values that an array may hold. */
  | 'aggregate'
  | 'tuple'
  | 'unknown';

const CONDITIONS = new Set(['<', '<=', '==', '!=', '&&', '||']);

let visit = 0;

/** A symbolic value. Equal computations give the same object, so `===` compares them. */
export class Term {
  /** The first and second operands, or where there is none, the term itself. */
  readonly left: Term;
  readonly right: Term;
  /** A comparison, or `&&` or `||` over such. */
  readonly isCondition: boolean;
  value = 0n;
  declaration: Declaration | undefined = undefined;
  /** For a place in storage, and for a load from one. */
  cell: Cell | undefined = undefined;
  /** Where the data comes from. A load has `State`, whoever chose the key; a place has the sources of its keys. */
  sources = 0;
  /** The sources, and those of every key and call argument on the way. */
  influences = 0;
  depth = 0;
  /** The id of the newest unrepeatable term in it. It is the same throughout a loop that began later. */
  born = 0;
  call: CallEvent | undefined = undefined;
  loop: LoopEvent | undefined = undefined;
  next: Term | undefined = undefined;
  points: Point[] | undefined = undefined;
  /** Tells apart terms that agree in all else: the width of arithmetic, or the write that a load comes after. */
  variant = 0;
  /** For `Terms`, `Algebra.not` and `guardOf`, which ask too often to keep maps. A `guard` of false is none. */
  firstUser: Term | undefined = undefined;
  collision: Term | undefined = undefined;
  negation: Term | undefined = undefined;
  guard: Guard | false | undefined = undefined;
  private visited = 0;

  constructor(
    readonly id: number,
    readonly kind: TermKind,
    readonly name: string,
    readonly operands: readonly Term[],
    readonly type: Type,
  ) {
    this.left = operands.length > 0 ? (operands[0] as Term) : this;
    this.right = operands.length > 1 ? (operands[1] as Term) : this;
    this.isCondition = type === BOOL_TYPE && kind === 'operation' && CONDITIONS.has(name);
  }

  get isComparison(): boolean {
    return this.isCondition && this.name !== '&&' && this.name !== '||';
  }

  get isPlace(): boolean {
    return this.cell !== undefined && this.kind !== 'load';
  }

  /** Whether it is the operation or the environment value `name`. */
  is(name: string): boolean {
    return this.name === name && (this.kind === 'operation' || this.kind === 'environment');
  }

  equals(value: bigint): boolean {
    return this.kind === 'constant' && this.value === value;
  }

  /**
   * Itself and each term in it, once. `data` leaves out what only selects a value:
   * the keys of loads and the arguments of calls.
   */
  parts(reach: 'data' | 'all' = 'all'): Term[] {
    const found: Term[] = [this];
    if (this.depth === 0) return found;
    const stamp = ++visit;
    this.visited = stamp;
    for (let at = 0; at < found.length; at++) {
      const { kind, name, operands, next } = found[at] as Term;
      let count = operands.length;
      if (reach === 'data')
        count =
          kind === 'load' || kind === 'result'
            ? 0
            : kind === 'index' || (name === 'element' && kind === 'operation')
              ? 1
              : count;
      for (let position = 0; position <= count; position++) {
        const part = position < count ? operands[position] : next;
        if (!part || part.visited === stamp) continue;
        part.visited = stamp;
        found.push(part);
      }
    }
    return found;
  }

  contains(part: Term, reach: 'data' | 'all' = 'all'): boolean {
    return this === part || ((part.sources & ~this.influences) === 0 && this.parts(reach).includes(part));
  }

  /** The values that it may be, with choices opened. */
  alternatives(): Term[] {
    if (this.kind !== 'choice') return [this];
    const choices: Term[] = [this];
    const found: Term[] = [];
    const stamp = ++visit;
    for (let at = 0; at < choices.length; at++) {
      const { operands } = choices[at] as Term;
      for (let position = 0; position < operands.length; position++) {
        const option = operands[position] as Term;
        if (option.visited !== stamp) (option.kind === 'choice' ? choices : found).push(option);
        option.visited = stamp;
      }
    }
    return found;
  }

  /** The mapping keys and array indices of a place or a load, outermost container first. */
  keys(): Term[] {
    let keys: Term[] = [];
    for (let place = this.kind === 'load' ? this.left : this; place.cell?.parent; place = place.left) {
      if (place.kind === 'index') keys = keys.length === 0 ? [place.right] : [place.right, ...keys];
    }
    return keys;
  }

  /** For tests and debugging. Messages quote the source instead. */
  toString(): string {
    switch (this.kind) {
      case 'constant':
        return this.value > 0xffffffn ? `0x${this.value.toString(16)}` : `${this.value}`;
      case 'text':
        return JSON.stringify(this.name);
      case 'load':
        return `${this.left}`;
      case 'field':
      case 'length':
        return `${this.left}.${this.name || 'length'}`;
      case 'index':
        return `${this.left}[${this.right}]`;
      case 'result':
        if (this.operands.length === 0) return `new ${this.call?.name}`;
        return `${this.left}.${this.call?.name || this.call?.form}#${this.name}`;
    }
    if (this.depth > 12) return '…';
    if (this.operands.length === 2 && /^\W+$/.test(this.name)) return `(${this.left} ${this.name} ${this.right})`;
    const label = this.kind === 'loop' ? `loop:${this.name}` : this.name || this.kind;
    return this.operands.length > 0 ? `${label}(${this.operands.join(', ')})` : label;
  }
}
