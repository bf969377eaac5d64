import type { Literal } from './tree.ts';

const ESCAPE = /(\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|[\s\S]))/;
/** A backslash at the end of a line joins it to the next. `\b`, `\f` and `\v` were dropped in 0.8. */
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f', v: '\v', '\n': '' };

/** The bytes that a string literal of any form stands for, in Solidity or Yul. */
export function bytesOfString({ form, text }: Pick<Literal, 'form' | 'text'>): Uint8Array {
  if (form === 'hexString') return new Uint8Array(Buffer.from(text, 'hex'));
  const parts = text.split(ESCAPE).map((part, index) => (index % 2 ? bytesOfEscape(part.slice(1)) : Buffer.from(part)));
  return new Uint8Array(Buffer.concat(parts));
}

function bytesOfEscape(sequence: string): Uint8Array {
  if (sequence.length === 1) return Buffer.from(ESCAPED[sequence] ?? sequence);
  const code = Number.parseInt(sequence.slice(1), 16);
  if (sequence.startsWith('x')) return Uint8Array.of(code);
  // The compiler encodes a surrogate like any other code point, where `Buffer` would replace it.
  if (code >= 0x800) return Uint8Array.of(0xe0 | (code >> 12), 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f));
  return Buffer.from(String.fromCharCode(code));
}
