import type { Keeper } from '../core/once.ts';
import type { Problem } from '../core/result.ts';
import type { SourceFile, Span } from '../core/source-file.ts';
import type { Expression, TypeName } from './expressions.ts';
import type { Block } from './statements.ts';

export type Visibility = 'public' | 'external' | 'internal' | 'private';
/** The old `constant` on a function is read as `view`. */
export type Mutability = 'pure' | 'view' | 'nonpayable' | 'payable';
export type DataLocation = 'storage' | 'memory' | 'calldata';

export interface SourceUnit extends Keeper {
  kind: 'SourceUnit';
  file: SourceFile;
  pragmas: PragmaDirective[];
  imports: ImportDirective[];
  members: (ContractDefinition | Member)[];
  /** Every node `id` in this unit is below this, so that facts about nodes fit flat arrays. */
  idCount: number;
  problems: Problem[];
}

export interface PragmaDirective extends Span {
  kind: 'PragmaDirective';
  /** `solidity`, `abicoder` or `experimental`. */
  name: string;
  value: string;
}

export interface ImportDirective extends Span {
  kind: 'ImportDirective';
  path: string;
  /** `import "x" as A` and `import * as A from "x"`. */
  alias: string | undefined;
  symbols: ImportedSymbol[] | undefined;
}

export interface ImportedSymbol extends Span {
  name: string;
  alias: string | undefined;
}

/** A dotted name outside an expression, such as a base, a modifier or a type. */
export interface NamePath extends Span {
  kind: 'NamePath';
  id: number;
  names: string[];
}

export interface Named extends Span {
  /** Empty for unnamed parameters, constructors, `fallback` and `receive`. */
  name: string;
  /** Where the name, or the keyword in its place, starts. */
  nameStart: number;
  unit: SourceUnit;
  /** Undefined at file level. */
  container: ContractDefinition | undefined;
}

export interface ContractDefinition extends Named {
  kind: 'ContractDefinition';
  form: 'contract' | 'interface' | 'library';
  /** The keyword alone: before 0.6 a contract is abstract by lacking a body somewhere. */
  abstract: boolean;
  bases: Invocation[];
  layoutBase: Expression | undefined;
  members: Member[];
  /** A syntax error or a limit cost part of it, perhaps a whole member. */
  damaged: boolean;
}

/** A base in an `is` list, or a modifier or base constructor in a function's header. */
export interface Invocation extends Span {
  kind: 'Invocation';
  path: NamePath;
  arguments: Expression[] | undefined;
}

export interface FunctionDefinition extends Named {
  kind: 'FunctionDefinition';
  /** A function named after its contract is a `constructor`, and an unnamed one is the `fallback`. */
  form: 'function' | 'constructor' | 'fallback' | 'receive' | 'modifier';
  parameters: VariableDeclaration[];
  returns: VariableDeclaration[];
  /** With the default applied: public in a contract; internal for modifiers and free functions. */
  visibility: Visibility;
  visibilityStated: boolean;
  mutability: Mutability;
  virtual: boolean;
  overrides: NamePath[] | undefined;
  modifiers: Invocation[];
  body: Block | undefined;
  /** A syntax error or a limit cost part of it, so the absence of a check proves nothing. */
  damaged: boolean;
}

export interface VariableDeclaration extends Named {
  kind: 'VariableDeclaration';
  /** File-level constants are `state`. Parameters of events, errors and catch clauses are `parameter`. */
  role: 'state' | 'local' | 'parameter' | 'return' | 'field';
  /** Undefined for `var`. */
  typeName: TypeName | undefined;
  /** As written. */
  location: DataLocation | undefined;
  visibility: Visibility;
  mutability: 'mutable' | 'constant' | 'immutable' | 'transient';
  indexed: boolean;
  overrides: NamePath[] | undefined;
  /** State variables only: a local's value is on its statement. */
  value: Expression | undefined;
}

export interface StructDefinition extends Named {
  kind: 'StructDefinition';
  fields: VariableDeclaration[];
}

export interface EnumDefinition extends Named {
  kind: 'EnumDefinition';
  values: EnumValue[];
}

export interface EnumValue extends Named {
  kind: 'EnumValue';
  index: number;
}

export interface EventDefinition extends Named {
  kind: 'EventDefinition';
  parameters: VariableDeclaration[];
  anonymous: boolean;
}

export interface ErrorDefinition extends Named {
  kind: 'ErrorDefinition';
  parameters: VariableDeclaration[];
}

export interface ValueTypeDefinition extends Named {
  kind: 'ValueTypeDefinition';
  underlying: TypeName;
}

export interface UsingDirective extends Span {
  kind: 'UsingDirective';
  /** `using L for T`. */
  library: NamePath | undefined;
  /** `using {f, g as +} for T`. */
  functions: { path: NamePath; operator: string | undefined }[];
  /** Undefined for `*`. */
  typeName: TypeName | undefined;
  global: boolean;
}

export type Member =
  | FunctionDefinition
  | VariableDeclaration
  | StructDefinition
  | EnumDefinition
  | EventDefinition
  | ErrorDefinition
  | ValueTypeDefinition
  | UsingDirective;

export type Declaration = ContractDefinition | EnumValue | Exclude<Member, UsingDirective>;
