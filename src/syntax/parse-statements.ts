import { type Cursor, TOO_DEEP } from './cursor.ts';
import { parseExpression } from './parse-expressions.ts';
import { takeString } from './parse-literals.ts';
import { nameVariable, newVariable, parseParameters, parseVariable } from './parse-types.ts';
import { parseYulBlock } from './parse-yul.ts';
import {
  endsFunctionEarly,
  leavesFunction,
  memberIsDamaged,
  resume,
  skipStatement,
  skipStrayBrace,
  startsSibling,
} from './recovery.ts';
import { isName, isWord, Token } from './tokens.ts';
import type {
  Block,
  Expression,
  If,
  KeywordStatement,
  Loop,
  Statement,
  TryClause,
  VariableDeclaration,
} from './tree.ts';

/** A broken statement is left out, and the rest are kept. */
export function parseBlock(cursor: Cursor): Block {
  const start = cursor.start();
  const unchecked = cursor.accept(Token.Unchecked);
  const { depth } = cursor;
  const statements: Statement[] = [];
  cursor.expect(Token.OpenBrace);
  for (;;) {
    if (cursor.kind === Token.CloseBrace) {
      if (cursor.surplusBraces <= 0 || depth > 0 || !endsFunctionEarly(cursor)) {
        cursor.advance();
        break;
      }
      skipStrayBrace(cursor, 'a statement', memberIsDamaged(cursor));
      continue;
    }
    const dedented = cursor.unclosed && depth === 0 && startsSibling(cursor, cursor.index, cursor.memberIndex);
    if (dedented || (cursor.kind !== Token.Identifier && leavesFunction(cursor, cursor.index))) {
      cursor.recovering ||= memberIsDamaged(cursor);
      cursor.complain("'}'");
      break;
    }
    const { index, errors } = cursor;
    try {
      statements.push(parseStatement(cursor));
      if (cursor.errors === errors) cursor.recovering = false;
    } catch (thrown) {
      // What is too deep is dropped from its outermost statement.
      if (thrown === TOO_DEEP && depth > 0) throw thrown;
      resume(cursor, thrown, depth);
      skipStatement(cursor, index, thrown !== TOO_DEEP);
    }
  }
  return { kind: 'Block', start, end: cursor.end(), unchecked, statements };
}

function parseStatement(cursor: Cursor): Statement {
  cursor.descend();
  const statement = (parserOfKeyword(cursor) ?? parseSimpleStatement)(cursor);
  cursor.depth--;
  return statement;
}

/** A statement and the braces of its body are one level of nesting. */
function parseBody(cursor: Cursor): Statement {
  return cursor.kind === Token.OpenBrace ? parseBlock(cursor) : parseStatement(cursor);
}

function parserOfKeyword(cursor: Cursor): ((cursor: Cursor) => Statement) | undefined {
  switch (cursor.kind) {
    case Token.Identifier:
      return cursor.inModifier && cursor.tokenText() === '_' ? parsePlaceholder : undefined;
    case Token.Return:
      return parseReturn;
    case Token.If:
      return parseIf;
    case Token.Emit:
    case Token.Revert:
      return isName(cursor.peek()) && cursor.kindAt(afterPath(cursor, cursor.index + 1)) === Token.OpenParenthesis
        ? parseSignal
        : undefined;
    case Token.For:
      return parseFor;
    case Token.OpenBrace:
      return parseBlock;
    case Token.Unchecked:
      return cursor.peek() === Token.OpenBrace ? parseBlock : undefined;
    case Token.Assembly:
      return parseAssembly;
    case Token.While:
      return parseWhile;
    case Token.Do:
      return parseDo;
    case Token.Break:
    case Token.Continue:
    case Token.Throw:
      return parseKeywordStatement;
    case Token.Try:
      return startsTry(cursor) ? parseTry : undefined;
    case Token.Else:
    case Token.Catch:
      return isOrphan(cursor) ? failAsEcho : undefined;
    default:
      return undefined;
  }
}

/** An `else` or `catch` whose statement an earlier error took away. */
function isOrphan(cursor: Cursor): boolean {
  return memberIsDamaged(cursor) && (cursor.at(Token.Else) || cursor.kindAt(cursor.index - 1) === Token.CloseBrace);
}

