import type { Span } from '../../../core/source-file.ts';
import type {
  ContractDefinition,
  FunctionDefinition,
  Member,
  SourceUnit,
  VariableDeclaration,
} from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { insert, nextTokenAt, removeLine } from './edits.ts';
import { afterTrailingComment, indentationAt, joinLines, startsLine, stepAt } from './indentation.ts';

/** A variable's span stops short of its semicolon. */
function endOf(member: Member, unit: SourceUnit): number {
  return member.kind === 'VariableDeclaration' ? nextTokenAt(unit, member.end) + 1 : member.end;
}

/** Adds a declaration after `member`, with a blank line between them unless `isClose`. */
export function addMemberAfter(
  member: Exclude<Member, { kind: 'UsingDirective' }>,
  lines: readonly string[],
  isClose = false,
): Edit {
  const { unit } = member;
  const indentation = indentationAt(unit, member.start);
  const text = joinLines(lines, indentation, stepAt(unit, member.start));
  return insert(unit, afterTrailingComment(unit, endOf(member, unit)), `${isClose ? '' : '\n'}\n${indentation}${text}`);
}

/** After the brace that opens a contract, and a plain comment on its line. */
function afterOpeningBrace({ unit, bases, nameStart, layoutBase }: ContractDefinition): number {
  const header = /(?:\/\/.*|\/\*[\s\S]*?\*\/|[^{])*\{/y;
  header.lastIndex = Math.max(bases.at(-1)?.end ?? nameStart, layoutBase?.end ?? 0);
  header.exec(unit.file.text);
  const end = afterTrailingComment(unit, header.lastIndex);
  return unit.file.text.slice(header.lastIndex, end).includes('///') ? header.lastIndex : end;
}

/**
 * Adds a declaration at the top of a contract, where no documentation comment can take it for its subject.
 * The blank line below is an edit of its own, so that several declarations can share it.
 */
export function addFirstMember(contract: ContractDefinition, lines: readonly string[]): Edit[] {
  const { unit, members, start } = contract;
  const indentation = indentationAt(unit, start) + stepAt(unit, members[0]?.start ?? start);
  const at = afterOpeningBrace(contract);
  const isCrowded = /^\n[ \t]*\S/.test(unit.file.text.slice(at, at + 100));
  const declaration = insert(unit, at, lines.map((line) => `\n${indentation}${line}`).join(''));
  return isCrowded ? [declaration, insert(unit, at + 1, '\n')] : [declaration];
}

/**
 * A declaration with its comments: the one after it on its line, documentation above it, and other comments
 * above it unless they also head the declarations that follow.
 */
export function withComments(variable: VariableDeclaration | FunctionDefinition): Span {
  const { unit, container } = variable;
  const { text } = unit.file;
  const end = afterTrailingComment(unit, endOf(variable, unit));
  const members = container?.members ?? [];
  const previous = members[members.indexOf(variable) - 1];
  const from = previous
    ? afterTrailingComment(unit, endOf(previous, unit))
    : container
      ? afterOpeningBrace(container)
      : 0;
  const standsAlone = /^\n[ \t]*(?:\n|\/[/*]|\})/.test(text.slice(end, end + 200));
  let { start } = variable;
  const comments = [...text.slice(from, start).matchAll(/\/\/.*|\/\*[\s\S]*?\*\//g)];
  for (const { 0: comment, index } of comments.reverse()) {
    const isAdjacent = /^[ \t]*\n?[ \t]*$/.test(text.slice(from + index + comment.length, start));
    const isDocumentation = /^\/(?:\/\/(?!\/)|\*\*(?!\*))/.test(comment);
    if (!isDocumentation && !(isAdjacent && standsAlone)) break;
    start = from + index;
  }
  return { start, end };
}

/** Removes a declaration with its comments, and the blank line that would be left over. */
export function removeVariable(variable: VariableDeclaration | FunctionDefinition): Edit {
  const { unit } = variable;
  const edit = removeLine(unit, withComments(variable));
  const isSetApart =
    startsLine(unit, edit.start) &&
    /^\n\n\n/.test(unit.file.text.slice(edit.start - 2, edit.start) + unit.file.text[edit.end]);
  return isSetApart ? { ...edit, end: edit.end + 1 } : edit;
}
