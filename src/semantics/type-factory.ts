import type { DataLocation, ElementaryTypeName, Mutability } from '../syntax/tree.ts';
import type { FunctionType, Type } from './types.ts';

export const UNKNOWN: Type = { kind: 'unknown' };
export const BOOL: Type = { kind: 'bool' };
export const ADDRESS: Type = { kind: 'address', payable: false };
export const ADDRESS_PAYABLE: Type = { kind: 'address', payable: true };
export const EMPTY_TUPLE: Type = { kind: 'tuple', components: [] };

const inEachLocation = (kind: 'bytes' | 'string'): Record<DataLocation, Type> => ({
  storage: { kind, location: 'storage' },
  memory: { kind, location: 'memory' },
  calldata: { kind, location: 'calldata' },
});
export const BYTES = inEachLocation('bytes');
export const STRING = inEachLocation('string');

const valueTypes = new Map<string, Type>([
  ['bool', BOOL],
  ['address', ADDRESS],
]);
for (let size = 1; size <= 32; size++) {
  valueTypes.set(`uint${size * 8}`, { kind: 'integer', signed: false, bits: size * 8 });
  valueTypes.set(`int${size * 8}`, { kind: 'integer', signed: true, bits: size * 8 });
  valueTypes.set(`bytes${size}`, { kind: 'fixedBytes', size });
}

export function integerType(signed: boolean, bits: number): Type {
  return valueTypes.get(`${signed ? 'int' : 'uint'}${bits}`) ?? UNKNOWN;
}

export function fixedBytesType(size: number): Type {
  return valueTypes.get(`bytes${size}`) ?? UNKNOWN;
}

export const UINT8 = integerType(false, 8);
export const UINT256 = integerType(false, 256);
export const INT256 = integerType(true, 256);
export const BYTES1 = fixedBytesType(1);
export const BYTES4 = fixedBytesType(4);
export const BYTES32 = fixedBytesType(32);
valueTypes.set('uint', UINT256).set('int', INT256).set('byte', BYTES1);

export function elementaryType({ name, payable }: ElementaryTypeName, location: DataLocation): Type {
  if (payable) return ADDRESS_PAYABLE;
  const type = valueTypes.get(name);
  if (type) return type;
  if (name === 'string') return STRING[location];
  if (name === 'bytes') return BYTES[location];
  const fixed = /^(u?)fixed(?:(\d+)x(\d+))?$/.exec(name);
  if (!fixed) return UNKNOWN;
  return { kind: 'fixedPoint', signed: !fixed[1], bits: Number(fixed[2] ?? 128), decimals: Number(fixed[3] ?? 18) };
}

/** The type of something callable that is no function definition. */
export function callableType(parameters: Type[], returns: Type[], mutability: Mutability = 'pure'): FunctionType {
  return { kind: 'function', parameters, returns, external: false, mutability, definition: undefined };
}

/** What a call with these results evaluates to. */
export function resultType(returns: Type[]): Type {
  if (returns.length > 1) return { kind: 'tuple', components: returns };
  return returns[0] ?? EMPTY_TUPLE;
}

/** Undefined for value types. */
export function locationOf(type: Type): DataLocation | undefined {
  switch (type.kind) {
    case 'bytes':
    case 'string':
    case 'array':
    case 'struct':
      return type.location;
    case 'mapping':
      return 'storage';
    default:
      return undefined;
  }
}

export function isStorageReference(type: Type): boolean {
  return locationOf(type) === 'storage';
}

export function withLocation(type: Type, location: DataLocation): Type {
  switch (type.kind) {
    case 'bytes':
      return BYTES[location];
    case 'string':
      return STRING[location];
    case 'struct':
      return type.location === location ? type : { kind: 'struct', definition: type.definition, location };
    case 'array':
      if (type.location === location) return type;
      return { kind: 'array', element: withLocation(type.element, location), length: type.length, location };
    default:
      return type;
  }
}
