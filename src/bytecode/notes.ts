import type { BytecodeAnalysis } from './analysis.ts';
import {
  type CallEffect,
  type Effect,
  hasOnlyStipend,
  isDelegation,
  isPrecompile,
  type OperationEffect,
  type StorageEffect,
} from './effects.ts';
import type { Node } from './flow.ts';
import { type BytecodeFunction, isChosenTarget, type Occurrence } from './functions.ts';
import { BLOCK_DATA, CHOSEN, From, isGuard, type Value } from './value.ts';

/**
 * Opcodes, by what their operands are and where their results go, in the order in which a function tends to run them.
 * Stack shuffles, jumps and memory traffic have no note: they tell the compiler, and junk can add any number of them.
 */
export const STEP_NOTES = [
  ...['SLOAD', 'KECCAK256', 'KECCAK256 of block data'],
  ...['ADD', 'SUB', 'MUL', 'DIV', 'MOD', 'MOD of block data'],
  ...['JUMPI on the caller', 'JUMPI on ORIGIN', 'ORIGIN as authority', 'JUMPI on TIMESTAMP', 'JUMPI on NUMBER'],
  ...['JUMPI on BLOCKHASH', 'JUMPI on BALANCE', 'JUMPI on CALLVALUE', 'JUMPI on storage', 'JUMPI on an answer'],
  ...['loop', 'loop bounded by storage'],
  ...['STATICCALL', 'CALL', 'CALL with the stipend', 'CALL with ether', 'CALL with ether and gas'],
  ...['CALL to a chosen account', 'CALL to a stored account', 'CALL of a stored amount', 'CALL of the balance'],
  ...[
    'CALL in a loop',
    'unchecked CALL',
    'CALL with ether that must succeed',
    'CALL with ether that may fail',
    'DELEGATECALL',
    'CREATE',
  ],
  ...['SSTORE', 'SSTORE to a fixed slot', 'SSTORE of an argument', 'SSTORE to a chosen key', 'SSTORE of a grant'],
  ...['SSTORE of block data', 'SSTORE in a loop', 'LOG', 'SELFDESTRUCT'],
] as const;
/** These tell the compiler's version too, so the sequence, which all classes share, leaves them out. */
export const WRAPPING_NOTES = [
  'untested ADD',
  'untested SUB',
  'untested MUL',
  'untested SUB of an argument from an entry',
] as const;
export const NOTES = [...STEP_NOTES, ...WRAPPING_NOTES] as const;
export type Note = (typeof NOTES)[number];

const PLAIN_NOTES: Partial<Record<Effect['kind'], Note>> = {
  read: 'SLOAD',
  write: 'SSTORE',
  log: 'LOG',
  create: 'CREATE',
  selfdestruct: 'SELFDESTRUCT',
};
const BRANCH_NOTES: [number, Note][] = [
  [From.Origin, 'JUMPI on ORIGIN'],
  [From.Time, 'JUMPI on TIMESTAMP'],
  [From.BlockNumber, 'JUMPI on NUMBER'],
  [From.Entropy, 'JUMPI on BLOCKHASH'],
  [From.Balance, 'JUMPI on BALANCE'],
  [From.Storage, 'JUMPI on storage'],
  [From.Answer, 'JUMPI on an answer'],
];
const ARITHMETIC_NOTES: Partial<Record<string, Note>> = { DIV: 'DIV', SDIV: 'DIV', MOD: 'MOD', SMOD: 'MOD' };

/** Describes the effects of one function. */
export class Noter {
  /** The shapes of what it compares, and of what it stores or pays, each with its operands. */
  private readonly compared = new Set<number>();
  private readonly kept = new Set<number>();
  /** The marks of the calls whose failure reverts. */
  private required = 0n;
  private readonly draw: Effect | undefined;

  constructor(
    private readonly code: BytecodeFunction,
    private readonly contract: BytecodeAnalysis,
  ) {
    this.draw = code.draw?.effect;
    const add = (shapes: Set<number>, { shape, left, right }: Value) => shapes.add(shape).add(left).add(right);
    for (const { effect, node } of code.effects) {
      if (effect.kind === 'comparison') add(add(this.compared, effect.first), effect.second);
      else if (effect.kind === 'write') add(this.kept, effect.value);
      else if (effect.kind === 'call' && effect.ether) add(this.kept, effect.ether);
      else if (effect.kind === 'branch' && effect.value.sources & From.Success && this.isCheck(node)) {
        this.required |= effect.value.marks;
      }
    }
  }

