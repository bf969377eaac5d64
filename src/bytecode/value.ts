/** Where a word can come from, as bits. One with none is fixed when the code is deployed. */
export enum From {
  Caller = 1 << 0,
  Origin = 1 << 1,
  Argument = 1 << 2,
  /** The first word of the call data. */
  Selector = 1 << 3,
  Payment = 1 << 4,
  Time = 1 << 5,
  BlockNumber = 1 << 6,
  /** `BLOCKHASH`, `PREVRANDAO`, `COINBASE` and `GASLIMIT`. */
  Entropy = 1 << 7,
  Storage = 1 << 8,
  /** Storage under a key that holds the caller, an argument or the selector. */
  CallerEntry = 1 << 9,
  ChosenEntry = 1 << 10,
  SelectorEntry = 1 << 11,
  Balance = 1 << 12,
  /** What a call returned. */
  Answer = 1 << 13,
  /** Whether a call succeeded. */
  Success = 1 << 14,
  Gas = 1 << 15,
  /** A hash of data, as against that of a mapping's key. */
  Digest = 1 << 16,
  /** Block data that was made into a random number. */
  Draw = 1 << 17,
  CallDataSize = 1 << 18,
  Other = 1 << 19,
}

export const CHOSEN = From.Caller | From.Origin | From.Argument | From.Selector;
export const BLOCK_DATA = From.Time | From.BlockNumber | From.Entropy;

/** What it means for a word to be other than zero. */
export type Meaning =
  /** It is so on this path. */
  { kind: 'known' } | { kind: 'payment' } | { kind: 'selector'; selector: number } | Guard;

/** Not every caller can pass. */
export interface Guard {
  /** `identity` and `origin` compare an address, `flag` reads an entry, and another contract `vouches`. */
  kind: 'identity' | 'origin' | 'flag' | 'vouches';
  pc: number;
  /** The marks of the storage that decides. */
  trusts: bigint;
}

export const KNOWN: Meaning = { kind: 'known' };

/** A 32-bit hash of two numbers. */
export function mix(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) + second;
  return Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39) >> 1;
}

/** What is known of a word on the stack. It is never changed once it is there. */
export class Value {
  constant: bigint | undefined = undefined;
  /** A constant that may be a return address, and so tells one call of a subroutine from another. */
  isLabel = false;
  /** The constant as a number, once it was jumped to. */
  address: number | undefined = undefined;
  /** The shapes of its operands. */
  left = 0;
  right = 0;
  /** As a hash that addresses storage: the variable and its field, without keys. Zero for any other word. */
  cell = 0;
  meaning: Meaning | undefined = undefined;
  /** Its meaning holds when it is zero. */
  isNegated = false;

  constructor(
    public sources: number,
    /** One bit for each cell of storage and each call's success that it is made of. */
    public marks: bigint,
    /** Equal for equal computations. */
    public shape: number,
  ) {}

  static of(constant: bigint): Value {
    const shape = constant <= 0xffffffffn ? Number(constant) : Number(constant % 0x7fffffedn);
    const value = new Value(0, 0n, mix(1, shape));
    value.constant = constant;
    return value;
  }

  meaningThat(meaning: Meaning | undefined, isNegated: boolean): Value {
    const value = new Value(this.sources, this.marks, this.shape);
    value.left = this.left;
    value.right = this.right;
    value.cell = this.cell;
    value.meaning = meaning;
    value.isNegated = isNegated;
    return value;
  }

  /** Whether it is other than zero, if that is certain. */
  get truth(): boolean | undefined {
    if (this.constant !== undefined) return this.constant !== 0n;
    return this.meaning === KNOWN ? !this.isNegated : undefined;
  }

  isSameAs(other: Value): boolean {
    return (
      this === other ||
      (this.shape === other.shape &&
        this.sources === other.sources &&
        this.constant === other.constant &&
        this.marks === other.marks &&
        this.cell === other.cell &&
        this.isNegated === other.isNegated &&
        isSameMeaning(this.meaning, other.meaning))
    );
  }
}

export const NOTHING = new Value(0, 0n, 0);

export function isGuard(meaning: Meaning | undefined): meaning is Guard {
  return meaning !== undefined && 'trusts' in meaning;
}

function isSameMeaning(first: Meaning | undefined, second: Meaning | undefined): boolean {
  if (isGuard(first) && isGuard(second)) return first.kind === second.kind && first.trusts === second.trusts;
  return first?.kind === second?.kind;
}

export function union(first: bigint, second: bigint): bigint {
  return first === 0n ? second : second === 0n || first === second ? first : first | second;
}

/** Either of two words, where paths meet. It is `old` itself if that already covers both. */
export function join(old: Value, other: Value, shape: number): Value {
  if (old.isSameAs(other)) return old;
  const joined = new Value(old.sources | other.sources, union(old.marks, other.marks), shape);
  if (old.shape === other.shape) joined.shape = old.shape;
  if (old.cell === other.cell) joined.cell = old.cell;
  // `a && guard` is false on one path and the guard on the other.
  for (const [one, another] of [
    [old, other],
    [other, old],
  ] as const) {
    if (!isGuard(one.meaning) || joined.meaning) continue;
    const isAlike = isGuard(another.meaning) && another.isNegated === one.isNegated;
    if (!isAlike && another.truth !== one.isNegated) continue;
    const trusts = isGuard(another.meaning) ? union(one.meaning.trusts, another.meaning.trusts) : one.meaning.trusts;
    joined.meaning = { ...one.meaning, trusts };
    joined.isNegated = one.isNegated;
  }
  return joined.isSameAs(old) ? old : joined;
}
