import type { Cursor } from './cursor.ts';
import { Token } from './tokens.ts';

// Compilers before 0.5 accept `0X`, a bare `0x` and a trailing dot.
const NUMBER = /^(?:0[xX][\da-fA-F]*|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]-?\d+)?)$/;
const HEX_DIGITS = /^[\da-fA-F]*$/;

export function takeNumber(cursor: Cursor): string {
  let text = cursor.tokenText();
  if (text.length > 1) {
    if (text.includes('_')) text = text.replaceAll('_', '');
    if (!NUMBER.test(text)) cursor.fail('a number');
  }
  cursor.advance();
  return text;
}

/** What stands between the quotes of a string token of any form. */
export function takeString(cursor: Cursor): string {
  const { kind } = cursor;
  const opening = kind === Token.String ? '"' : kind === Token.HexString ? 'hex"' : 'unicode"';
  let text = cursor.text.slice(cursor.start() + opening.length, (cursor.ends[cursor.index] ?? 0) - 1);
  if (kind === Token.HexString) {
    text = text.replaceAll('_', '');
    if (text.length % 2 === 1 || !HEX_DIGITS.test(text)) cursor.fail('pairs of hexadecimal digits');
  }
  cursor.advance();
  return text;
}
