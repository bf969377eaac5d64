import type { Cursor } from './cursor.ts';
import { parseList } from './parse-expressions.ts';
import { parseBlock } from './parse-statements.ts';
import { mutabilityOf, parseNamePath, parseParameters, visibilityOf } from './parse-types.ts';
import { lacksClosingBrace, memberIsDamaged, resume, skipHeader } from './recovery.ts';
import { isName, Token } from './tokens.ts';
import type { FunctionDefinition, Invocation, NamePath } from './tree.ts';

export function parseInvocation(cursor: Cursor): Invocation {
  const path = parseNamePath(cursor);
  const values = cursor.at(Token.OpenParenthesis) ? parseList(cursor, Token.CloseParenthesis) : undefined;
  return { kind: 'Invocation', start: path.start, end: cursor.end(), path, arguments: values };
}

export function parseOverrides(cursor: Cursor): NamePath[] {
  const paths: NamePath[] = [];
  cursor.advance();
  if (cursor.accept(Token.OpenParenthesis)) {
    do paths.push(parseNamePath(cursor));
    while (cursor.accept(Token.Comma));
    cursor.close(Token.CloseParenthesis);
  }
  return paths;
}

/** A function with a broken header keeps what was read of it, and its body. */
export function parseFunction(cursor: Cursor, form: FunctionDefinition['form']): FunctionDefinition {
  const start = cursor.start();
  const { container } = cursor;
  const definition: FunctionDefinition = {
    kind: 'FunctionDefinition',
    start,
    end: start,
    name: '',
    nameStart: start,
    unit: cursor.unit,
    container,
    form,
    parameters: [],
    returns: [],
    visibility: container && form !== 'modifier' ? 'public' : 'internal',
    visibilityStated: false,
    mutability: 'nonpayable',
    virtual: false,
    overrides: undefined,
    modifiers: [],
    body: undefined,
    damaged: false,
  };
  let hasBody: boolean;
  try {
    hasBody = parseHeader(cursor, definition);
  } catch (thrown) {
    resume(cursor, thrown, 0);
    hasBody = skipHeader(cursor);
  }
  cursor.inModifier = form === 'modifier';
  cursor.unclosed = hasBody && cursor.surplusBraces < 0 && lacksClosingBrace(cursor);
  if (hasBody) definition.body = parseBlock(cursor);
  definition.end = cursor.end();
  definition.damaged = memberIsDamaged(cursor);
  return definition;
}

/** Says whether a body follows. */
function parseHeader(cursor: Cursor, definition: FunctionDefinition): boolean {
  const { form } = definition;
  cursor.advance();
  if (form === 'function' && cursor.at(Token.OpenParenthesis)) definition.form = 'fallback';
  else if (form === 'function' || form === 'modifier') {
    definition.nameStart = cursor.start();
    const name = cursor.name();
    if (form === 'function' && name === cursor.container?.name) definition.form = 'constructor';
    else definition.name = name;
  }
  if (form !== 'modifier' || cursor.at(Token.OpenParenthesis))
    parseParameters(cursor, 'parameter', definition.parameters);
  for (;;) {
    const { kind } = cursor;
    const visibility = visibilityOf(kind);
    const mutability = mutabilityOf(kind);
    if (visibility) {
      definition.visibility = visibility;
      definition.visibilityStated = true;
      cursor.advance();
    } else if (mutability) {
      definition.mutability = mutability;
      cursor.advance();
    } else if (cursor.newestMinor >= 6 && cursor.accept(Token.Virtual)) definition.virtual = true;
    else if (cursor.newestMinor >= 6 && kind === Token.Override) definition.overrides = parseOverrides(cursor);
    else if (isName(kind) && definition.form !== 'modifier') definition.modifiers.push(parseInvocation(cursor));
    else break;
  }
  if (cursor.accept(Token.Returns)) parseParameters(cursor, 'return', definition.returns);
  if (cursor.at(Token.OpenBrace)) return true;
  if (!cursor.accept(Token.Semicolon)) cursor.fail("'{' or ';'");
  return false;
}
