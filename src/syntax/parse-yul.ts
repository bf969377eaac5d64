import type { Cursor } from './cursor.ts';
import { takeNumber, takeString } from './parse-literals.ts';
import { isWord, Token } from './tokens.ts';
import type {
  YulBlock,
  YulExpression,
  YulIdentifier,
  YulLiteral,
  YulStatement,
  YulSwitch,
  YulVariable,
} from './tree.ts';

export function parseYulBlock(cursor: Cursor): YulBlock {
  const start = cursor.start();
  const statements: YulStatement[] = [];
  cursor.expect(Token.OpenBrace);
  cursor.descend();
  while (!cursor.accept(Token.CloseBrace)) statements.push(parseStatement(cursor));
  cursor.depth--;
  return { kind: 'YulBlock', start, end: cursor.end(), statements };
}

function parseStatement(cursor: Cursor): YulStatement {
  const start = cursor.start();
  switch (cursor.kind) {
    case Token.OpenBrace:
      return parseYulBlock(cursor);
    case Token.If: {
      cursor.advance();
      const condition = parseExpression(cursor);
      const body = parseYulBlock(cursor);
      return { kind: 'YulIf', start, end: body.end, condition, body };
    }
    case Token.For:
      return parseFor(cursor, start);
    case Token.Function:
      return parseFunction(cursor, start);
    case Token.Assign: {
      cursor.advance();
      cursor.expect(Token.Colon);
      const target = parseIdentifier(cursor);
      return { kind: 'YulAssignment', start, end: target.end, targets: [target], value: undefined };
    }
    default:
      if (acceptWord(cursor, 'let')) return parseLet(cursor, start);
      if (acceptWord(cursor, 'switch')) return parseSwitch(cursor, start);
      return parsePlainStatement(cursor, start);
  }
}

/** For the keywords of Yul that are plain identifiers to the tokenizer. */
function acceptWord(cursor: Cursor, word: string): boolean {
  const start = cursor.start();
  const end = start + word.length;
  if (cursor.ends[cursor.index] !== end || !cursor.text.startsWith(word, start)) return false;
  return !continuesName(cursor, cursor.index + 1) && cursor.accept(Token.Identifier);
}

function parsePlainStatement(cursor: Cursor, start: number): YulStatement {
  const first = parseExpression(cursor);
  if (first.kind !== 'YulIdentifier') return first;
  const { name, end } = first;
  if (cursor.at(Token.Colon) && cursor.peek() !== Token.Assign) {
    cursor.advance();
    return { kind: 'YulLabel', start, end: cursor.end(), name };
  }
  if (cursor.at(Token.ColonAssign) || cursor.at(Token.Comma) || cursor.at(Token.Colon)) {
    const targets = [first];
    while (cursor.accept(Token.Comma)) targets.push(parseIdentifier(cursor));
    if (!acceptAssign(cursor)) cursor.fail("':='");
    const value = parseExpression(cursor);
    return { kind: 'YulAssignment', start, end: value.end, targets, value };
  }
  if (name === 'break') return { kind: 'YulBreak', start, end };
  if (name === 'continue') return { kind: 'YulContinue', start, end };
  return name === 'leave' && cursor.newestMinor >= 6 ? { kind: 'YulLeave', start, end } : first;
}

/** Old compilers read `:=` as two tokens, and so allow a space inside it. */
function acceptAssign(cursor: Cursor): boolean {
  if (cursor.accept(Token.ColonAssign)) return true;
  return cursor.peek() === Token.Assign && cursor.accept(Token.Colon) && cursor.accept(Token.Assign);
}

function parseLet(cursor: Cursor, start: number): YulStatement {
  const variables = parseVariables(cursor);
  const value = acceptAssign(cursor) ? parseExpression(cursor) : undefined;
  return { kind: 'YulLet', start, end: cursor.end(), variables, value };
}

function parseFor(cursor: Cursor, start: number): YulStatement {
  cursor.advance();
  const initial = parseYulBlock(cursor);
  const condition = parseExpression(cursor);
  const step = parseYulBlock(cursor);
  const body = parseYulBlock(cursor);
  return { kind: 'YulFor', start, end: body.end, initial, condition, step, body };
}

