import type { Cursor } from './cursor.ts';
import { parseExpression } from './parse-expressions.ts';
import { parseFunction, parseOverrides } from './parse-functions.ts';
import {
  nameVariable,
  newVariable,
  parseNamePath,
  parseParameters,
  parseType,
  parseVariable,
  visibilityOf,
} from './parse-types.ts';
import { leavesFunction, resume, skipStatement } from './recovery.ts';
import { isName, isWord, Token } from './tokens.ts';
import type { EnumValue, Member, NamePath, UsingDirective, VariableDeclaration } from './tree.ts';

/** What may stand in a contract as well as at file level. */
export function parseMember(cursor: Cursor): Member {
  const next = cursor.peek();
  switch (cursor.kind) {
    case Token.Function:
      if (next === Token.OpenParenthesis && declaresFunctionVariable(cursor)) break;
      return parseFunction(cursor, 'function');
    case Token.Event:
      return parseEvent(cursor);
    case Token.Modifier:
      return parseFunction(cursor, 'modifier');
    case Token.Using:
      return parseUsing(cursor);
    case Token.Struct:
      return parseStruct(cursor);
    case Token.Enum:
      return parseEnum(cursor);
    case Token.Constructor:
      if (next === Token.OpenParenthesis) return parseFunction(cursor, 'constructor');
      break;
    case Token.Fallback:
      if (next === Token.OpenParenthesis) return parseFunction(cursor, 'fallback');
      break;
    case Token.Receive:
      if (next === Token.OpenParenthesis) return parseFunction(cursor, 'receive');
      break;
    case Token.Error:
      if (cursor.peek(2) === Token.OpenParenthesis) return parseError(cursor);
      break;
    case Token.Type:
      if (cursor.peek(2) === Token.Is) return parseValueType(cursor);
      break;
    case Token.ElementaryType:
    case Token.Mapping:
      break;
    default:
      if (!isName(cursor.kind)) cursor.fail('a declaration');
  }
  return parseStateVariable(cursor);
}

/** Tells `function () external f;` from the old fallback, `function () external {...}`. */
function declaresFunctionVariable(cursor: Cursor): boolean {
  for (let at = cursor.index + 1; ; ) {
    const kind = cursor.kindAt(at);
    if (kind === Token.Assign) return true;
    if (kind === Token.Semicolon) {
      const last = cursor.kindAt(at - 1);
      return isName(last) && last !== Token.View && last !== Token.Pure;
    }
    if (kind === Token.OpenBrace || kind === Token.CloseBrace || kind === Token.Function || kind === Token.End)
      return false;
    at = kind === Token.OpenParenthesis ? cursor.afterGroup(at, kind, Token.CloseParenthesis) : at + 1;
  }
}

function parseStateVariable(cursor: Cursor): VariableDeclaration {
  const first = cursor.index;
  const variable = newVariable(cursor, 'state', cursor.start(), parseType(cursor));
  // The last word is the name, even if it is spelled like an attribute.
  while (isWord(cursor.peek()) || cursor.peek() === Token.OpenParenthesis) {
    const { kind } = cursor;
    if (kind === Token.Override) {
      variable.overrides = parseOverrides(cursor);
      continue;
    }
    const visibility = visibilityOf(kind);
    if (visibility) variable.visibility = visibility;
    else if (kind === Token.Constant) variable.mutability = 'constant';
    else if (kind === Token.Immutable) variable.mutability = 'immutable';
    else if (kind === Token.Transient) variable.mutability = 'transient';
    else break;
    cursor.advance();
  }
  nameVariable(cursor, variable);
  if (!cursor.accept(Token.Assign)) {
    cursor.semicolon();
    return variable;
  }
  try {
    variable.value = parseExpression(cursor);
    variable.end = cursor.end();
    cursor.semicolon();
  } catch (thrown) {
    // The variable is kept, as its uses and the slots after it depend on it.
    resume(cursor, thrown, 0);
    skipStatement(cursor, first, false);
  }
  return variable;
}

