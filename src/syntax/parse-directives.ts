import type { Cursor } from './cursor.ts';
import { bytesOfString } from './literals.ts';
import { takeString } from './parse-literals.ts';
import { startsDeclaration, Token } from './tokens.ts';
import type { ImportDirective, ImportedSymbol, PragmaDirective } from './tree.ts';

const UNBOUNDED = 9;

/** The x of the newest 0.x in a version range. The grammar needs no more, and loading `semver` would cost start-up time. */
function newestMinor(range: string): number {
  let newest = 0;
  for (const alternative of range.split('||')) {
    let bound = UNBOUNDED;
    for (const [, operator, minor, patch, hyphen] of alternative.matchAll(
      /([<>]=?)? ?"?\b0\.(\d+)(?:\.(\w+))?( -)?/g,
    )) {
      if (hyphen || operator?.startsWith('>')) continue;
      bound = Math.min(bound, Number(minor) - (operator === '<' && !Number(patch) ? 1 : 0));
    }
    newest = Math.max(newest, bound);
  }
  return newest;
}

export function parsePragma(cursor: Cursor): PragmaDirective {
  const start = cursor.start();
  cursor.advance();
  const name = cursor.name();
  let value = '';
  for (; ; value += cursor.take()) {
    const { kind } = cursor;
    if (kind === Token.Semicolon || kind <= Token.OpenString || kind === Token.Abstract || startsDeclaration(kind))
      break;
    if (value && cursor.start() > cursor.end()) value += ' ';
  }
  cursor.semicolon();
  if (name === 'solidity') cursor.newestMinor = newestMinor(value);
  return { kind: 'PragmaDirective', start, end: cursor.end(), name, value };
}

function parsePath(cursor: Cursor): string {
  if (!cursor.at(Token.String)) cursor.fail('a path in quotes');
  const text = takeString(cursor);
  return text.includes('\\') ? new TextDecoder().decode(bytesOfString({ form: 'string', text })) : text;
}

function parseAlias(cursor: Cursor): string | undefined {
  return cursor.accept(Token.As) ? cursor.name() : undefined;
}

function parseSymbols(cursor: Cursor): ImportedSymbol[] {
  const symbols: ImportedSymbol[] = [];
  do {
    const start = cursor.start();
    const name = cursor.name();
    const alias = parseAlias(cursor);
    symbols.push({ start, end: cursor.end(), name, alias });
  } while (cursor.accept(Token.Comma));
  cursor.close(Token.CloseBrace);
  return symbols;
}

export function parseImport(cursor: Cursor): ImportDirective {
  const start = cursor.start();
  let alias: string | undefined;
  let symbols: ImportedSymbol[] | undefined;
  cursor.advance();
  if (cursor.accept(Token.OpenBrace)) symbols = parseSymbols(cursor);
  else if (cursor.accept(Token.Star)) alias = parseAlias(cursor) ?? cursor.fail("'as'");
  if (symbols || alias) cursor.expect(Token.From);
  const path = parsePath(cursor);
  if (!symbols) alias ??= parseAlias(cursor);
  cursor.semicolon();
  return { kind: 'ImportDirective', start, end: cursor.end(), path, alias, symbols };
}
