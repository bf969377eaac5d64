import type { BinaryOperator } from './tree.ts';

/** The order matters: the tests below the enumeration compare ranges. A keyword is its member's name in lower case. */
export enum Token {
  End,
  Invalid,
  OpenComment,
  OpenString,
  Number,
  String,
  HexString,
  UnicodeString,
  OpenParenthesis,
  CloseParenthesis,
  OpenBracket,
  CloseBracket,
  OpenBrace,
  CloseBrace,
  Semicolon,
  Comma,
  Dot,
  Question,
  Colon,
  ColonAssign,
  Arrow,
  DoubleArrow,
  Not,
  Tilde,
  Increment,
  Decrement,
  Assign,
  /** `+=` and the like. */
  CompoundAssign,
  Or,
  And,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  BitOr,
  BitXor,
  BitAnd,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  Power,
  Identifier,
  Denomination,
  // Keywords only in some places or versions, and names everywhere else.
  Abstract,
  At,
  Calldata,
  Catch,
  Constructor,
  Emit,
  Error,
  Fallback,
  From,
  Global,
  Immutable,
  Layout,
  Override,
  Pure,
  Receive,
  Revert,
  Transient,
  Try,
  Type,
  Unchecked,
  View,
  Virtual,
  // Reserved in every version.
  ElementaryType,
  Anonymous,
  As,
  Assembly,
  Break,
  Constant,
  Continue,
  Delete,
  Do,
  Else,
  External,
  False,
  For,
  Function,
  If,
  Indexed,
  Internal,
  Is,
  Mapping,
  Memory,
  New,
  Payable,
  Private,
  Public,
  Return,
  Returns,
  Storage,
  Throw,
  True,
  Var,
  While,
  // These always start a declaration, which makes them safe places to resume after an error.
  Enum,
  Event,
  Modifier,
  Struct,
  Using,
  Contract,
  Import,
  Interface,
  Library,
  Pragma,
}

export const isWord = (kind: Token): boolean => kind >= Token.Identifier;
export const isName = (kind: Token): boolean => kind >= Token.Identifier && kind < Token.ElementaryType;
export const startsDeclaration = (kind: Token): boolean => kind >= Token.Enum;
export const startsFileMember = (kind: Token): boolean => kind >= Token.Contract;

export const PUNCTUATION: readonly (readonly [Token, string])[] = [
  [Token.OpenParenthesis, '('],
  [Token.CloseParenthesis, ')'],
  [Token.OpenBracket, '['],
  [Token.CloseBracket, ']'],
  [Token.OpenBrace, '{'],
  [Token.CloseBrace, '}'],
  [Token.Semicolon, ';'],
  [Token.Comma, ','],
  [Token.Dot, '.'],
  [Token.Question, '?'],
  [Token.Colon, ':'],
  [Token.ColonAssign, ':='],
  [Token.Arrow, '->'],
  [Token.DoubleArrow, '=>'],
  [Token.Not, '!'],
  [Token.Tilde, '~'],
  [Token.Increment, '++'],
  [Token.Decrement, '--'],
  [Token.Assign, '='],
];

/** Each with its precedence. */
export const BINARY_OPERATORS: readonly (readonly [Token, BinaryOperator, number])[] = [
  [Token.Or, '||', 1],
  [Token.And, '&&', 2],
  [Token.Equal, '==', 3],
  [Token.NotEqual, '!=', 3],
  [Token.Less, '<', 4],
  [Token.LessEqual, '<=', 4],
  [Token.Greater, '>', 4],
  [Token.GreaterEqual, '>=', 4],
  [Token.BitOr, '|', 5],
  [Token.BitXor, '^', 6],
  [Token.BitAnd, '&', 7],
  [Token.ShiftLeft, '<<', 8],
  [Token.ShiftRight, '>>', 8],
  [Token.ShiftRightUnsigned, '>>>', 8],
  [Token.Plus, '+', 9],
  [Token.Minus, '-', 9],
  [Token.Star, '*', 10],
  [Token.Slash, '/', 10],
  [Token.Percent, '%', 10],
  [Token.Power, '**', 11],
];

export const COMPOUND_OPERATORS: readonly BinaryOperator[] = [
  '|',
  '^',
  '&',
  '<<',
  '>>',
  '>>>',
  '+',
  '-',
  '*',
  '/',
  '%',
];

export function spelling(kind: Token): string {
  return PUNCTUATION.find(([token]) => token === kind)?.[1] ?? Token[kind].toLowerCase();
}

/** Every word that is not a plain identifier, but for the thousands of `fixedMxN` types. */
export function keywords(): [Token, string][] {
  const words: [Token, string][] = [];
  for (let kind = Token.Abstract; kind <= Token.Pragma; kind++) {
    if (kind !== Token.ElementaryType) words.push([kind, Token[kind].toLowerCase()]);
  }
  for (const word of 'wei gwei szabo finney ether seconds minutes hours days weeks years'.split(' ')) {
    words.push([Token.Denomination, word]);
  }
  const types = 'address bool string byte bytes int uint fixed ufixed'.split(' ');
  for (let size = 1; size <= 32; size++) types.push(`bytes${size}`, `int${size * 8}`, `uint${size * 8}`);
  for (const word of types) words.push([Token.ElementaryType, word]);
  return words;
}