function parseEvent(cursor: Cursor): Member {
  const { unit, container } = cursor;
  const start = cursor.start();
  cursor.advance();
  const nameStart = cursor.start();
  const name = cursor.name();
  // Early compilers let the list be left out.
  const parameters = cursor.at(Token.Semicolon) ? [] : parseParameters(cursor, 'parameter');
  const anonymous = cursor.accept(Token.Anonymous);
  cursor.semicolon();
  return { kind: 'EventDefinition', start, end: cursor.end(), name, nameStart, unit, container, parameters, anonymous };
}

function parseError(cursor: Cursor): Member {
  const { unit, container } = cursor;
  const start = cursor.start();
  cursor.advance();
  const nameStart = cursor.start();
  const name = cursor.name();
  const parameters = parseParameters(cursor, 'parameter');
  cursor.semicolon();
  return { kind: 'ErrorDefinition', start, end: cursor.end(), name, nameStart, unit, container, parameters };
}

function parseValueType(cursor: Cursor): Member {
  const { unit, container } = cursor;
  const start = cursor.start();
  cursor.advance();
  const nameStart = cursor.start();
  const name = cursor.name();
  cursor.expect(Token.Is);
  const underlying = parseType(cursor);
  cursor.semicolon();
  return { kind: 'ValueTypeDefinition', start, end: cursor.end(), name, nameStart, unit, container, underlying };
}

function parseStruct(cursor: Cursor): Member {
  const { unit, container } = cursor;
  const start = cursor.start();
  cursor.advance();
  const nameStart = cursor.start();
  const name = cursor.name();
  const fields: VariableDeclaration[] = [];
  cursor.expect(Token.OpenBrace);
  while (!cursor.accept(Token.CloseBrace)) {
    if (leavesFunction(cursor, cursor.index)) {
      cursor.complain("'}'");
      break;
    }
    fields.push(parseVariable(cursor, 'field'));
    cursor.semicolon();
  }
  return { kind: 'StructDefinition', start, end: cursor.end(), name, nameStart, unit, container, fields };
}

function parseEnumValue(cursor: Cursor, index: number): EnumValue {
  const { unit, container } = cursor;
  const start = cursor.start();
  const name = cursor.name();
  return { kind: 'EnumValue', start, end: cursor.end(), name, nameStart: start, unit, container, index };
}

function parseEnum(cursor: Cursor): Member {
  const { unit, container } = cursor;
  const start = cursor.start();
  cursor.advance();
  const nameStart = cursor.start();
  const name = cursor.name();
  const values: EnumValue[] = [];
  cursor.expect(Token.OpenBrace);
  if (!cursor.at(Token.CloseBrace)) {
    do values.push(parseEnumValue(cursor, values.length));
    while (cursor.accept(Token.Comma));
  }
  cursor.close(Token.CloseBrace);
  return { kind: 'EnumDefinition', start, end: cursor.end(), name, nameStart, unit, container, values };
}

function takeOperator(cursor: Cursor): string {
  const isOperator = cursor.at(Token.Tilde) || (cursor.kind >= Token.Or && cursor.kind <= Token.Power);
  return isOperator ? cursor.take() : cursor.fail('an operator');
}

function parseUsing(cursor: Cursor): UsingDirective {
  const start = cursor.start();
  const functions: UsingDirective['functions'] = [];
  let library: NamePath | undefined;
  cursor.advance();
  if (cursor.accept(Token.OpenBrace)) {
    do
      functions.push({
        path: parseNamePath(cursor),
        operator: cursor.accept(Token.As) ? takeOperator(cursor) : undefined,
      });
    while (cursor.accept(Token.Comma));
    cursor.close(Token.CloseBrace);
  } else library = parseNamePath(cursor);
  cursor.expect(Token.For);
  const typeName = cursor.accept(Token.Star) ? undefined : parseType(cursor);
  const global = cursor.accept(Token.Global);
  cursor.semicolon();
  return { kind: 'UsingDirective', start, end: cursor.end(), library, functions, typeName, global };
}
