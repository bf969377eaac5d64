import type { Program } from '../../../analysis/program.ts';
import type { Call, FunctionDefinition } from '../../../syntax/tree.ts';
import { type Body, bodiesOf } from '../body.ts';
import { relativesOf } from '../editing/names.ts';

/** Whether `callee` is another plain function of the contract that `body` is in, so that names mean the same in both. */
export function isHelperOf({ owner }: Body, callee: FunctionDefinition): boolean {
  return (
    callee !== owner &&
    callee.form === 'function' &&
    callee.container !== undefined &&
    callee.container === owner.container
  );
}

/**
 * Wherever a contract's function is named, with the call if it is called by its bare name.
 * Undefined if it shares its name, or if code that is not here may use it.
 */
export function callersOf(
  program: Program,
  definition: FunctionDefinition,
): { caller: Body; call: Call | undefined }[] | undefined {
  const { container, name, visibility } = definition;
  if (container?.form !== 'contract') return undefined;
  const relatives = [...relativesOf(program, container)];
  const family = [container, ...program.heirsOf(container)];
  const isOpen = visibility !== 'private' && !family.some((member) => program.semantics.contract(member).deployable);
  const namesakes = relatives.flatMap(({ members }) =>
    members.filter((member) => 'name' in member && member.name === name),
  );
  if (isOpen || namesakes.length > 1 || relatives.some(({ unit }) => unit.problems.length > 0)) return undefined;
  const units = new Set(relatives.map(({ unit }) => unit));
  return [...units]
    .flatMap((unit) => bodiesOf(program, unit))
    .flatMap((caller) =>
      caller.nodes.flatMap((node) => {
        if ((node.kind !== 'Identifier' && node.kind !== 'MemberAccess') || node.name !== name) return [];
        if (caller.bindings.referenceOf(node) !== definition) return [];
        const parent = caller.parentOf(node);
        const isCalled = node.kind === 'Identifier' && parent?.kind === 'Call' && parent.callee === node;
        return { caller, call: isCalled ? parent : undefined };
      }),
    );
}
