import type { ContractDefinition, Member } from '../../../syntax/tree.ts';
import type { Edit } from '../../rewrite.ts';
import { insert } from './edits.ts';
import { afterTrailingComment, indentationAt, joinLines, stepAt } from './indentation.ts';

/** Adds a declaration after `member`, with a blank line between them unless `isClose`. */
export function addMemberAfter(
  member: Exclude<Member, { kind: 'UsingDirective' }>,
  lines: readonly string[],
  isClose = false,
): Edit {
  const { unit } = member;
  const indentation = indentationAt(unit, member.start);
  const text = joinLines(lines, indentation, stepAt(unit, member.start));
  return insert(unit, afterTrailingComment(unit, member.end), `${isClose ? '' : '\n'}\n${indentation}${text}`);
}

/** Adds a line after the contract's opening brace, where no documentation comment can take it for its subject. */
export function addFirstMember(contract: ContractDefinition, line: string): Edit {
  const { unit, members, bases } = contract;
  const header = /(?:\/\/.*|\/\*[\s\S]*?\*\/|[^{])*\{/y;
  header.lastIndex = Math.max(bases.at(-1)?.end ?? contract.nameStart, contract.layoutBase?.end ?? 0);
  header.exec(unit.file.text);
  const indentation = indentationAt(unit, contract.start) + stepAt(unit, members[0]?.start ?? contract.start);
  const end = afterTrailingComment(unit, header.lastIndex);
  const isDocumentation = unit.file.text.slice(header.lastIndex, end).includes('///');
  return insert(unit, isDocumentation ? header.lastIndex : end, `\n${indentation}${line}`);
}
