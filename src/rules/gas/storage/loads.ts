import { targetsOf } from '../../../analysis/actions.ts';
import { Effect, type Footprint } from '../../../analysis/footprint.ts';
import { footprintsOf } from '../../../analysis/footprints.ts';
import { once } from '../../../core/once.ts';
import { locationOf, sameType } from '../../../semantics/semantics.ts';
import type { Call, Expression, FunctionDefinition, VariableDeclaration } from '../../../syntax/tree.ts';
import type { Node } from '../../../syntax/walk.ts';
import { codeAt } from '../../evidence.ts';
import type { Edit } from '../../rewrite.ts';
import { type Body, bare, bodyOf } from '../body.ts';
import { insert, replace } from '../editing/edits.ts';
import { isCompound } from '../editing/expressions.ts';
import { typeText } from '../editing/names.ts';
import { actionsOf, footprintOf } from '../order.ts';

/** Getters that call getters are followed this far, which also ends recursion. */
const DEEPEST_GETTER = 4;

/** The type of a local that could hold its value; undefined for arrays, structs and what is unknown. */
export function valueTypeOf(body: Body, expression: Expression): string | undefined {
  const type = body.bindings.typeOf(expression);
  return locationOf(type) ? undefined : typeText(body, type);
}

/** The one function that an internal call runs, whichever heir is deployed. */
export function soleTarget(body: Body, call: Call): FunctionDefinition | undefined {
  const { target } = body.bindings.callOf(call);
  const [first, ...others] =
    (target.kind === 'internal' && footprintsOf(body.program).targets(target, body.owner)) || [];
  return others.length === 0 && first?.body && !first.damaged ? first : undefined;
}

/** Equal for expressions that compute the same thing from the same variables, such as `balanceOf(x)` and `balances[x]`. */
export function keyOf(
  body: Body,
  expression: Expression,
  given = new Map<VariableDeclaration, string>(),
  depth = 0,
): string {
  const node = bare(expression);
  const key = (inner: Expression) => keyOf(body, inner, given, depth);
  const variable = body.variableOf(node);
  switch (node.kind) {
    case 'Identifier':
      return variable
        ? (given.get(variable) ?? `${node.name}@${variable.start}@${variable.unit.file.path}`)
        : node.name;
    case 'MemberAccess':
      return `${key(node.base)}.${node.name}`;
    case 'IndexAccess':
      return `${key(node.base)}[${node.index ? key(node.index) : ''}]`;
    case 'Literal':
      return body.text(node);
    case 'TypeExpression':
      return codeAt(body.at(node));
    case 'Binary':
      // Arithmetic takes its width from its operands' types, which a getter's parameters may have changed.
      if (depth > 0 || node.left.kind === 'Binary') break;
      return `(${key(node.left)}${node.operator}${key(node.right)})${body.isUnchecked(node) ? '!' : ''}`;
    case 'Call': {
      const { target, arguments: values } = body.bindings.callOf(node);
      const getter = depth < DEEPEST_GETTER ? soleTarget(body, node) : undefined;
      const returned = getter && returnedBy(bodyOf(body.program, getter), getter);
      const { semantics } = body.program;
      const isExact = getter?.parameters.every(
        (parameter, index) =>
          values[index] && sameType(semantics.typeOfVariable(parameter), body.bindings.typeOf(values[index])),
      );
      // An argument that the getter ignores may still revert.
      const used = getter && returned && footprintOf(bodyOf(body.program, getter), returned).uses;
      if (getter && returned && isExact && getter.parameters.every((parameter) => used?.has(parameter))) {
        const passed = new Map(
          getter.parameters.map((parameter, index) => [parameter, key(values[index] as Expression)]),
        );
        return keyOf(bodyOf(body.program, getter), returned, passed, depth + 1);
      }
      if (depth === 0 || target.kind === 'conversion') {
        // One name may stand for different functions in a contract, its modifier's base and a library.
        const home =
          target.kind === 'internal' ? `@${target.definition.start}@${target.definition.unit.file.path}` : '';
        return `${key(node.callee)}${home}(${values.map(key).join()})`;
      }
    }
  }
  // Anything else is equal only to the same text in the same function.
  const locals = [...footprintOf(body, node).uses].map(({ start }) => start);
  return `${body.text(node)}@${body.owner.start}@${body.unit.file.path}@${locals}@${[...given.values()]}@${body.isUnchecked(node)}`;
}

