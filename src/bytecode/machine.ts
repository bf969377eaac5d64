import type { Choose } from './cases.ts';
import { type BasicBlock, type Instruction, immediateOf } from './disassemble.ts';
import type { CallEffect, Effect } from './effects.ts';
import {
  DUP1,
  immediateSize,
  isOperation,
  JUMPDEST,
  opcodeName,
  operandCount,
  POP,
  PUSH0,
  PUSH32,
  SWAP1,
  SWAP16,
} from './opcodes.ts';
import { operate } from './operations.ts';
import { CHOSEN, From, mix, NOTHING, union, Value } from './value.ts';

/**
 * Memory is four words under the stack: the two of scratch space, where slots are hashed; all else that was stored
 * since the last hash, call or log, as one; and the last selector stored.
 */
const [KEY, SLOT, RECENT, SELECTOR] = [0, 1, 2, 3];
export const EMPTY_STATE: readonly Value[] = [NOTHING, NOTHING, NOTHING, NOTHING];
const FREE_POINTER = 0x40n;
const WORD_BYTES = 32;
const LARGEST_TABLE = 256n;
const STACK_LIMIT = 1024;
/** Past this many cells and calls, marks are shared, so that their size stays bounded. */
const MOST_MARKS = 2048;

const READINGS: Partial<Record<string, From>> = {
  CALLER: From.Caller,
  ORIGIN: From.Origin,
  TIMESTAMP: From.Time,
  NUMBER: From.BlockNumber,
  BLOCKHASH: From.Entropy,
  PREVRANDAO: From.Entropy,
  COINBASE: From.Entropy,
  GASLIMIT: From.Entropy,
  BALANCE: From.Balance,
  SELFBALANCE: From.Balance,
  GAS: From.Gas,
  CALLDATASIZE: From.CallDataSize,
  EXTCODESIZE: From.Other,
  EXTCODEHASH: From.Other,
  BLOBHASH: From.Other,
};
const MEMORY_WRITERS = /^MSTORE|COPY$|CALL$|^CALLCODE/;
const ARITHMETIC = new Set(['ADD', 'SUB', 'MUL', 'DIV', 'SDIV', 'MOD', 'SMOD', 'EXP']);
const COMPARISONS = new Set(['LT', 'GT', 'SLT', 'SGT', 'EQ']);
/** `transfer`, `transferFrom`, `approve`, `balanceOf` and `allowance`: their answers say nothing of the caller's standing. */
const TOKEN_SELECTORS = new Set([0xa9059cbb, 0x23b872dd, 0x095ea7b3, 0x70a08231, 0xdd62ed3e]);
const PAYMENT = new Value(From.Payment, 0n, mix(9, 0)).meaningThat({ kind: 'payment' }, false);
const ZERO = Value.of(0n);

/** How a block is left. */
export interface Exit {
  /** Undefined if it reverts. */
  kind: 'halt' | 'fall' | 'jump' | 'branch' | undefined;
  target: Value;
  condition: Value;
  /** It halts by returning a fixed number of bytes. */
  returnsFixedSize: boolean;
  /** It read an entry of a table in the code, and which one is not known. */
  readsTable: boolean;
}

const isSlot = ({ constant, cell }: Value) => constant !== undefined || cell !== 0;

/** How many values an operation leaves to an unknown word, if it cuts that to an index of a table. */
function entryCount(name: string, first: Value, second: Value): number | undefined {
  if ((first.constant === undefined) === (second.constant === undefined)) return undefined;
  const mask = first.constant ?? second.constant ?? 0n;
  const count = name === 'MOD' ? second.constant : name === 'AND' && (mask & (mask + 1n)) === 0n ? mask + 1n : 0n;
  return count && count <= LARGEST_TABLE ? Number(count) : undefined;
}

