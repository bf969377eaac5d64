import type { Cursor } from './cursor.ts';
import { takeNumber, takeString } from './parse-literals.ts';
import { parseElementaryType, parseType } from './parse-types.ts';
import { BINARY_OPERATORS, COMPOUND_OPERATORS, isName, isWord, Token } from './tokens.ts';
import type { BinaryOperator, ElementaryTypeName, Expression, Literal, Unary } from './tree.ts';

const PRECEDENCE = new Uint8Array(256);
const OPERATOR = new Array<BinaryOperator>(Token.Identifier).fill('+');
for (const [kind, operator, precedence] of BINARY_OPERATORS) {
  PRECEDENCE[kind] = precedence;
  OPERATOR[kind] = operator;
}

// The functions that recurse are few and small, so that the deepest nesting allowed fits the stack.
export function parseExpression(cursor: Cursor): Expression {
  cursor.descend();
  let expression = parseOperand(cursor);
  if (PRECEDENCE[cursor.kind] !== 0) expression = parseBinary(cursor, expression, 1);
  const { kind } = cursor;
  if (kind === Token.Assign || kind === Token.CompoundAssign) expression = parseAssignment(cursor, expression);
  else if (kind === Token.Question) expression = parseConditional(cursor, expression);
  cursor.depth--;
  return expression;
}

function parseAssignment(cursor: Cursor, target: Expression): Expression {
  let operator: BinaryOperator | undefined;
  if (!cursor.accept(Token.Assign)) {
    operator = COMPOUND_OPERATORS[(COMPOUND_OPERATORS as readonly string[]).indexOf(cursor.take().slice(0, -1))];
  }
  const value = parseExpression(cursor);
  return { kind: 'Assignment', start: target.start, end: value.end, id: cursor.ids++, operator, target, value };
}

function parseConditional(cursor: Cursor, condition: Expression): Expression {
  cursor.advance();
  const whenTrue = parseExpression(cursor);
  cursor.expect(Token.Colon);
  const whenFalse = parseExpression(cursor);
  const { start } = condition;
  return { kind: 'Conditional', start, end: whenFalse.end, id: cursor.ids++, condition, whenTrue, whenFalse };
}

function parseBinary(cursor: Cursor, first: Expression, least: number): Expression {
  let left = first;
  for (let precedence = PRECEDENCE[cursor.kind] ?? 0; precedence >= least; precedence = PRECEDENCE[cursor.kind] ?? 0) {
    const operator = OPERATOR[cursor.kind] ?? '+';
    if (operator !== '**' || cursor.newestMinor < 8) precedence++;
    cursor.advance();
    let right = parseOperand(cursor);
    if ((PRECEDENCE[cursor.kind] ?? 0) >= precedence) {
      cursor.descend();
      right = parseBinary(cursor, right, precedence);
      cursor.depth--;
    }
    left = { kind: 'Binary', start: left.start, end: right.end, id: cursor.ids++, operator, left, right };
  }
  return left;
}

function parseOperand(cursor: Cursor): Expression {
  const { peak } = cursor;
  cursor.peak = cursor.depth;
  let operand: Expression;
  if (isName(cursor.kind)) operand = parseIdentifier(cursor);
  else if (cursor.kind === Token.OpenParenthesis) operand = parseTuple(cursor);
  else operand = parseOtherOperand(cursor);
  for (;;) {
    const { kind } = cursor;
    if (kind === Token.OpenParenthesis) operand = parseCall(cursor, operand);
    else if (kind === Token.Dot) operand = parseMemberAccess(cursor, operand);
    else if (kind === Token.OpenBracket) operand = parseIndex(cursor, operand);
    else if (kind === Token.Increment || kind === Token.Decrement) operand = parsePostfix(cursor, operand);
    // Any other brace opens the block of a `try` or a contract.
    else if (kind === Token.OpenBrace && cursor.peek(2) === Token.Colon) operand = parseCallOptions(cursor, operand);
    else break;
  }
  if (peak > cursor.peak) cursor.peak = peak;
  return operand;
}

function parseIdentifier(cursor: Cursor): Expression {
  const start = cursor.start();
  const name = cursor.takeWord();
  return { kind: 'Identifier', start, end: start + name.length, id: cursor.ids++, name };
}

function parseOtherOperand(cursor: Cursor): Expression {
  const start = cursor.start();
  switch (cursor.kind) {
    case Token.Number:
      return literal(cursor, start, 'number', takeNumber(cursor));
    case Token.ElementaryType:
      return typeExpression(cursor, parseElementaryType(cursor));
    case Token.String:
      return literal(cursor, start, 'string', takeStrings(cursor));
    case Token.True:
    case Token.False:
      return literal(cursor, start, 'boolean', cursor.take());
    case Token.Not:
      return parsePrefix(cursor, '!');
    case Token.Minus:
      return parsePrefix(cursor, '-');
    case Token.Increment:
      return parsePrefix(cursor, '++');
    case Token.Decrement:
      return parsePrefix(cursor, '--');
    case Token.Delete:
      return parsePrefix(cursor, 'delete');
    case Token.Tilde:
      return parsePrefix(cursor, '~');
    case Token.Plus:
      return parsePrefix(cursor, '+');
    case Token.New:
      return parseNew(cursor);
    case Token.Payable:
      return parsePayable(cursor);
    case Token.OpenBracket:
      return parseArray(cursor);
    case Token.HexString:
      return literal(cursor, start, 'hexString', takeStrings(cursor));
    case Token.UnicodeString:
      return literal(cursor, start, 'unicodeString', takeStrings(cursor));
    default:
      return cursor.fail('an expression');
  }
}