function failAsEcho(cursor: Cursor): never {
  cursor.recovering = true;
  return cursor.fail('a statement');
}

function afterPath(cursor: Cursor, first: number): number {
  let at = first + 1;
  while (cursor.kindAt(at) === Token.Dot && isName(cursor.kindAt(at + 1))) at += 2;
  return at;
}

/** Whether a type and then a location or a name stand at `index`, which no expression allows. */
function declaresAt(cursor: Cursor, index: number): boolean {
  const kind = cursor.kindAt(index);
  if (kind === Token.Mapping || kind === Token.Function) return true;
  if (kind !== Token.ElementaryType && !isName(kind)) return false;
  let at = afterPath(cursor, index);
  if (kind === Token.ElementaryType && cursor.kindAt(at) === Token.Payable) at++;
  while (cursor.kindAt(at) === Token.OpenBracket) at = cursor.afterGroup(at, Token.OpenBracket, Token.CloseBracket);
  const next = cursor.kindAt(at);
  return isName(next) || next === Token.Memory || next === Token.Storage;
}

function parseSimpleStatement(cursor: Cursor): Statement {
  const start = cursor.start();
  const variables = parseDeclared(cursor);
  if (variables) {
    const value = cursor.accept(Token.Assign) ? parseExpression(cursor) : undefined;
    cursor.semicolon();
    return { kind: 'VariableStatement', start, end: cursor.end(), variables, value };
  }
  const expression = parseExpression(cursor);
  cursor.semicolon();
  return { kind: 'ExpressionStatement', start, end: cursor.end(), expression };
}

/** Takes nothing if the statement is an expression. */
function parseDeclared(cursor: Cursor): (VariableDeclaration | undefined)[] | undefined {
  const untyped = cursor.kind === Token.Var;
  if (untyped && cursor.peek() === Token.OpenParenthesis) cursor.advance();
  if (!cursor.at(Token.OpenParenthesis)) {
    return untyped || declaresAt(cursor, cursor.index) ? [parseVariable(cursor, 'local')] : undefined;
  }
  let first = cursor.index + 1;
  while (cursor.kindAt(first) === Token.Comma) first++;
  if (!untyped && !declaresAt(cursor, first)) return undefined;
  const variables: (VariableDeclaration | undefined)[] = [];
  cursor.advance();
  do {
    if (cursor.at(Token.Comma) || cursor.at(Token.CloseParenthesis)) variables.push(undefined);
    else if (untyped) variables.push(nameVariable(cursor, newVariable(cursor, 'local', cursor.start(), undefined)));
    else variables.push(parseVariable(cursor, 'local'));
  } while (cursor.accept(Token.Comma));
  cursor.close(Token.CloseParenthesis);
  return variables;
}

function parseCondition(cursor: Cursor, keyword: Token): Expression {
  cursor.expect(keyword);
  cursor.expect(Token.OpenParenthesis);
  const condition = parseExpression(cursor);
  cursor.expect(Token.CloseParenthesis);
  return condition;
}

function parseBranch(cursor: Cursor): If {
  const start = cursor.start();
  const condition = parseCondition(cursor, Token.If);
  const whenTrue = parseBody(cursor);
  return { kind: 'If', start, end: whenTrue.end, condition, whenTrue, whenFalse: undefined };
}

function parseIf(cursor: Cursor): If {
  const first = parseBranch(cursor);
  let last = first;
  while (!last.whenFalse && cursor.accept(Token.Else)) {
    if (cursor.at(Token.If)) last = last.whenFalse = parseBranch(cursor);
    else last.whenFalse = parseBody(cursor);
  }
  const end = cursor.end();
  for (let link: Statement | undefined = first; link?.kind === 'If'; link = link.whenFalse) link.end = end;
  return first;
}

function parseFor(cursor: Cursor): Loop {
  const start = cursor.start();
  cursor.advance();
  cursor.expect(Token.OpenParenthesis);
  const initial = cursor.accept(Token.Semicolon) ? undefined : parseSimpleStatement(cursor);
  const condition = cursor.at(Token.Semicolon) ? undefined : parseExpression(cursor);
  cursor.expect(Token.Semicolon);
  const step = cursor.at(Token.CloseParenthesis) ? undefined : parseExpression(cursor);
  cursor.expect(Token.CloseParenthesis);
  const header = { start, end: cursor.end() };
  const body = parseBody(cursor);
  return { kind: 'Loop', start, end: body.end, form: 'for', header, initial, condition, step, body };
}