/** Runs blocks on what is known of the stack and of memory. */
export class Machine {
  private readonly pushed: (Value | undefined)[];
  private readonly marks = new Map<number, bigint>();
  private stack: Value[] = [];
  private effects: Effect[] = [];
  private choose: Choose | undefined;
  /** The first word of memory, while it is known exactly: in the first block, until anything but code is put there. */
  private entry: Buffer | undefined;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly destinations: ReadonlySet<number>,
    /** The fewest bytes in which this code pushes an address. */
    private readonly labelSize: number,
    /** Solidity keeps it at 0x40, where Vyper keeps a variable. */
    private readonly hasFreePointer: boolean,
  ) {
    this.pushed = new Array(bytes.length);
  }

  /** Changes `state`, and adds to `effects`. With `choose`, a word that is cut to a small index takes the chosen value. */
  run({ start, instructions }: BasicBlock, state: Value[], effects: Effect[], choose?: Choose): Exit {
    const exit: Exit = {
      kind: 'fall',
      target: NOTHING,
      condition: NOTHING,
      returnsFixedSize: false,
      readsTable: false,
    };
    this.stack = state;
    this.effects = effects;
    this.choose = choose;
    this.entry = start === 0 && !this.destinations.has(0) ? Buffer.alloc(WORD_BYTES) : undefined;
    for (let at = 0; at < instructions.length && exit.kind; at++) {
      const instruction = instructions[at] as Instruction;
      const { opcode } = instruction;
      const top = state.length - 1;
      if (opcode >= PUSH0 && opcode <= PUSH32) state.push(this.pushed[instruction.pc] ?? this.push(instruction));
      else if (opcode >= DUP1 && opcode <= SWAP16) {
        const other = opcode < SWAP1 ? top - (opcode - DUP1) : top - (opcode - SWAP1) - 1;
        const value = state[other] as Value;
        if (other < EMPTY_STATE.length) exit.kind = undefined;
        else if (opcode < SWAP1) state.push(value);
        else {
          state[other] = state[top] as Value;
          state[top] = value;
        }
      } else if (state.length - operandCount(opcode) < EMPTY_STATE.length) exit.kind = undefined;
      else if (opcode === POP) state.pop();
      else if (opcode !== JUMPDEST) this.step(instruction, exit);
    }
    if (state.length > STACK_LIMIT + EMPTY_STATE.length) exit.kind = undefined;
    return exit;
  }

  private push(instruction: Instruction): Value {
    const size = immediateSize(instruction.opcode);
    const constant = immediateOf(this.bytes, instruction);
    // An artifact has zeros where immutables and the addresses of libraries go.
    const value = constant === 0n && size >= 20 ? new Value(0, 0n, mix(2, instruction.pc)) : Value.of(constant);
    value.isLabel = size >= this.labelSize && size <= 4 && this.destinations.has(Number(constant));
    this.pushed[instruction.pc] = value;
    return value;
  }

  private step({ pc, opcode }: Instruction, exit: Exit): void {
    const { stack, effects } = this;
    const name = opcodeName(opcode);
    const count = operandCount(opcode);
    const first = count > 0 ? (stack.pop() as Value) : NOTHING;
    const second = count > 1 ? (stack.pop() as Value) : first;
    const { entry } = this;
    if (entry && MEMORY_WRITERS.test(name)) this.entry = undefined;
    if (isOperation(opcode)) {
      const entries = this.choose && entryCount(name, first, second);
      if (this.choose && entries) {
        stack.push(Value.of(BigInt(this.choose(entries))));
        return;
      }
      const third = count > 2 ? stack.pop() : undefined;
      const result = operate(name, opcode, pc, first, third ? operate(name, opcode, pc, second, third) : second);
      stack.push(result);
      if (result === first || result === second || result.sources === 0) return;
      if (COMPARISONS.has(name)) effects.push({ kind: 'comparison', pc, name, first, second, result });
      else if (ARITHMETIC.has(name)) effects.push({ kind: 'arithmetic', pc, name, first, second, result });
      return;
    }
    switch (name) {
      case 'JUMP':
      case 'JUMPI':
        exit.kind = name === 'JUMP' ? 'jump' : 'branch';
        exit.target = first;
        exit.condition = second;
        return;
      case 'SELFDESTRUCT':
        effects.push({ kind: 'selfdestruct', pc, value: first });
        exit.kind = 'halt';
        return;
      case 'STOP':
      case 'RETURN':
        exit.kind = 'halt';
        exit.returnsFixedSize = second.constant !== undefined;
        return;
      case 'REVERT':
      case 'INVALID':
        exit.kind = undefined;
        return;
      case 'MSTORE':
      case 'MSTORE8':
        this.store(pc, first, second);
        return;
      case 'MLOAD':
        stack.push(this.load(pc, first));
        return;
      case 'KECCAK256':
        stack.push(this.hash(pc, first, second));
        return;
      case 'SLOAD':
      case 'TLOAD':
        stack.push(this.read(pc, first, name === 'TLOAD'));
        return;
      case 'SSTORE':
      case 'TSTORE':
        effects.push({ kind: 'write', pc, mark: this.cellMark(first, name === 'TSTORE'), slot: first, value: second });
        return;
      case 'CALL':
      case 'CALLCODE':
      case 'DELEGATECALL':
      case 'STATICCALL':
        this.call(pc, name, first, second, stack.splice(2 - count));
        return;
      case 'CALLDATALOAD':
        stack.push(new Value(first.constant === 0n ? From.Selector : From.Argument, 0n, mix(opcode, first.shape)));
        return;
      case 'CALLDATACOPY':
        stack.pop();
        this.remember(new Value(From.Argument, 0n, 0));
        return;
      case 'CODECOPY': {
        const size = stack.pop()?.constant;
        if (second.constant && size)
          effects.push({ kind: 'copy', pc, start: Number(second.constant), size: Number(size) });
        if (!entry || !size || first.constant === undefined || first.constant + size > WORD_BYTES) return;
        const end = Number(second.constant) + Number(size);
        exit.readsTable ||= second.constant === undefined;
        if (!(end <= this.bytes.length)) return;
        entry.set(this.bytes.subarray(end - Number(size), end), Number(first.constant));
        this.entry = entry;
        return;
      }
      case 'CREATE':
      case 'CREATE2':
        stack.splice(2 - count, count, new Value(From.Other, 0n, mix(opcode, pc)));
        effects.push({ kind: 'create', pc, value: first });
        return;
      case 'RETURNDATACOPY':
      case 'EXTCODECOPY':
      case 'MCOPY':
        stack.length -= count - 2;
        return;
      case 'CALLVALUE':
        stack.push(PAYMENT);
        return;
      case 'PC':
        stack.push(Value.of(BigInt(pc)));
        return;
    }
    if (name.startsWith('LOG')) {
      stack.length -= count - 2;
      effects.push({ kind: 'log', pc, value: this.consume() });
    } else stack.push(new Value(READINGS[name] ?? From.Other, 0n, mix(opcode, first.shape)));
  }

  private word(place: number): Value {
    return this.stack[place] as Value;
  }

  private remember({ sources, marks }: Value): void {
    const recent = this.word(RECENT);
    // What was stored after a call is no longer its answer alone.
    if ((sources & ~recent.sources) === 0 && marks === 0n && !recent.meaning) return;
    this.stack[RECENT] = new Value(recent.sources | sources, union(recent.marks, marks), 0);
  }

  private consume(): Value {
    const recent = this.word(RECENT);
    this.stack[RECENT] = NOTHING;
    return recent;
  }

  private store(pc: number, { constant: address }: Value, value: Value): void {
    if (value.sources & From.Success) this.effects.push({ kind: 'keep', pc, value });
    if (address === FREE_POINTER && this.hasFreePointer) return;
    if (address !== undefined && address < FREE_POINTER) this.stack[address === 0n ? KEY : SLOT] = value;
    else if (value.constant && value.constant % (1n << 224n) === 0n) this.stack[SELECTOR] = value;
    else this.remember(value);
  }

  private load(pc: number, address: Value): Value {
    if (address.constant === FREE_POINTER && this.hasFreePointer) return new Value(0, 0n, mix(3, pc));
    if (address.constant === 0n && this.entry) {
      const entry = Value.of(BigInt(`0x${this.entry.toString('hex')}`));
      // It holds an address, so each entry is followed by itself.
      entry.isLabel = true;
      return entry;
    }
    const { sources, marks, meaning } = this.word(address.constant === 0n ? KEY : RECENT);
    const value = new Value(sources, marks, mix(4, address.shape));
    if (meaning?.kind === 'vouches') value.meaning = meaning;
    return value;
  }

  private hash(pc: number, { constant: start }: Value, { constant: size }: Value): Value {
    if (start === undefined || start >= FREE_POINTER) {
      const data = this.consume();
      const digest = new Value(data.sources | From.Digest, data.marks, mix(5, pc));
      this.effects.push({ kind: 'hash', pc, value: digest });
      return digest;
    }
    const [first, second] = [this.word(KEY), size === 32n && start === 0n ? NOTHING : this.word(SLOT)];
    // Vyper puts the slot before the key.
    const isSlotFirst = second === NOTHING || (isSlot(first) && !isSlot(second));
    const [key, slot] = isSlotFirst ? [second, first] : [first, second];
    const value = new Value(key.sources | slot.sources, union(key.marks, slot.marks), mix(key.shape, slot.shape));
    value.cell = mix(slot.cell || slot.shape, 6);
    return value;
  }

  private read(pc: number, slot: Value, isTransient: boolean): Value {
    const mark = this.cellMark(slot, isTransient);
    const keys = slot.sources;
    const isCallers = (keys & (From.Caller | From.Origin)) !== 0;
    const sources =
      From.Storage |
      (isCallers ? From.CallerEntry : 0) |
      (keys & From.Argument ? From.ChosenEntry : 0) |
      (keys & From.Selector ? From.SelectorEntry : 0);
    const value = new Value(sources, mark, mix(7, slot.shape));
    // An entry under the hash of a request is how a timelock or a multisig approves it.
    if (isCallers || keys & From.Digest) value.meaning = { kind: 'flag', pc, trusts: mark };
    this.effects.push({ kind: 'read', pc, mark, slot, value });
    return value;
  }

  /** `rest` holds the other operands, last first. */
  private call(pc: number, name: CallEffect['name'], gas: Value, target: Value, rest: Value[]): void {
    const amount = (rest.length > 4 && rest[4]) || ZERO;
    const { constant: word } = this.word(SELECTOR);
    const selector = word === undefined ? undefined : Number(word >> 224n);
    const data = this.consume();
    const mark = this.markOf(pc + 0.5);
    const ether = amount.constant === 0n ? undefined : amount;
    this.effects.push({ kind: 'call', pc, name, mark, gas, target, ether, data, selector });

    const answer = new Value(From.Answer, 0n, 0);
    const isAboutCaller = (data.sources & From.Caller) !== 0 && (target.sources & CHOSEN) === 0;
    if (isAboutCaller && selector !== undefined && !TOKEN_SELECTORS.has(selector)) {
      answer.meaning = { kind: 'vouches', pc, trusts: target.marks };
    }
    this.stack[RECENT] = answer;
    if (rest[1]?.constant === 0n && rest[0]?.constant !== 0n) this.stack[KEY] = answer;
    this.stack[SELECTOR] = NOTHING;
    this.stack.push(new Value(From.Success, mark, mix(8, pc)));
  }

  private cellMark(slot: Value, isTransient: boolean): bigint {
    return this.markOf(mix(slot.cell || slot.shape, Number(isTransient)));
  }

  /** Cells have whole numbers and calls have halves, so the two never share a bit. */
  private markOf(id: number): bigint {
    const mark = this.marks.get(id) ?? 1n << BigInt(this.marks.size % MOST_MARKS);
    this.marks.set(id, mark);
    return mark;
  }
}
