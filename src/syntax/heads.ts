import type { Span } from '../core/source-file.ts';
import type { ContractDefinition, Member, SourceUnit } from './tree.ts';
import { type Node, walk } from './walk.ts';

/** A statement or declaration without the statements or members that it holds: what a formatter may wrap over lines. */
export interface Head extends Span {
  isStatement: boolean;
}

const holds = ({ start, end }: Span, offset: number) => start <= offset && offset < end;

function memberAt<Kind extends Span>(members: Kind[], offset: number): Kind | undefined {
  let low = 0;
  for (let high = members.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if ((members[middle]?.start ?? 0) <= offset) low = middle;
    else high = middle;
  }
  const member = members[low];
  return member && holds(member, offset) ? member : undefined;
}

/** The file's member around an offset, then the contract's, as far as there are any. */
export function membersAt(unit: SourceUnit, offset: number): (ContractDefinition | Member)[] {
  const outer = memberAt(unit.members, offset);
  const inner = outer?.kind === 'ContractDefinition' ? memberAt(outer.members, offset) : undefined;
  return [outer, inner].filter((member) => member !== undefined);
}

function statementHead(node: Node): Span | undefined {
  const upTo = (start: number, end: number) => ({ start, end });
  switch (node.kind) {
    case 'VariableStatement':
    case 'ExpressionStatement':
    case 'Return':
    case 'Emit':
    case 'Revert':
    case 'YulLet':
    case 'YulAssignment':
    case 'YulCall':
      return node;
    case 'Loop':
      return node.header;
    case 'If':
    case 'YulIf':
      return upTo(node.start, node.condition.end);
    case 'Try':
      return upTo(node.start, node.call.end);
    case 'YulSwitch':
      return upTo(node.start, node.subject.end);
    case 'Assembly':
    case 'YulFor':
    case 'YulFunction':
      return upTo(node.start, node.body.start);
    default:
      return undefined;
  }
}

/** Undefined outside declarations, and between a body's statements. */
export function headAt(unit: SourceUnit, offset: number): Head | undefined {
  const member = membersAt(unit, offset).at(-1);
  if (!member) return undefined;
  const body =
    member.kind === 'ContractDefinition' ? member.members[0] : member.kind === 'FunctionDefinition' && member.body;
  if (!body || offset < body.start)
    return { start: member.start, end: body ? body.start : member.end, isStatement: false };
  let found: Head | undefined;
  const visit = (node: Node) => {
    if (found || node.kind === 'SourceUnit' || !holds(node, offset)) return false;
    const statement = node.kind === 'Block' && memberAt(node.statements, offset);
    if (statement) walk(statement, visit);
    const head = statementHead(node);
    if (head && holds(head, offset)) found = { start: head.start, end: head.end, isStatement: true };
    return !found && node.kind !== 'Block';
  };
  walk(body, visit);
  return found;
}
