import { type Cursor, SYNTAX_ERROR, TOO_DEEP } from './cursor.ts';
import { isName, isWord, startsDeclaration, startsFileMember, Token } from './tokens.ts';

/** Indentation is looked for only this far back, which keeps recovery linear on a file of one line. */
const LONGEST_LINE = 400;
/** In tokens, and for the same reason. */
const LONGEST_PARAMETER_LIST = 200;

/** Takes over from a failed parse. Anything else that was thrown is a fault, and goes on up. */
export function resume(cursor: Cursor, thrown: unknown, depth: number): void {
  if (thrown !== SYNTAX_ERROR && thrown !== TOO_DEEP) throw thrown;
  cursor.depth = depth;
  cursor.peak = depth;
}

export function memberIsDamaged(cursor: Cursor): boolean {
  return cursor.errors > cursor.errorsBeforeMember;
}

/** Whether the token can only begin something at file level, or ends the file. */
export function leavesContract(cursor: Cursor, index: number): boolean {
  const kind = cursor.kindAt(index);
  if (kind === Token.End) return true;
  const next = cursor.kindAt(index + 1);
  if (kind === Token.Abstract) return next === Token.Contract;
  if (kind === Token.Import) return next === Token.String || next === Token.OpenBrace || next === Token.Star;
  return startsFileMember(kind) && isName(next);
}

/** Whether the token cannot be inside a Solidity function. A keyword misused as a name is not such a token. */
export function leavesFunction(cursor: Cursor, index: number): boolean {
  const kind = cursor.kindAt(index);
  const next = cursor.kindAt(index + 1);
  if (kind === Token.Function || kind === Token.Error) {
    return isName(next) && cursor.kindAt(index + 2) === Token.OpenParenthesis;
  }
  if (kind === Token.Constructor || kind === Token.Fallback || kind === Token.Receive) {
    if (next !== Token.OpenParenthesis || cursor.kindAt(index - 1) === Token.Dot) return false;
    const after = cursor.kindAt(
      cursor.afterGroup(index + 1, Token.OpenParenthesis, Token.CloseParenthesis, LONGEST_PARAMETER_LIST),
    );
    return after === Token.OpenBrace || isWord(after);
  }
  return leavesContract(cursor, index) || (startsDeclaration(kind) && (isName(next) || next === Token.OpenBrace));
}

/** Whether a contract starts here whose keyword is misspelled or missing. No valid declaration looks like this. */
export function resemblesContract(cursor: Cursor): boolean {
  if (!cursor.at(Token.Identifier) && !cursor.at(Token.Abstract)) return false;
  let distance = 1;
  while (distance < 3 && cursor.peek(distance) === Token.Identifier) distance++;
  return cursor.peek(distance) === Token.Is || cursor.peek(distance) === Token.OpenBrace;
}

function indentation(cursor: Cursor, index: number): number {
  const start = cursor.starts[index] ?? 0;
  const before = cursor.text.slice(Math.max(0, start - LONGEST_LINE), start);
  const line = before.slice(before.lastIndexOf('\n') + 1);
  return line.length - line.trimStart().length;
}

function isInsideMember(cursor: Cursor, index: number): boolean {
  return indentation(cursor, index) > indentation(cursor, cursor.memberIndex);
}

/** Whether the indented body at the cursor is still open when the next member begins. */
export function lacksClosingBrace(cursor: Cursor): boolean {
  if (!isInsideMember(cursor, cursor.index + 1)) return false;
  let depth = 1;
  for (let at = cursor.index + 1; depth > 0; at++) {
    const kind = cursor.kindAt(at);
    if (kind === Token.OpenBrace) depth++;
    else if (kind === Token.CloseBrace) depth--;
    else if (leavesFunction(cursor, at) && (kind !== Token.Function || !isInsideMember(cursor, at))) return true;
  }
  return false;
}

