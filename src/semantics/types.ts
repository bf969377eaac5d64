import type {
  ContractDefinition,
  DataLocation,
  EnumDefinition,
  FunctionDefinition,
  Mutability,
  SourceUnit,
  StructDefinition,
  ValueTypeDefinition,
} from '../syntax/tree.ts';

export type Type =
  /** A missing import or an error hid it. Analyses carry it like any other type. */
  | { kind: 'unknown' }
  | { kind: 'bool' }
  | { kind: 'address'; payable: boolean }
  | { kind: 'integer'; signed: boolean; bits: number }
  | { kind: 'fixedPoint'; signed: boolean; bits: number; decimals: number }
  | { kind: 'fixedBytes'; size: number }
  /** An expression of number literals alone, with its exact value. */
  | { kind: 'rational'; numerator: bigint; denominator: bigint; hexDigits: number | undefined }
  | { kind: 'stringLiteral'; byteLength: number }
  | { kind: 'bytes' | 'string'; location: DataLocation }
  /** `length` is undefined for a dynamic array. */
  | { kind: 'array'; element: Type; length: bigint | undefined; location: DataLocation }
  | { kind: 'mapping'; key: Type; value: Type }
  | { kind: 'struct'; definition: StructDefinition; location: DataLocation }
  | { kind: 'enum'; definition: EnumDefinition }
  | { kind: 'valueType'; definition: ValueTypeDefinition; underlying: Type }
  | { kind: 'contract'; definition: ContractDefinition; isSuper: boolean }
  | FunctionType
  | { kind: 'tuple'; components: (Type | undefined)[] }
  /** A type used as an expression, such as `Token` in `Token(x)` or `Math` in `Math.max`. */
  | { kind: 'type'; of: Type }
  /** The value of `type(T)`. */
  | { kind: 'metaType'; of: Type }
  | { kind: 'module'; unit: SourceUnit }
  | { kind: 'magic'; name: 'msg' | 'block' | 'tx' | 'abi' };

export interface FunctionType {
  kind: 'function';
  parameters: Type[];
  returns: Type[];
  external: boolean;
  mutability: Mutability;
  definition: FunctionDefinition | undefined;
}
