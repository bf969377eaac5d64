import { BINARY_OPERATORS, COMPOUND_OPERATORS, PUNCTUATION, Token } from './tokens.ts';
import { wordAt } from './words.ts';

/** Parallel arrays that end with `Token.End` at `count`. They are valid until the next call of `tokenize`. */
export interface Tokens {
  kinds: Uint8Array;
  starts: Int32Array;
  ends: Int32Array;
  /** Empty for a token that is no word. */
  words: string[];
  count: number;
  /** How many more `}` there are than `{`. */
  surplusBraces: number;
}

enum Character {
  Tab = 9,
  LineFeed = 10,
  CarriageReturn = 13,
  Space = 32,
  DoubleQuote = 34,
  SingleQuote = 39,
  Star = 42,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Nine = 57,
  CapitalE = 69,
  Backslash = 92,
  Underscore = 95,
  E = 101,
  AsciiEnd = 128,
}

enum Size {
  /** Room to look past the end without a bounds check. */
  Padding = 8,
  /** Files up to this long share one set of buffers. */
  Shared = 1 << 20,
}

/** Covers all of UTF-16, so that a look-up needs no range test. */
const IN_WORD = new Uint8Array(1 << 16);
for (const letter of 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$') {
  IN_WORD[letter.charCodeAt(0)] = 1;
}

/** Every prefix of an operator is an operator, so a token's kind serves as the state: [kind][character] → kind. */
const LONGER_OPERATOR = new Uint8Array(Token.Identifier * Character.AsciiEnd);
const OPERATORS = [
  ...PUNCTUATION,
  ...BINARY_OPERATORS,
  ...COMPOUND_OPERATORS.map((operator) => [Token.CompoundAssign, `${operator}=`] as const),
];
for (const [kind, text] of OPERATORS.sort((a, b) => a[1].length - b[1].length)) {
  let slot = text.charCodeAt(0);
  for (let at = 1; at < text.length; at++)
    slot = (LONGER_OPERATOR[slot] ?? 0) * Character.AsciiEnd + text.charCodeAt(at);
  LONGER_OPERATOR[slot] = kind;
}

function allocate(length: number) {
  const size = length + Size.Padding;
  const codes = new Uint16Array(size);
  const bytes = Buffer.from(codes.buffer);
  const words: string[] = [];
  const integers = () => new Int32Array(size);
  return { codes, bytes, kinds: new Uint8Array(size), starts: integers(), ends: integers(), words };
}

// Pages that are never touched cost no memory.
const SHARED = allocate(Size.Shared);

export function tokenize(text: string): Tokens {
  const length = text.length;
  const { codes, bytes, kinds, starts, ends, words } = length <= Size.Shared ? SHARED : allocate(length);
  // A typed copy reads faster than a string, whose representation varies from file to file.
  bytes.write(text, 'utf16le');
  codes.fill(0, length, length + Size.Padding);
  const tokens: Tokens = { kinds, starts, ends, words, count: 0, surplusBraces: 0 };
  const count = scan(text, codes, tokens);
  tokens.count = count;
  kinds.fill(Token.End, count, count + Size.Padding);
  starts[count] = length;
  ends[count] = length;
  return tokens;
}