function parseWhile(cursor: Cursor): Loop {
  const start = cursor.start();
  const condition = parseCondition(cursor, Token.While);
  const header = { start, end: cursor.end() };
  const body = parseBody(cursor);
  const { end } = body;
  return { kind: 'Loop', start, end, form: 'while', header, initial: undefined, condition, step: undefined, body };
}

function parseDo(cursor: Cursor): Loop {
  const start = cursor.start();
  cursor.advance();
  const body = parseBody(cursor);
  const headerStart = cursor.start();
  const condition = parseCondition(cursor, Token.While);
  const header = { start: headerStart, end: cursor.end() };
  cursor.semicolon();
  const end = cursor.end();
  return { kind: 'Loop', start, end, form: 'do', header, initial: undefined, condition, step: undefined, body };
}

function parseReturn(cursor: Cursor): Statement {
  const start = cursor.start();
  cursor.advance();
  const value = cursor.at(Token.Semicolon) ? undefined : parseExpression(cursor);
  cursor.semicolon();
  return { kind: 'Return', start, end: cursor.end(), value };
}

function parseKeywordStatement(cursor: Cursor): KeywordStatement {
  const start = cursor.start();
  const kind = cursor.at(Token.Break) ? 'Break' : cursor.at(Token.Continue) ? 'Continue' : 'Throw';
  cursor.advance();
  cursor.semicolon();
  return { kind, start, end: cursor.end() };
}

function parsePlaceholder(cursor: Cursor): KeywordStatement {
  const start = cursor.start();
  cursor.advance();
  // Contracts from before 0.4 are still on chain. They have no `;` here, and no pragma.
  if (cursor.unit.pragmas.length > 0) cursor.semicolon();
  else cursor.accept(Token.Semicolon);
  return { kind: 'Placeholder', start, end: cursor.end() };
}

function parseSignal(cursor: Cursor): Statement {
  const start = cursor.start();
  const kind = cursor.at(Token.Emit) ? 'Emit' : 'Revert';
  cursor.advance();
  const call = parseExpression(cursor);
  if (call.kind !== 'Call') return cursor.fail(kind === 'Emit' ? 'the call of an event' : 'the call of an error');
  cursor.semicolon();
  return { kind, start, end: cursor.end(), call };
}

function startsTry(cursor: Cursor): boolean {
  if (cursor.peek() !== Token.OpenParenthesis) return isWord(cursor.peek());
  const after = cursor.afterGroup(cursor.index + 1, Token.OpenParenthesis, Token.CloseParenthesis);
  return cursor.kindAt(after) !== Token.Semicolon;
}

function parseTry(cursor: Cursor): Statement {
  const start = cursor.start();
  cursor.advance();
  const call = parseExpression(cursor);
  const clauses = [parseClause(cursor, cursor.start(), '', cursor.accept(Token.Returns))];
  do {
    const clauseStart = cursor.start();
    cursor.expect(Token.Catch);
    const name = isName(cursor.kind) ? cursor.take() : '';
    clauses.push(parseClause(cursor, clauseStart, name, cursor.at(Token.OpenParenthesis)));
  } while (cursor.at(Token.Catch));
  return { kind: 'Try', start, end: cursor.end(), call, clauses };
}

function parseClause(cursor: Cursor, start: number, name: string, hasParameters: boolean): TryClause {
  const parameters = hasParameters ? parseParameters(cursor, 'parameter') : [];
  const body = parseBlock(cursor);
  return { start, end: body.end, name, parameters, body };
}

function parseAssembly(cursor: Cursor): Statement {
  const start = cursor.start();
  const flags: string[] = [];
  cursor.advance();
  // The dialect, which can only be "evmasm".
  cursor.accept(Token.String);
  if (cursor.accept(Token.OpenParenthesis)) {
    do flags.push(cursor.at(Token.String) ? takeString(cursor) : cursor.fail('a string'));
    while (cursor.accept(Token.Comma));
    cursor.close(Token.CloseParenthesis);
  }
  const body = parseYulBlock(cursor);
  return { kind: 'Assembly', start, end: body.end, flags, body };
}
