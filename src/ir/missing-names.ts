import { once } from '../core/once.ts';
import type { Expression, Identifier, SourceUnit } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';
import type { Context } from './context.ts';

function storedIn(unit: SourceUnit): Set<string> {
  const names = new Set<string>();
  const add = (place: Expression | undefined): void => {
    let root = place;
    while (root?.kind === 'MemberAccess') root = root.base;
    if (root?.kind === 'Tuple') root.components.forEach(add);
    // Types, libraries and constants begin with a capital.
    else if (root?.kind === 'Identifier' && /^_*[a-z]/.test(root.name)) names.add(root.name);
  };
  walk(unit, (node) => {
    if (node.kind === 'Assignment') add(node.target);
    else if (node.kind === 'IndexAccess') add(node.base);
    else if (node.kind === 'Unary' && /^(\+\+|--|delete)$/.test(node.operator)) add(node.operand);
  });
  return names;
}

/** A name without a declaration that its file assigns to or indexes can only be a state variable of a missing base. */
export function isMissingVariable({ bindings, builder }: Context, expression: Expression): expression is Identifier {
  if (expression.kind !== 'Identifier' || bindings.referenceOf(expression)) return false;
  return once(builder.result.unit, storedIn).has(expression.name);
}

export function isMissingLibrary({ bindings }: Context, receiver: Expression): receiver is Identifier {
  return receiver.kind === 'Identifier' && !bindings.referenceOf(receiver) && /^[A-Z].*[a-z]/.test(receiver.name);
}

/** The name of a call such as `Library.layout()`, by which a missing library hands out its struct in storage. */
export function missingAccessor(context: Context, call: Expression): string | undefined {
  if (call.kind !== 'Call' || call.arguments.length > 0) return undefined;
  const { callee } = context.bindings.callOf(call);
  return callee.kind === 'MemberAccess' && isMissingLibrary(context, callee.base)
    ? `${callee.base.name}.${callee.name}()`
    : undefined;
}