function parseSwitch(cursor: Cursor, start: number): YulSwitch {
  const subject = parseExpression(cursor);
  const cases: YulSwitch['cases'] = [];
  while (acceptWord(cursor, 'case'))
    cases.push({ value: parseLiteral(cursor, 'a literal'), body: parseYulBlock(cursor) });
  if (acceptWord(cursor, 'default')) cases.push({ value: undefined, body: parseYulBlock(cursor) });
  if (cases.length === 0) cursor.fail("'case' or 'default'");
  return { kind: 'YulSwitch', start, end: cursor.end(), subject, cases };
}

function parseFunction(cursor: Cursor, start: number): YulStatement {
  cursor.advance();
  const name = takeName(cursor);
  cursor.expect(Token.OpenParenthesis);
  const parameters = cursor.at(Token.CloseParenthesis) ? [] : parseVariables(cursor);
  cursor.close(Token.CloseParenthesis);
  // Likewise `->`.
  const hasReturns = cursor.accept(Token.Arrow) || (cursor.accept(Token.Minus) && cursor.accept(Token.Greater));
  const returns = hasReturns ? parseVariables(cursor) : [];
  const body = parseYulBlock(cursor);
  return { kind: 'YulFunction', start, end: body.end, name, parameters, returns, body };
}

function parseVariable(cursor: Cursor): YulVariable {
  const start = cursor.start();
  const name = takeName(cursor);
  return { kind: 'YulVariable', start, end: start + name.length, name };
}

function parseVariables(cursor: Cursor): YulVariable[] {
  const variables = [parseVariable(cursor)];
  while (cursor.accept(Token.Comma)) variables.push(parseVariable(cursor));
  return variables;
}

/** Dots are part of a Yul name, which may therefore span several tokens that touch. */
function continuesName(cursor: Cursor, index: number): boolean {
  const kind = cursor.kindAt(index);
  return (
    (kind === Token.Dot || kind === Token.Number || isWord(kind)) && cursor.starts[index] === cursor.ends[index - 1]
  );
}

/** The keywords of Solidity are names here. */
function takeName(cursor: Cursor): string {
  if (!isWord(cursor.kind)) cursor.fail('a name');
  if (!continuesName(cursor, cursor.index + 1)) return cursor.takeWord();
  const start = cursor.start();
  do cursor.advance();
  while (continuesName(cursor, cursor.index));
  return cursor.text.slice(start, cursor.end());
}

function parseIdentifier(cursor: Cursor): YulIdentifier {
  const start = cursor.start();
  const name = takeName(cursor);
  return { kind: 'YulIdentifier', start, end: start + name.length, id: cursor.ids++, name };
}

function parseLiteral(cursor: Cursor, expected: string): YulLiteral {
  const start = cursor.start();
  const { kind } = cursor;
  let form: YulLiteral['form'];
  if (kind === Token.Number) form = 'number';
  else if (kind === Token.String) form = 'string';
  else if (kind === Token.HexString) form = 'hexString';
  else if (kind === Token.True || kind === Token.False) form = 'boolean';
  else cursor.fail(expected);
  const text = form === 'number' ? takeNumber(cursor) : form === 'boolean' ? cursor.take() : takeString(cursor);
  return { kind: 'YulLiteral', start, end: cursor.end(), form, text };
}

function parseExpression(cursor: Cursor): YulExpression {
  const { kind } = cursor;
  if (!isWord(kind) || kind === Token.True || kind === Token.False)
    return parseLiteral(cursor, 'an assembly expression');
  const callee = parseIdentifier(cursor);
  if (!cursor.accept(Token.OpenParenthesis)) return callee;
  let values: YulExpression[] = [];
  if (!cursor.at(Token.CloseParenthesis)) {
    cursor.descend();
    const first = parseExpression(cursor);
    values = cursor.accept(Token.Comma) ? [first, parseExpression(cursor)] : [first];
    while (cursor.accept(Token.Comma)) values.push(parseExpression(cursor));
    cursor.depth--;
  }
  cursor.close(Token.CloseParenthesis);
  return { kind: 'YulCall', start: callee.start, end: cursor.end(), callee, arguments: values };
}
