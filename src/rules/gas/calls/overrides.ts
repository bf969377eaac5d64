import type { Program } from '../../../analysis/program.ts';
import type { FunctionDefinition } from '../../../syntax/tree.ts';
import { relativesOf } from '../editing/names.ts';

/** The other functions and modifiers of its name anywhere in its inheritance tree: overloads, overrides and overridden. */
export function namesakesOf(program: Program, definition: FunctionDefinition): FunctionDefinition[] {
  const { container, name } = definition;
  return [...(container ? relativesOf(program, container) : [])].flatMap(({ members }) =>
    members.filter(
      (member): member is FunctionDefinition =>
        member.kind === 'FunctionDefinition' && member.name === name && member !== definition,
    ),
  );
}
