import type { Cursor } from './cursor.ts';
import { parseExpression } from './parse-expressions.ts';
import { isName, Token } from './tokens.ts';
import type {
  DataLocation,
  ElementaryTypeName,
  FunctionTypeName,
  MappingTypeName,
  Mutability,
  NamePath,
  TypeName,
  VariableDeclaration,
  Visibility,
} from './tree.ts';

export function parseNamePath(cursor: Cursor): NamePath {
  const start = cursor.start();
  const names = [cursor.name()];
  while (cursor.accept(Token.Dot)) names.push(cursor.name());
  return { kind: 'NamePath', start, end: cursor.end(), id: cursor.ids++, names };
}

export function parseElementaryType(cursor: Cursor): ElementaryTypeName {
  const start = cursor.start();
  const name = cursor.takeWord();
  const payable = cursor.kind === Token.Payable && name === 'address' && cursor.accept(Token.Payable);
  return { kind: 'ElementaryTypeName', start, end: cursor.end(), name, payable };
}

export function parseType(cursor: Cursor): TypeName {
  const { kind, peak } = cursor;
  cursor.peak = cursor.depth;
  cursor.descend();
  let type: TypeName;
  if (kind === Token.ElementaryType) type = parseElementaryType(cursor);
  else if (isName(kind)) type = parseNamePath(cursor);
  else if (kind === Token.Mapping) type = parseMapping(cursor);
  else if (kind === Token.Function) type = parseFunctionType(cursor);
  else cursor.fail('a type');
  while (cursor.accept(Token.OpenBracket)) {
    cursor.deepen();
    const length = cursor.at(Token.CloseBracket) ? undefined : parseExpression(cursor);
    cursor.expect(Token.CloseBracket);
    type = { kind: 'ArrayTypeName', start: type.start, end: cursor.end(), element: type, length };
  }
  cursor.depth--;
  if (peak > cursor.peak) cursor.peak = peak;
  return type;
}

function parseMapping(cursor: Cursor): MappingTypeName {
  const start = cursor.start();
  cursor.advance();
  cursor.expect(Token.OpenParenthesis);
  const key = parseType(cursor);
  if (isName(cursor.kind)) cursor.advance();
  cursor.expect(Token.DoubleArrow);
  const value = parseType(cursor);
  if (isName(cursor.kind)) cursor.advance();
  cursor.expect(Token.CloseParenthesis);
  return { kind: 'MappingTypeName', start, end: cursor.end(), key, value };
}

function parseFunctionType(cursor: Cursor): FunctionTypeName {
  const start = cursor.start();
  cursor.advance();
  const parameters = parseParameters(cursor, 'parameter');
  let visibility: Visibility | undefined;
  let mutability: Mutability | undefined;
  // A second visibility, and `constant` from 0.5 on, belong to the variable that has this type.
  for (; ; cursor.advance()) {
    if (!visibility && visibilityOf(cursor.kind)) visibility = visibilityOf(cursor.kind);
    else if (cursor.at(Token.Constant) && cursor.newestMinor > 4 && cursor.peek(2) === Token.Assign) break;
    else if (!mutability && mutabilityOf(cursor.kind)) mutability = mutabilityOf(cursor.kind);
    else break;
  }
  const returns = cursor.accept(Token.Returns) ? parseParameters(cursor, 'return') : [];
  return {
    kind: 'FunctionTypeName',
    start,
    end: cursor.end(),
    parameters,
    returns,
    visibility: visibility ?? 'internal',
    mutability: mutability ?? 'nonpayable',
  };
}

export function visibilityOf(kind: Token): Visibility | undefined {
  if (kind === Token.Public) return 'public';
  if (kind === Token.External) return 'external';
  if (kind === Token.Internal) return 'internal';
  return kind === Token.Private ? 'private' : undefined;
}

export function mutabilityOf(kind: Token): Mutability | undefined {
  if (kind === Token.View || kind === Token.Constant) return 'view';
  if (kind === Token.Pure) return 'pure';
  return kind === Token.Payable ? 'payable' : undefined;
}

/** Unnamed as yet, and ending with the last token taken. */
export function newVariable(
  cursor: Cursor,
  role: VariableDeclaration['role'],
  start: number,
  typeName: TypeName | undefined,
): VariableDeclaration {
  return {
    kind: 'VariableDeclaration',
    start,
    end: cursor.end(),
    name: '',
    nameStart: start,
    unit: cursor.unit,
    container: cursor.container,
    role,
    typeName,
    location: undefined,
    visibility: 'internal',
    mutability: 'mutable',
    indexed: false,
    overrides: undefined,
    value: undefined,
  };
}

export function nameVariable(cursor: Cursor, variable: VariableDeclaration): VariableDeclaration {
  variable.nameStart = cursor.start();
  variable.name = cursor.name();
  variable.end = cursor.end();
  return variable;
}

function locationAt(cursor: Cursor, needsName: boolean): DataLocation | undefined {
  if (cursor.kind === Token.Memory) return 'memory';
  if (cursor.kind === Token.Storage) return 'storage';
  if (cursor.kind !== Token.Calldata) return undefined;
  // Before 0.5 `calldata` is a name.
  return isName(cursor.peek()) || (!needsName && cursor.newestMinor > 4) ? 'calldata' : undefined;
}

/** Any variable but a state variable. */
export function parseVariable(cursor: Cursor, role: VariableDeclaration['role']): VariableDeclaration {
  const start = cursor.start();
  const typeName = cursor.accept(Token.Var) ? undefined : parseType(cursor);
  const variable = newVariable(cursor, role, start, typeName);
  const needsName = role === 'local' || role === 'field';
  variable.indexed = cursor.accept(Token.Indexed);
  variable.location = locationAt(cursor, needsName);
  if (variable.location) cursor.advance();
  if (needsName || isName(cursor.kind)) return nameVariable(cursor, variable);
  variable.end = cursor.end();
  return variable;
}

/** Fills `parameters` as it goes, so that a caller who passes it keeps those before an error. */
export function parseParameters(
  cursor: Cursor,
  role: 'parameter' | 'return',
  parameters: VariableDeclaration[] = [],
): VariableDeclaration[] {
  cursor.expect(Token.OpenParenthesis);
  if (cursor.accept(Token.CloseParenthesis)) return parameters;
  do parameters.push(parseVariable(cursor, role));
  while (cursor.accept(Token.Comma));
  cursor.close(Token.CloseParenthesis);
  return parameters;
}
