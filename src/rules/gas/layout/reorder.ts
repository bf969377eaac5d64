import type { Program } from '../../../analysis/program.ts';
import type { ContractDefinition } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import { insert } from '../editing/edits.ts';
import { indentationAt, startsLine } from '../editing/indentation.ts';
import { removeVariable, withComments } from '../editing/members.ts';
import { mentionsOf } from '../mentions.ts';
import type { Packing } from './packing.ts';
import { finalsOf } from './proxied.ts';

/** Moves declarations with their comments. All others stay where they are. */
export function reorder(program: Program, home: ContractDefinition, { order, moved, neighbours }: Packing) {
  const { unit } = home;
  const staying = order.filter((variable) => !moved.includes(variable));
  const [first] = staying;
  if (!first || !order.every((variable) => startsLine(unit, variable.start)))
    return 'its declarations do not stand on lines of their own';
  const edits: Edit[] = [];
  for (const [index, variable] of order.entries()) {
    if (!moved.includes(variable)) continue;
    const text = unit.file.slice(withComments(variable));
    const previous = order.slice(0, index).findLast((other) => staying.includes(other));
    const gap = `\n${indentationAt(unit, (previous ?? first).start)}`;
    edits.push(
      removeVariable(variable),
      previous
        ? insert(unit, withComments(previous).end, gap + text)
        : insert(unit, withComments(first).start, text + gap),
    );
  }
  // The plan counts on the other variables, so it waits for any rewrite of theirs.
  const declarations = finalsOf(program, home)
    .flatMap(({ model }) => model.stateVariables)
    .filter((variable) => variable.mutability === 'mutable' && program.isUsers(variable.unit));
  return {
    summary: `Move ${listOf(moved.map(({ name }) => name))} to share a storage slot`,
    edits,
    affects: [
      ...declarations.map((variable) => ({ unit: variable.unit, span: variable })),
      ...neighbours.flatMap((variable) => mentionsOf(program, variable)),
    ],
  };
}
