import type { Problem } from '../core/result.ts';
import type { SourceSet } from '../project/source-set.ts';
import type {
  Binary,
  Call,
  ContractDefinition,
  Declaration,
  ErrorDefinition,
  EventDefinition,
  Expression,
  FunctionDefinition,
  Identifier,
  MemberAccess,
  NamePath,
  SourceUnit,
  StructDefinition,
  Unary,
  VariableDeclaration,
  YulFunction,
  YulIdentifier,
  YulVariable,
} from '../syntax/tree.ts';
import type { Type } from './types.ts';

/**
 * A name that the language defines, in its current spelling (`now` is `block.timestamp`, `sha3` is `keccak256`,
 * `suicide` is `selfdestruct`, `block.blockhash` is `blockhash`, `msg.gas` stays). Globals go by their own name
 * (`require`, `this`, `msg.sender`, `abi.encode`, `bytes.concat`), members by the kind of their base: `address.call`,
 * `address.balance`, `array.push` and `array.length` (also for bytes), `function.selector`, `type.max`, `valueType.wrap`.
 */
export interface Builtin {
  kind: 'Builtin';
  name: string;
}

export type Reference = Declaration | Builtin | SourceUnit;

export type CallTarget =
  /** Also public library functions. `virtual` and `super` calls still need `Semantics.dispatch`. */
  | { kind: 'internal'; definition: FunctionDefinition; lookup: 'static' | 'virtual' | 'super' }
  /** A function or getter of the contract `receiver`. */
  | { kind: 'external'; definition: FunctionDefinition | VariableDeclaration }
  /** A value of function type, which is `callee`. */
  | { kind: 'pointer'; external: boolean }
  | { kind: 'builtin'; name: string }
  | { kind: 'conversion' }
  | { kind: 'struct'; definition: StructDefinition }
  | { kind: 'event'; definition: EventDefinition }
  | { kind: 'error'; definition: ErrorDefinition }
  /** `new C(...)`; the definition is missing when the import is. */
  | { kind: 'creation'; definition: ContractDefinition | undefined }
  /** `new T[](n)`, `new bytes(n)` and `new string(n)`. */
  | { kind: 'allocation' }
  | { kind: 'unknown' };

export interface CallBinding {
  target: CallTarget;
  /** The callee without parentheses, `{value: ...}` and the old `.value(...)` and `.gas(...)`. */
  callee: Expression;
  /** The `x` of `x.f(...)` for external, unknown and builtin member calls. */
  receiver: Expression | undefined;
  /** In the order of the parameters; a receiver bound by `using for` comes first. */
  arguments: Expression[];
  value: Expression | undefined;
  gas: Expression | undefined;
  salt: Expression | undefined;
}

export interface YulReference {
  target: YulVariable | YulFunction | VariableDeclaration;
  /** From `x.slot`, or the old `x_slot`. */
  suffix: 'slot' | 'offset' | 'length' | 'selector' | 'address' | undefined;
}

/** What the names and expressions of one source unit mean. */
export interface Bindings {
  typeOf(expression: Expression): Type;
  /** Overloads are resolved. Undefined when the name is unknown. */
  referenceOf(name: Identifier | MemberAccess | NamePath): Reference | undefined;
  callOf(call: Call): CallBinding;
  /** The function behind a user-defined operator. */
  operatorOf(expression: Unary | Binary): FunctionDefinition | undefined;
  /** Undefined for opcodes and unknown names. */
  yulReferenceOf(name: YulIdentifier): YulReference | undefined;
}

export interface StorageEntry {
  variable: VariableDeclaration;
  slot: bigint;
  offset: number;
  bytes: bigint;
}

/** A contract together with all that it inherits. */
export interface ContractModel {
  definition: ContractDefinition;
  /** C3 order, the contract itself first, without the bases that are missing. */
  linearization: ContractDefinition[];
  hasMissingBase: boolean;
  /** A contract that is not abstract, by keyword, by an internal constructor or for lack of a body. */
  deployable: boolean;
  /** The final override of every function and modifier, own or inherited, private ones too; no constructors. */
  functions: FunctionDefinition[];
  /** Bases first, constants and immutables included. */
  stateVariables: VariableDeclaration[];
}

/** A compiler release as one comparable number: 0.8.24 is 8024. */
export type Release = number;

/** The compilers that may build a unit, both ends included. */
export interface ReleaseRange {
  lowest: Release;
  highest: Release;
}

/** The meaning of a set of sources. Everything is worked out on first use and then kept. */
export interface Semantics {
  readonly sources: SourceSet;
  /** Grows as more is bound. Names that a missing import or base may explain are not listed again. */
  readonly problems: Problem[];
  /** Binds a function (header and body), a state variable's value, or a contract's base arguments. */
  bind(owner: FunctionDefinition | VariableDeclaration | ContractDefinition): Bindings;
  /** With its data location, defaults applied. For a `var`, bind its function first. */
  typeOfVariable(variable: VariableDeclaration): Type;
  contract(definition: ContractDefinition): ContractModel;
  /** What a name stands for at file level, through imports. A unit is the alias of an import. */
  declarationsNamed(unit: SourceUnit, name: string): readonly (Declaration | SourceUnit)[];
  /**
   * What runs in `contract` for a virtual call or modifier, or, given `after`, for a `super` call written in that base.
   * `definition` itself when nothing overrides it.
   */
  dispatch(
    contract: ContractDefinition,
    definition: FunctionDefinition,
    after?: ContractDefinition,
  ): FunctionDefinition;
  storageLayout(contract: ContractDefinition, space?: 'storage' | 'transient'): StorageEntry[];
  /** Slots count from the start of the struct. */
  structLayout(struct: StructDefinition): StorageEntry[];
  /** The room that a value takes in storage: whole slots for arrays and structs, and one slot if it is unknown. */
  storageBytes(type: Type): bigint;
  /** The canonical ABI signature, such as `transfer(address,uint256)`; undefined if a type in it is unknown. */
  signatureOf(
    definition: FunctionDefinition | VariableDeclaration | EventDefinition | ErrorDefinition,
  ): string | undefined;
  /** What the named compiler, the unit's pragmas and those of the files it is compiled with allow. */
  releasesOf(unit: SourceUnit): ReleaseRange;
}
