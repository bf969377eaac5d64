import type { Keeper } from '../core/once.ts';
import type { Span } from '../core/source-file.ts';
import type { Reference } from '../semantics/model.ts';
import type { Type } from '../semantics/types.ts';
import type {
  ContractDefinition,
  Declaration,
  FunctionDefinition,
  Invocation,
  SourceUnit,
  VariableDeclaration,
} from '../syntax/tree.ts';

/** Solidity, modifiers and Yul all lower to these. The comments list the operands. */
export type Opcode =
  /** The argument at `position`. */
  | 'parameter'
  | 'constant'
  /** A string literal, in `name`. */
  | 'text'
  /** The value of the `constant` variable `declaration`. */
  | 'named-constant'
  /** What the variable `declaration` holds before anything is assigned. */
  | 'default'
  /** `msg.sender`, `block.timestamp`, `this` and the like, in `name`. */
  | 'environment'
  /** The function `declaration` as a value; an external one has [receiver]. */
  | 'function'
  /** The operator or builtin `name` over its operands. */
  | 'operation'
  /** One operand for each of the block's incoming edges; in a loop header, [initial, next]. */
  | 'phi'
  | 'tuple'
  /** [tuple or call], at `position`. */
  | 'extract'
  /** A new struct or array in memory: its fields or elements, or with the name `length`, [length]. */
  | 'allocate'
  /** Places: the state variable `declaration`; [slot number]; [base] with the field `name`; [base, key]; [array]. */
  | 'variable'
  | 'slot'
  | 'field'
  | 'index'
  | 'length'
  /** The place of the state variable `name`, which a missing base or library declares. */
  | 'missing-variable'
  /** [place] */
  | 'load'
  /** [place, value]. `name` is `assign`, `delete`, `push` or `pop`. */
  | 'store'
  /** Raw memory: [address]; [address, value] or [address, value, size]; the bytes at [address, size]. */
  | 'memory-load'
  | 'memory-store'
  | 'memory-range'
  /** [condition]: reverts unless it holds. `name` is `require` or `assert`. */
  | 'check'
  /** An internal call: its arguments, after the pointer if there is one. See `callee`. */
  | 'invoke'
  /** The `_` of a modifier. */
  | 'placeholder'
  /** An external call or a creation: its arguments. See `call`. */
  | 'call'
  /** [beneficiary] */
  | 'selfdestruct'
  | 'emit'
  /** A name, or with `invoked` a call, that a missing import hides. */
  | 'unknown';

export type Callee =
  | { lookup: 'static' | 'virtual' | 'super'; definition: FunctionDefinition }
  | { lookup: 'yul'; body: IrFunction }
  | { lookup: 'pointer' };

export type CallForm = 'call' | 'staticcall' | 'delegatecall' | 'callcode' | 'send' | 'transfer' | 'create';

export interface ExternalCall {
  form: CallForm;
  /**
   * `typed` reverts on failure and gives the declared results, as does `unresolved`, whose declaration is missing.
   * `raw` gives success and data. `assembly` gives success, and its operands are [input, output address].
   */
  style: 'typed' | 'unresolved' | 'raw' | 'assembly';
  target: Instruction | undefined;
  value: Instruction | undefined;
  gas: Instruction | undefined;
  salt: Instruction | undefined;
  /** In a `try`, failure does not revert. */
  caught: boolean;
}

/** What an arithmetic operation does on overflow: revert, or wrap for one of three reasons. */
export type Overflow = 'checked' | 'unchecked' | 'legacy' | 'assembly';

/** One shape for every opcode keeps the loops over instructions monomorphic. */
export class Instruction {
  name = '';
  value = 0n;
  position = 0;
  declaration: Declaration | undefined = undefined;
  overflow: Overflow = 'checked';
  /** The type of the operands, for comparisons and casts. */
  operandType: Type | undefined = undefined;
  callee: Callee | undefined = undefined;
  call: ExternalCall | undefined = undefined;
  invoked = false;

  constructor(
    readonly id: number,
    readonly opcode: Opcode,
    readonly operands: Instruction[],
    readonly type: Type,
    readonly span: Span,
  ) {}
}

export type BranchForm = 'if' | 'loop' | 'logic' | 'try';

/** Edges are numbered within their function. */
export type Terminator =
  | { kind: 'jump'; edge: number }
  | { kind: 'branch'; form: BranchForm; condition: Instruction; whenTrue: number; whenFalse: number; span: Span }
  /** The one back edge of a loop. */
  | { kind: 'repeat'; loop: IrLoop }
  | { kind: 'return'; values: Instruction[]; span: Span }
  /** `halt` ends the whole call successfully, as assembly's `return` does. */
  | { kind: 'revert' | 'halt'; span: Span };

export interface IrLoop {
  index: number;
  form: 'for' | 'while' | 'do';
  inAssembly: boolean;
  /** The loop's header in the source. */
  span: Span;
  parent: IrLoop | undefined;
  phis: Instruction[];
}

export interface BasicBlock {
  /** Forward edges only. */
  incoming: number[];
  instructions: Instruction[];
  terminator: Terminator | undefined;
  /** The innermost loop around the block. */
  loop: IrLoop | undefined;
  isHeader: boolean;
}

export type Owner = FunctionDefinition | VariableDeclaration | ContractDefinition;

/** A control-flow graph in SSA form. Every block comes after its predecessors, back edges aside. */
export interface IrFunction extends Keeper {
  owner: Owner;
  unit: SourceUnit;
  /** Differs from the owner's for a Yul function. */
  name: string;
  blocks: BasicBlock[];
  /** Indexed by `Instruction.id`. */
  instructions: Instruction[];
  /** For each edge, whether it leads to a block that can only revert. */
  fatalEdges: boolean[];
}

/** A modifier or a base constructor, with a function from its owner's parameters to its arguments. */
export interface LoweredInvocation {
  invocation: Invocation;
  target: Reference | undefined;
  arguments: IrFunction | undefined;
}

export interface Lowered {
  /** A function's body or a state variable's value. Undefined if there is none, or lowering it failed. */
  body: IrFunction | undefined;
  invocations: LoweredInvocation[];
  /** The body, the invocations' arguments and every Yul function. */
  parts: IrFunction[];
}

export const UNKNOWN_TYPE: Type = { kind: 'unknown' };
export const BOOL_TYPE: Type = { kind: 'bool' };
export const ADDRESS_TYPE: Type = { kind: 'address', payable: false };
export const WORD_TYPE: Type = { kind: 'integer', signed: false, bits: 256 };
export const SIGNED_WORD_TYPE: Type = { kind: 'integer', signed: true, bits: 256 };
