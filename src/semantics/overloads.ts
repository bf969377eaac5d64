import type { Call, Expression, VariableDeclaration } from '../syntax/tree.ts';
import type { ExpressionBinder } from './bind-expressions.ts';
import { sameType } from './conversions.ts';
import type { Meaning } from './meanings.ts';
import { UNKNOWN } from './type-factory.ts';
import type { Type } from './types.ts';

/** Penalties for one argument. Any number of the lighter ones together stay below one of the next. */
const CONVERTED = 1;
const UNCERTAIN = 2 ** 10;
const MISMATCHED = 2 ** 20;
const IMPOSSIBLE = Number.POSITIVE_INFINITY;

/**
 * The meaning that fits the bound arguments best; of equals the first, which is the most derived.
 * Undefined if none takes that many arguments, as when the right overload is in a missing base.
 */
export function chooseOverload(
  binder: ExpressionBinder,
  meanings: readonly Meaning[],
  call: Call,
  receiver: Expression | undefined,
): Meaning | undefined {
  let best: Meaning | undefined;
  let lowest = IMPOSSIBLE;
  for (const meaning of meanings) {
    if (!takes(meaning, call.arguments.length)) continue;
    if (meanings.length === 1) return meaning;
    const penalty = penaltyOf(binder, meaning, call, receiver);
    if (penalty >= lowest) continue;
    best = meaning;
    lowest = penalty;
  }
  return best;
}

/** Undefined if the names of the arguments are not those of the parameters. */
export function inParameterOrder(call: Call, parameters: readonly VariableDeclaration[]): Expression[] | undefined {
  const { names } = call;
  if (!names) return call.arguments;
  const byName = new Map(names.map((name, index) => [name, call.arguments[index]]));
  const ordered = parameters.flatMap(({ name }) => byName.get(name) ?? []);
  return ordered.length === names.length ? ordered : undefined;
}

/** The parameters that named arguments refer to. */
export function namedParameters({ reference, access }: Meaning): readonly VariableDeclaration[] {
  switch (reference.kind) {
    case 'FunctionDefinition':
      return access === 'attached' ? reference.parameters.slice(1) : reference.parameters;
    case 'EventDefinition':
    case 'ErrorDefinition':
      return reference.parameters;
    default:
      return [];
  }
}

function takes(meaning: Meaning, count: number): boolean {
  const { type } = meaning;
  if (type.kind !== 'function') return type.kind === 'type' || type.kind === 'unknown';
  if (meaning.access === 'builtin' && meaning.variadic) return true;
  // An unknown type may hide a getter's keys.
  if (meaning.reference.kind === 'VariableDeclaration' && type.returns[0]?.kind === 'unknown') return true;
  return type.parameters.length === count + (meaning.access === 'attached' ? 1 : 0);
}

function penaltyOf(binder: ExpressionBinder, meaning: Meaning, call: Call, receiver: Expression | undefined): number {
  if (meaning.type.kind !== 'function' || (meaning.access === 'builtin' && meaning.variadic)) return UNCERTAIN;
  const { parameters } = meaning.type;
  const ordered = call.names ? inParameterOrder(call, namedParameters(meaning)) : call.arguments;
  let penalty = ordered ? 0 : MISMATCHED * parameters.length;
  let index = 0;
  if (meaning.access === 'attached' && receiver) penalty += argumentPenalty(binder, receiver, parameters[index++]);
  for (const argument of ordered ?? []) penalty += argumentPenalty(binder, argument, parameters[index++]);
  return penalty;
}

function argumentPenalty(binder: ExpressionBinder, argument: Expression, parameter: Type = UNKNOWN): number {
  const type = binder.bindings.typeOf(argument);
  // What a missing import hides is more likely a parameter of missing type than one of a known type.
  if (type.kind === 'unknown') return parameter.kind === 'unknown' ? CONVERTED : UNCERTAIN;
  if (parameter.kind === 'unknown') return UNCERTAIN;
  // Whether an address is payable depends on the release, which may be a guess.
  if (type.kind === 'address' && parameter.kind === 'address' && parameter.payable && !type.payable) return UNCERTAIN;
  if (!binder.conversions.allows(type, parameter)) return MISMATCHED;
  return sameType(type, parameter) ? 0 : CONVERTED;
}