function takeStrings(cursor: Cursor): string {
  const { kind } = cursor;
  let text = takeString(cursor);
  while (cursor.kind === kind) text += takeString(cursor);
  return text;
}

function literal(cursor: Cursor, start: number, form: Literal['form'], text: string): Literal {
  const denomination = form === 'number' && cursor.kind === Token.Denomination ? cursor.take() : undefined;
  return { kind: 'Literal', start, end: cursor.end(), id: cursor.ids++, form, text, denomination };
}

function typeExpression(cursor: Cursor, typeName: ElementaryTypeName): Expression {
  return { kind: 'TypeExpression', start: typeName.start, end: typeName.end, id: cursor.ids++, typeName };
}

function parsePayable(cursor: Cursor): Expression {
  const start = cursor.start();
  cursor.advance();
  return typeExpression(cursor, {
    kind: 'ElementaryTypeName',
    start,
    end: cursor.end(),
    name: 'address',
    payable: true,
  });
}

function parseNew(cursor: Cursor): Expression {
  const start = cursor.start();
  cursor.advance();
  const typeName = parseType(cursor);
  return { kind: 'New', start, end: typeName.end, id: cursor.ids++, typeName };
}

function parsePrefix(cursor: Cursor, operator: Unary['operator']): Unary {
  const start = cursor.start();
  cursor.descend();
  cursor.advance();
  const operand = parseOperand(cursor);
  cursor.depth--;
  return { kind: 'Unary', start, end: operand.end, id: cursor.ids++, operator, prefix: true, operand };
}

function parsePostfix(cursor: Cursor, operand: Expression): Unary {
  const operator = cursor.kind === Token.Increment ? '++' : '--';
  cursor.deepen();
  cursor.advance();
  return { kind: 'Unary', start: operand.start, end: cursor.end(), id: cursor.ids++, operator, prefix: false, operand };
}

function parseTuple(cursor: Cursor): Expression {
  const start = cursor.start();
  cursor.advance();
  let components: (Expression | undefined)[] = [];
  if (!cursor.at(Token.CloseParenthesis)) {
    components = [cursor.at(Token.Comma) ? undefined : parseExpression(cursor)];
    while (cursor.accept(Token.Comma)) {
      components.push(
        cursor.at(Token.Comma) || cursor.at(Token.CloseParenthesis) ? undefined : parseExpression(cursor),
      );
    }
  }
  cursor.expect(Token.CloseParenthesis);
  return { kind: 'Tuple', start, end: cursor.end(), id: cursor.ids++, components };
}

function parseArray(cursor: Cursor): Expression {
  const start = cursor.start();
  const elements = parseList(cursor, Token.CloseBracket);
  return { kind: 'ArrayLiteral', start, end: cursor.end(), id: cursor.ids++, elements };
}

/** From the opening bracket to `close`. */
export function parseList(cursor: Cursor, close: Token): Expression[] {
  cursor.advance();
  if (cursor.accept(close)) return [];
  // The first `push` reserves room for 17 items, and most lists have one or two.
  const first = parseExpression(cursor);
  const items = cursor.accept(Token.Comma) ? [first, parseExpression(cursor)] : [first];
  while (cursor.accept(Token.Comma)) items.push(parseExpression(cursor));
  cursor.close(close);
  return items;
}

/** `{a: 1, b: 2}`. Adds to `names` and returns the values. */
function parseNamedValues(cursor: Cursor, names: string[]): Expression[] {
  const values: Expression[] = [];
  cursor.advance();
  // Early compilers accept a trailing comma.
  while (!cursor.at(Token.CloseBrace)) {
    names.push(cursor.name());
    cursor.expect(Token.Colon);
    values.push(parseExpression(cursor));
    if (!cursor.accept(Token.Comma)) break;
  }
  cursor.close(Token.CloseBrace);
  return values;
}

function parseCall(cursor: Cursor, callee: Expression): Expression {
  cursor.deepen();
  let names: string[] | undefined;
  let values: Expression[];
  if (cursor.peek() === Token.OpenBrace) {
    cursor.advance();
    names = [];
    values = parseNamedValues(cursor, names);
    cursor.expect(Token.CloseParenthesis);
  } else values = parseList(cursor, Token.CloseParenthesis);
  return { kind: 'Call', start: callee.start, end: cursor.end(), id: cursor.ids++, callee, arguments: values, names };
}

function parseCallOptions(cursor: Cursor, callee: Expression): Expression {
  cursor.deepen();
  const names: string[] = [];
  const values = parseNamedValues(cursor, names);
  return { kind: 'CallOptions', start: callee.start, end: cursor.end(), id: cursor.ids++, callee, names, values };
}

function parseMemberAccess(cursor: Cursor, base: Expression): Expression {
  cursor.deepen();
  cursor.advance();
  // `f.address` has a keyword for its name.
  if (!isWord(cursor.kind) || cursor.kind > Token.ElementaryType) cursor.fail('a member name');
  const name = cursor.takeWord();
  return { kind: 'MemberAccess', start: base.start, end: cursor.end(), id: cursor.ids++, base, name };
}

function parseIndex(cursor: Cursor, base: Expression): Expression {
  cursor.deepen();
  cursor.advance();
  const index = cursor.at(Token.CloseBracket) || cursor.at(Token.Colon) ? undefined : parseExpression(cursor);
  if (cursor.accept(Token.Colon)) {
    const to = cursor.at(Token.CloseBracket) ? undefined : parseExpression(cursor);
    cursor.expect(Token.CloseBracket);
    return { kind: 'Slice', start: base.start, end: cursor.end(), id: cursor.ids++, base, from: index, to };
  }
  cursor.expect(Token.CloseBracket);
  return { kind: 'IndexAccess', start: base.start, end: cursor.end(), id: cursor.ids++, base, index };
}