  describe({ effect, node }: Occurrence, note: (note: Note) => void): void {
    const plain = PLAIN_NOTES[effect.kind];
    if (plain) note(plain);
    if (effect === this.draw) note('MOD of block data');
    if (effect.kind === 'hash') note(effect.value.sources & BLOCK_DATA ? 'KECCAK256 of block data' : 'KECCAK256');
    else if (effect.kind === 'arithmetic') this.describeArithmetic(effect, note);
    else if (effect.kind === 'call') this.describeCall(effect, node, note);
    else if (effect.kind === 'branch') this.describeBranch(effect.value, node, note);
    else if (effect.kind === 'write') this.describeWrite(effect, node, note);
  }

  private describeWrite({ slot, value }: StorageEffect, node: Node, note: (note: Note) => void): void {
    if (slot.sources === 0) note('SSTORE to a fixed slot');
    if (slot.sources === 0 && value.sources & CHOSEN) note('SSTORE of an argument');
    if (slot.sources === From.Argument) note('SSTORE to a chosen key');
    if (slot.sources === (From.Caller | From.Argument) && value.sources === From.Argument) note('SSTORE of a grant');
    if (value.sources & BLOCK_DATA) note('SSTORE of block data');
    if (this.code.inLoop.has(node)) note('SSTORE in a loop');
  }

  /** One side of its branch always reverts. */
  private isCheck({ successors }: Node): boolean {
    return successors.filter((next) => this.contract.canSucceed(next)).length < 2;
  }

  private describeBranch({ sources, meaning }: Value, node: Node, note: (note: Note) => void): void {
    if (isGuard(meaning)) note(meaning.kind === 'origin' ? 'ORIGIN as authority' : 'JUMPI on the caller');
    if (sources & From.Payment && meaning?.kind !== 'payment') note('JUMPI on CALLVALUE');
    for (const [source, name] of BRANCH_NOTES) if (sources & source) note(name);
    const leaves = this.code.inLoop.has(node) && node.successors.some((next) => !this.code.inLoop.has(next));
    if (leaves && sources && !this.isCheck(node)) note(sources & From.Storage ? 'loop bounded by storage' : 'loop');
  }

  /** Most arithmetic is on offsets in memory and call data. Only that whose result is kept is the program's own. */
  private describeArithmetic({ name, first, second, result }: OperationEffect, note: (note: Note) => void): void {
    if (!this.kept.has(result.shape) || isPacking(name, first) || isPacking(name, second)) return;
    if (name !== 'ADD' && name !== 'SUB' && name !== 'MUL') {
      note(ARITHMETIC_NOTES[name] ?? 'MUL');
      return;
    }
    note(name);
    const { compared } = this;
    const isTested = compared.has(result.shape) || (compared.has(first.shape) && compared.has(second.shape));
    if (!isTested && first.constant !== 1n && second.constant !== 1n) note(`untested ${name}`);
    const isDebit = first.sources & (From.CallerEntry | From.ChosenEntry) && second.sources & From.Argument;
    if (name === 'SUB' && isDebit && !isTested) note('untested SUB of an argument from an entry');
  }

  private describeCall(call: CallEffect, node: Node, note: (note: Note) => void): void {
    if (isPrecompile(call)) return;
    const { name, target, ether } = call;
    if (name === 'STATICCALL') {
      note(name);
      return;
    }
    const isLimited = hasOnlyStipend(call);
    note(isDelegation(call) ? 'DELEGATECALL' : isLimited ? 'CALL with the stipend' : 'CALL');
    if (isChosenTarget(call)) note('CALL to a chosen account');
    if (target.sources & From.Storage) note('CALL to a stored account');
    if (this.code.inLoop.has(node)) note('CALL in a loop');
    const isDropped = this.code.dropsSuccessOf(call);
    if (isDropped) note('unchecked CALL');
    if (!ether) return;
    note('CALL with ether');
    if (!isLimited) note('CALL with ether and gas');
    if (ether.sources & From.Storage) note('CALL of a stored amount');
    if (ether.sources & From.Balance) note('CALL of the balance');
    if (!isDropped)
      note(this.required & call.mark ? 'CALL with ether that must succeed' : 'CALL with ether that may fail');
  }
}

/** Old compilers shift a field into its slot by multiplying with a power of 256. */
function isPacking(name: string, { constant }: Value): boolean {
  return name === 'MUL' && constant !== undefined && (constant & (constant - 1n)) === 0n;
}
