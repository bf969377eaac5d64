import { keccak_256 } from '@noble/hashes/sha3.js';
import type { Literal } from '../syntax/tree.ts';
import type { Release } from './model.ts';
import { fraction, PRECISION_BITS, type Rational, wholeNumber } from './rationals.ts';
import { release } from './release.ts';
import { ADDRESS, ADDRESS_PAYABLE, BOOL, UNKNOWN } from './type-factory.ts';
import type { Type } from './types.ts';

const DENOMINATIONS: Partial<Record<string, bigint>> = {
  gwei: 10n ** 9n,
  szabo: 10n ** 12n,
  finney: 10n ** 15n,
  ether: 10n ** 18n,
  minutes: 60n,
  hours: 3600n,
  days: 86_400n,
  weeks: 604_800n,
  years: 31_536_000n,
};
const ADDRESS_DIGITS = 40;
const ESCAPED_CHARACTERS: Partial<Record<string, string>> = {
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\n': '',
};

export function literalType(literal: Literal, version: Release): Type {
  if (literal.form === 'boolean') return BOOL;
  if (literal.form !== 'number') {
    const { form, text } = literal;
    const plain = form !== 'hexString' && !text.includes('\\');
    return { kind: 'stringLiteral', byteLength: plain ? Buffer.byteLength(text) : literalBytes(literal).length };
  }
  const value = literalNumber(literal);
  if (value?.hexDigits !== ADDRESS_DIGITS) return value ?? UNKNOWN;
  // A wrong checksum became an error in 0.5; until then it made the literal a number, such as a mask.
  if (version < release(5)) return hasChecksum(literal.text.slice(2)) ? ADDRESS : value;
  return version < release(8) ? ADDRESS_PAYABLE : ADDRESS;
}

/** The mixed case of EIP-55. */
function hasChecksum(digits: string): boolean {
  const lower = digits.toLowerCase();
  const hash = Buffer.from(keccak_256(Buffer.from(lower))).toString('hex');
  return (
    digits === lower.replace(/[a-f]/g, (letter, at: number) => (hash.charAt(at) >= '8' ? letter.toUpperCase() : letter))
  );
}

/** The exact value of a number or address literal. Undefined if it is malformed or past the compiler's precision. */
export function literalNumber({ text, denomination }: Literal): Rational | undefined {
  if (text.length > PRECISION_BITS) return undefined;
  const scale = (denomination && DENOMINATIONS[denomination]) || 1n;
  if (/^\d+$/.test(text)) return wholeNumber(BigInt(text) * scale);
  if (/^0x[\da-f]+$/i.test(text)) return wholeNumber(BigInt(text) * scale, denomination ? undefined : text.length - 2);
  const parts = /^(\d*)(?:\.(\d*))?(?:e(-?\d+))?$/i.exec(text);
  if (!parts) return undefined;
  const [, whole = '', decimals = '', exponent = '0'] = parts;
  const digits = BigInt(whole + decimals) * scale;
  if (digits === 0n) return wholeNumber(0n);
  const shift = Number(exponent) - decimals.length;
  if (Math.abs(shift) > PRECISION_BITS) return undefined;
  const factor = 10n ** BigInt(Math.abs(shift));
  return shift < 0 ? fraction(digits, factor) : fraction(digits * factor, 1n);
}

/** The bytes of a string literal of Solidity or Yul. */
export function literalBytes({ form, text }: Pick<Literal, 'form' | 'text'>): Uint8Array {
  if (form === 'hexString') return Buffer.from(text.replaceAll('_', ''), 'hex');
  // Splitting on a group puts the escapes at the odd places.
  const pieces = text.split(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/s);
  return Buffer.concat(pieces.map((piece, index) => (index % 2 === 0 ? Buffer.from(piece) : escapeBytes(piece))));
}

function escapeBytes(sequence: string): Uint8Array {
  if (sequence.length === 1) return Buffer.from(ESCAPED_CHARACTERS[sequence] ?? sequence);
  const code = Number.parseInt(sequence.slice(1), 16);
  return sequence.startsWith('x') ? Uint8Array.of(code) : Buffer.from(String.fromCharCode(code));
}