/** Whether the token begins a line that is indented no further than that of the token at `first`. */
export function startsSibling(cursor: Cursor, index: number, first: number): boolean {
  return cursor.startsLine(index) && indentation(cursor, index) <= indentation(cursor, first);
}

/** Whether the `}` that would end a function is one too many, in a file known to have one too many. */
export function endsFunctionEarly(cursor: Cursor): boolean {
  if (leavesFunction(cursor, cursor.index + 1)) return false;
  const next = cursor.peek();
  const statementFollows =
    next === Token.If || next === Token.Else || next === Token.For || next === Token.While || next === Token.Return;
  return statementFollows || isInsideMember(cursor, cursor.index) || isInsideMember(cursor, cursor.index + 1);
}

/** Likewise for a contract: another `}` is left over before the next contract. */
export function endsContractEarly(cursor: Cursor): boolean {
  let depth = 0;
  for (let at = cursor.index + 1; !leavesContract(cursor, at); at++) {
    const kind = cursor.kindAt(at);
    if (kind === Token.OpenBrace) depth++;
    else if (kind === Token.CloseBrace && --depth < 0) return true;
  }
  return false;
}

export function skipStrayBrace(cursor: Cursor, expected: string, echo: boolean): void {
  cursor.recovering ||= echo;
  cursor.complain(expected);
  cursor.surplusBraces--;
  cursor.seek(cursor.index + 1);
}

/**
 * Moves past the broken statement that starts at `first`. With `enterBlocks`, stops at the block after a broken
 * header, so that its statements are kept.
 */
export function skipStatement(cursor: Cursor, first: number, enterBlocks: boolean): void {
  const error = cursor.index;
  let braces = 0;
  let inAssembly = false;
  let inForHeader = false;
  let parentheses = 0;
  let at = first;
  for (; at < cursor.count; at++) {
    const kind = cursor.kindAt(at);
    const past = at >= error;
    if (past && at > first && leavesFunction(cursor, at)) {
      const yulFunction = inAssembly && kind === Token.Function && isInsideMember(cursor, at);
      if (!yulFunction) break;
    }
    if (past && at > first && braces === 0 && isWord(kind) && startsSibling(cursor, at, first)) break;
    if (kind === Token.Assembly) inAssembly = true;
    else if (kind === Token.For) inForHeader = cursor.kindAt(at + 1) === Token.OpenParenthesis;
    else if (kind === Token.OpenParenthesis) parentheses++;
    else if (kind === Token.CloseParenthesis) inForHeader = --parentheses > 0 && inForHeader;
    else if (kind === Token.OpenBrace) {
      const afterHeader = cursor.kindAt(at - 1) === Token.CloseParenthesis && cursor.kindAt(at + 2) !== Token.Colon;
      if (enterBlocks && past && at > first && braces === 0 && afterHeader && !inAssembly) break;
      braces++;
    } else if (kind === Token.CloseBrace) {
      if (braces === 0) break;
      const next = cursor.kindAt(at + 1);
      const continues = next === Token.CloseParenthesis || next === Token.OpenParenthesis || next === Token.Else;
      if (--braces === 0 && past && !continues) {
        at++;
        break;
      }
    } else if (braces === 0) {
      const ends =
        kind === Token.Semicolon
          ? !inForHeader
          : kind === Token.OpenString || (kind === Token.OpenComment && at === first);
      if (ends && past) {
        at++;
        break;
      }
    }
  }
  cursor.seek(at);
}

/** Moves past the rest of a broken header, and says whether a body follows. */
export function skipHeader(cursor: Cursor): boolean {
  let at = cursor.index;
  for (; !leavesFunction(cursor, at); at++) {
    const kind = cursor.kindAt(at);
    if (kind === Token.CloseBrace && cursor.surplusBraces > 0) cursor.surplusBraces--;
    else if (kind === Token.OpenBrace || kind === Token.CloseBrace) break;
    if (kind === Token.Semicolon) {
      cursor.seek(at + 1);
      return false;
    }
  }
  cursor.seek(at);
  return cursor.at(Token.OpenBrace);
}