/** The expression of a function that does nothing but return it, in the declared type. */
function returnedBy(body: Body, { modifiers, returns, body: block }: FunctionDefinition): Expression | undefined {
  const [only, ...others] = block?.statements ?? [];
  if (only?.kind !== 'Return' || !only.value || others.length + modifiers.length > 0 || !returns[0]) return undefined;
  const isExact = sameType(body.bindings.typeOf(only.value), body.program.semantics.typeOfVariable(returns[0]));
  return isExact ? only.value : undefined;
}

export function isTarget(body: Body, expression: Expression): boolean {
  let outer = body.parentOf(expression);
  while (outer?.kind === 'Tuple') outer = body.parentOf(outer);
  return outer !== undefined && targetsOf(outer).includes(expression);
}

/** A value in storage that can be read, written or copied to a local. */
export function isStoredValue(body: Body, node: Node): node is Expression {
  if (node.kind !== 'Identifier' && node.kind !== 'MemberAccess' && node.kind !== 'IndexAccess') return false;
  const container = node.kind === 'MemberAccess' ? body.bindings.typeOf(node.base) : undefined;
  if (container?.kind === 'array' && container.length !== undefined) return false;
  return actionsOf(body).regionOf(node) !== undefined && valueTypeOf(body, node) !== undefined;
}

/** Before 0.6 a store to `length` also clears the elements that it cuts off. */
export const isResizing = (body: Body, target: Expression) =>
  target.kind === 'MemberAccess' && body.bindings.typeOf(target.base).kind !== 'struct' && target.name === 'length';

function findLoads(body: Body): Expression[] {
  return body.nodes.filter((node): node is Expression => {
    const isCall = node.kind === 'Call' && body.bindings.callOf(node).target.kind === 'internal';
    if (!isCall && !isStoredValue(body, node)) return false;
    const load = node as Expression;
    if (!body.statementOf(load) || !valueTypeOf(body, load)) return false;
    if (isTarget(body, load) && !updateOf(body, load)) return false;
    const footprint = footprintOf(body, load);
    return footprint.isRepeatable && footprint.reads.size > 0 && body.parentOf(load)?.kind !== 'ExpressionStatement';
  });
}

/** What a local could stand in for: reads of values in storage, directly or by a function that does nothing else. */
export const loadsOf = (body: Body) => once(body, findLoads);

/** The `x += y` or `x++` of which it is the target, if that is a whole statement. */
function updateOf(body: Body, target: Expression) {
  const update = body.parentOf(target);
  if (!update || body.parentOf(update)?.kind !== 'ExpressionStatement') return undefined;
  if (update.kind === 'Assignment') return update.operator && update.target === target ? update : undefined;
  return update.kind === 'Unary' && (update.operator === '++' || update.operator === '--') ? update : undefined;
}

/** Makes a load use `name`. An update still stores: `x -= y` becomes `x = name - y`. */
export function useInstead(body: Body, load: Expression, name: string): Edit[] {
  const { unit } = body;
  const update = updateOf(body, load);
  if (!update) return [replace(unit, load, name)];
  if (update.kind === 'Unary') return [replace(unit, update, `${body.text(load)} = ${name} ${update.operator[0]} 1`)];
  const [open, close] = isCompound(update.value) ? ['(', [insert(unit, update.end, ')')]] : ['', []];
  const gap = { start: load.end, end: update.value.start };
  const text = body
    .text(gap)
    .replace(/(?<=^(?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*)[-+*/%&|^<>]+=/, `= ${name} ${update.operator}`);
  return [replace(unit, gap, text + open), ...close];
}

/** What decides which slot a place names: its keys and bounds, without the value in it. */
export function addressOf(body: Body, place: Expression): Footprint {
  const footprint = footprintOf(body, place);
  const region = actionsOf(body).regionOf(place);
  const isInKey = actionsOf(body)
    .within(place)
    .some((action) => action.node !== place && region && action.footprint.reads.has(region));
  if (region && !isInKey) footprint.reads = new Set([...footprint.reads].filter((read) => read !== region));
  return footprint;
}

/** Whether it only runs on the way to a revert, where gas hardly matters. */
export function isOnFailure(body: Body, expression: Expression): boolean {
  return body.statementOf(expression)?.kind === 'Revert';
}

/** Whether dropping it or evaluating it elsewhere cannot show. */
export const isHarmless = (footprint: Footprint) =>
  footprint.isRepeatable && !footprint.has(Effect.Reverts | Effect.Wraps);