function scan(text: string, codes: Uint16Array, tokens: Tokens): number {
  const { kinds, starts, ends, words } = tokens;
  const inWord = IN_WORD;
  const longerOperator = LONGER_OPERATOR;
  const length = text.length;
  let commentsClose = true;
  let count = 0;
  let at = 0;
  while (at < length) {
    let code = codes[at] ?? 0;
    while (code === Character.Space || code === Character.LineFeed) code = codes[++at] ?? 0;
    const start = at++;
    let kind: Token;
    let spelling = '';
    if (inWord[code] === 1) {
      if (code <= Character.Nine && code >= Character.Zero) {
        kind = Token.Number;
        at = numberEnd(codes, start);
      } else {
        let hash = code;
        for (code = codes[at] ?? 0; inWord[code] === 1; code = codes[++at] ?? 0) hash = ((hash << 5) - hash + code) | 0;
        const word = wordAt(text, codes, start, at, hash);
        kind = word.kind;
        spelling = word.spelling;
        if (code === Character.DoubleQuote || code === Character.SingleQuote) {
          if (spelling === 'hex' || spelling === 'unicode') {
            const end = stringEnd(codes, at, length);
            kind = end < 0 ? Token.OpenString : spelling === 'hex' ? Token.HexString : Token.UnicodeString;
            at = Math.abs(end);
          }
        }
      }
    } else if (code === Character.Slash && codes[at] === Character.Slash) {
      at = lineEnd(text, at);
      continue;
    } else if (code === Character.Slash && codes[at] === Character.Star) {
      const close: number = commentsClose ? text.indexOf('*/', at + 1) : -1;
      if (close >= 0) {
        at = close + 2;
        continue;
      }
      commentsClose = false;
      kind = Token.OpenComment;
      at = openCommentEnd(text, at);
    } else if (code === Character.DoubleQuote || code === Character.SingleQuote) {
      const end = stringEnd(codes, start, length);
      kind = end < 0 ? Token.OpenString : Token.String;
      at = Math.abs(end);
    } else if (code === Character.Dot && isDigit(codes[at] ?? 0)) {
      kind = Token.Number;
      at = numberEnd(codes, start);
    } else {
      kind = code < Character.AsciiEnd ? (longerOperator[code] ?? 0) : 0;
      if (kind === Token.End) {
        if (start >= length || (code >= Character.Tab && code <= Character.CarriageReturn)) continue;
        kind = Token.Invalid;
        while ((codes[at] ?? 0) >= Character.AsciiEnd) at++;
      } else if (kind === Token.OpenBrace) tokens.surplusBraces--;
      else if (kind === Token.CloseBrace) tokens.surplusBraces++;
      else {
        for (code = codes[at] ?? 0; code < Character.AsciiEnd; code = codes[++at] ?? 0) {
          const longer: Token = longerOperator[kind * Character.AsciiEnd + code] ?? 0;
          if (longer === Token.End) break;
          kind = longer;
        }
      }
    }
    kinds[count] = kind;
    words[count] = spelling;
    starts[count] = start;
    ends[count++] = at;
  }
  return count;
}

function isDigit(code: number): boolean {
  return code >= Character.Zero && code <= Character.Nine;
}

function digitsEnd(codes: Uint16Array, from: number): number {
  let at = from;
  while (isDigit(codes[at] ?? 0) || codes[at] === Character.Underscore) at++;
  return at;
}

/** Letters that follow directly are taken in, for the parser to reject. */
function numberEnd(codes: Uint16Array, start: number): number {
  let at = digitsEnd(codes, start);
  if (codes[at] === Character.Dot) {
    // `1.` is a number in 0.4, while `1.add(2)` is a member access.
    const next = codes[at + 1] ?? 0;
    if (isDigit(next) || IN_WORD[next] === 0) at = digitsEnd(codes, at + 1);
  }
  const exponent = codes[at] === Character.E || codes[at] === Character.CapitalE;
  if (exponent && codes[at + 1] === Character.Minus && isDigit(codes[at + 2] ?? 0)) at += 2;
  while (IN_WORD[codes[at] ?? 0] === 1) at++;
  return at;
}

/** Negated if the line ends first. */
function stringEnd(codes: Uint16Array, open: number, length: number): number {
  const quote = codes[open];
  for (let at = open + 1; at < length; at++) {
    const code = codes[at];
    if (code === quote) return at + 1;
    if (code === Character.LineFeed) return -at;
    if (code === Character.Backslash) at++;
  }
  return -length;
}

function lineEnd(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

/** A comment that is never closed is taken to cover its line and the starred lines below, so the rest is still read. */
function openCommentEnd(text: string, from: number): number {
  const starred = /\n[ \t]*\*/y;
  let end = lineEnd(text, from);
  for (starred.lastIndex = end; starred.test(text); starred.lastIndex = end) end = lineEnd(text, end + 1);
  return end;
}
