import type { Mutability, Named } from '../syntax/tree.ts';
import type { Inheritance } from './inheritance.ts';
import type { Release } from './model.ts';
import { bitLength, type Rational } from './rationals.ts';
import { release } from './release.ts';
import { integerType, locationOf, STRING, UNKNOWN } from './type-factory.ts';
import type { FunctionType, Type } from './types.ts';

const MUTABILITY_RANK: Record<Mutability, number> = { pure: 0, view: 1, payable: 2, nonpayable: 2 };

/** A flattened file may repeat a declaration, and its copies stand for one type. */
export function sameDefinition(a: Named, b: Named): boolean {
  return a === b || (a.name === b.name && a.unit === b.unit && a.container?.name === b.container?.name);
}

/** Equality that leaves data locations and `payable` aside. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  switch (a.kind) {
    case 'address':
    case 'bool':
    case 'bytes':
    case 'string':
      return b.kind === a.kind;
    case 'integer':
      return b.kind === a.kind && a.bits === b.bits && a.signed === b.signed;
    case 'fixedPoint':
      return b.kind === a.kind && a.bits === b.bits && a.signed === b.signed && a.decimals === b.decimals;
    case 'fixedBytes':
      return b.kind === a.kind && a.size === b.size;
    case 'array':
      return b.kind === a.kind && a.length === b.length && sameType(a.element, b.element);
    case 'mapping':
      return b.kind === a.kind && sameType(a.key, b.key) && sameType(a.value, b.value);
    case 'struct':
    case 'enum':
    case 'valueType':
    case 'contract':
      return b.kind === a.kind && sameDefinition(a.definition, b.definition);
    case 'function':
      return b.kind === a.kind && a.mutability === b.mutability && sameShape(a, b);
    default:
      return false;
  }
}

/** The type that a literal takes when nothing else gives it one. */
export function mobileType(type: Type): Type {
  if (type.kind === 'stringLiteral') return STRING.memory;
  if (type.kind === 'tuple')
    return { kind: 'tuple', components: type.components.map((each) => each && mobileType(each)) };
  if (type.kind !== 'rational') return type;
  const signed = type.numerator < 0n;
  if (type.denominator !== 1n) return { kind: 'fixedPoint', signed, bits: 128, decimals: 18 };
  const bits = signed ? bitLength(~type.numerator) + 1 : bitLength(type.numerator);
  return integerType(signed, Math.max(8, Math.ceil(bits / 8) * 8));
}

/** The implicit conversions of one compiler release. */
export class Conversions {
  constructor(
    private readonly inheritance: Inheritance,
    private readonly version: Release,
  ) {}

  allows(from: Type, to: Type): boolean {
    if (from === to) return true;
    const lax = this.version < release(5);
    switch (from.kind) {
      case 'rational':
        return literalFits(from, to, lax);
      case 'stringLiteral':
        if (to.kind === 'fixedBytes') return from.byteLength <= to.size;
        return (to.kind === 'string' || to.kind === 'bytes') && to.location === 'memory';
      case 'integer':
        if (to.kind === 'address') return lax && !from.signed && from.bits <= 160;
        if (to.kind !== 'integer') return to.kind === 'fixedPoint';
        if (from.signed === to.signed) return from.bits <= to.bits;
        return to.signed && from.bits < to.bits && this.version < release(8, 1);
      case 'fixedBytes':
        return to.kind === 'fixedBytes' && from.size <= to.size;
      case 'contract':
        if (to.kind === 'address') return lax;
        return to.kind === 'contract' && this.inheritance.derives(from.definition, to.definition);
      case 'function':
        if (to.kind !== 'function' || !sameShape(from, to)) return false;
        if (to.mutability === 'payable') return from.mutability === 'payable';
        return MUTABILITY_RANK[from.mutability] <= MUTABILITY_RANK[to.mutability];
      default: {
        const location = locationOf(to);
        return sameType(from, to) && (location === 'memory' || location === locationOf(from));
      }
    }
  }

  /** The type that both convert to, or unknown. */
  common(a: Type, b: Type): Type {
    if (a.kind === 'address' && b.kind === 'address') return a.payable ? b : a;
    if (a.kind === 'tuple' && b.kind === 'tuple') {
      const components = a.components.map((each, index) => each && this.common(each, b.components[index] ?? UNKNOWN));
      return { kind: 'tuple', components };
    }
    // Nothing is wider than a full word, whatever an unknown operand is.
    if (a.kind === 'unknown') return b.kind === 'integer' && b.bits === 256 ? b : a;
    if (b.kind === 'unknown') return a.kind === 'integer' && a.bits === 256 ? a : b;
    const first = mobileType(a);
    if (this.allows(b, first)) return first;
    const second = mobileType(b);
    return this.allows(a, second) ? second : UNKNOWN;
  }
}

function literalFits({ numerator, denominator, hexDigits }: Rational, to: Type, lax: boolean): boolean {
  if (denominator !== 1n) return to.kind === 'fixedPoint';
  switch (to.kind) {
    case 'integer':
      return (to.signed ? BigInt.asIntN(to.bits, numerator) : BigInt.asUintN(to.bits, numerator)) === numerator;
    case 'fixedBytes':
      if (lax) return BigInt.asUintN(to.size * 8, numerator) === numerator;
      return numerator === 0n || hexDigits === to.size * 2;
    case 'address':
      return lax && BigInt.asUintN(160, numerator) === numerator;
    default:
      return to.kind === 'fixedPoint';
  }
}

function sameShape(a: FunctionType, b: FunctionType): boolean {
  return a.external === b.external && sameTypes(a.parameters, b.parameters) && sameTypes(a.returns, b.returns);
}

function sameTypes(a: Type[], b: Type[]): boolean {
  return a.length === b.length && a.every((type, index) => sameType(type, b[index] ?? UNKNOWN));
}
