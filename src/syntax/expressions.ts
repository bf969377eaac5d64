import type { Span } from '../core/source-file.ts';
import type { Mutability, NamePath, VariableDeclaration, Visibility } from './declarations.ts';

export interface ElementaryTypeName extends Span {
  kind: 'ElementaryTypeName';
  /** As written: `uint`, `byte`, `address`. */
  name: string;
  payable: boolean;
}

export interface ArrayTypeName extends Span {
  kind: 'ArrayTypeName';
  element: TypeName;
  length: Expression | undefined;
}

export interface MappingTypeName extends Span {
  kind: 'MappingTypeName';
  key: TypeName;
  value: TypeName;
}

export interface FunctionTypeName extends Span {
  kind: 'FunctionTypeName';
  parameters: VariableDeclaration[];
  returns: VariableDeclaration[];
  visibility: Visibility;
  mutability: Mutability;
}

export type TypeName = ElementaryTypeName | NamePath | ArrayTypeName | MappingTypeName | FunctionTypeName;

interface Numbered extends Span {
  /** Unique in its source unit. */
  id: number;
}

/** Also `this`, `super`, and `type` in `type(T)`. */
export interface Identifier extends Numbered {
  kind: 'Identifier';
  name: string;
}

export interface Literal extends Numbered {
  kind: 'Literal';
  form: 'number' | 'boolean' | 'string' | 'hexString' | 'unicodeString';
  /** Numbers as written, without underscores; the digits of a hex string; other strings joined, with escapes as written. */
  text: string;
  /** `ether`, `days` and the like. */
  denomination: string | undefined;
}

/** An elementary type used as a value, as in `uint8(x)`. `payable(x)` has the type name `address payable`. */
export interface TypeExpression extends Numbered {
  kind: 'TypeExpression';
  typeName: ElementaryTypeName;
}

export interface MemberAccess extends Numbered {
  kind: 'MemberAccess';
  base: Expression;
  name: string;
}

export interface IndexAccess extends Numbered {
  kind: 'IndexAccess';
  base: Expression;
  /** Undefined in a type, as in `abi.decode(data, (uint[]))`. */
  index: Expression | undefined;
}

export interface Slice extends Numbered {
  kind: 'Slice';
  base: Expression;
  from: Expression | undefined;
  to: Expression | undefined;
}

export interface Call extends Numbered {
  kind: 'Call';
  callee: Expression;
  arguments: Expression[];
  /** For `f({a: 1})`, one name for each argument. */
  names: string[] | undefined;
}

export interface CallOptions extends Numbered {
  kind: 'CallOptions';
  callee: Expression;
  names: string[];
  values: Expression[];
}

export interface New extends Numbered {
  kind: 'New';
  typeName: TypeName;
}

export interface Unary extends Numbered {
  kind: 'Unary';
  operator: '!' | '~' | '-' | '+' | '++' | '--' | 'delete';
  prefix: boolean;
  operand: Expression;
}

export type BinaryOperator =
  | '+'
  | '-'
  | '*'
  | '/'
  | '%'
  | '**'
  | '<<'
  | '>>'
  | '>>>'
  | '&'
  | '|'
  | '^'
  | '<'
  | '<='
  | '>'
  | '>='
  | '=='
  | '!='
  | '&&'
  | '||';

/** A flat chain nests to the left without limit, so walk `left` in a loop. */
export interface Binary extends Numbered {
  kind: 'Binary';
  operator: BinaryOperator;
  left: Expression;
  right: Expression;
}

export interface Assignment extends Numbered {
  kind: 'Assignment';
  /** `+` for `+=`; undefined for `=`. */
  operator: BinaryOperator | undefined;
  target: Expression;
  value: Expression;
}

export interface Conditional extends Numbered {
  kind: 'Conditional';
  condition: Expression;
  whenTrue: Expression;
  whenFalse: Expression;
}

/** Also plain parentheses, with one component. */
export interface Tuple extends Numbered {
  kind: 'Tuple';
  components: (Expression | undefined)[];
}

export interface ArrayLiteral extends Numbered {
  kind: 'ArrayLiteral';
  elements: Expression[];
}

export type Expression =
  | Identifier
  | Literal
  | TypeExpression
  | MemberAccess
  | IndexAccess
  | Slice
  | Call
  | CallOptions
  | New
  | Unary
  | Binary
  | Assignment
  | Conditional
  | Tuple
  | ArrayLiteral;
