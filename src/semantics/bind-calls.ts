import type { Call, ContractDefinition, Expression, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { ExpressionBinder } from './bind-expressions.ts';
import { type Meaning, meaningsOfMember, meaningsOfName } from './meanings.ts';
import type { CallBinding, CallTarget } from './model.ts';
import { chooseOverload, inParameterOrder, namedParameters } from './overloads.ts';
import { release } from './release.ts';
import { ADDRESS_PAYABLE, EMPTY_TUPLE, locationOf, resultType, UNKNOWN, withLocation } from './type-factory.ts';
import type { Type } from './types.ts';
import { plainBinding } from './unit-bindings.ts';

const CONVERSION: CallTarget = { kind: 'conversion' };
const ALLOCATION: CallTarget = { kind: 'allocation' };

/** Returns the type of the result. `emitted` says that only an event will do. */
export function bindCall(binder: ExpressionBinder, call: Call, emitted: boolean): Type {
  const { bindings } = binder;
  const binding = plainBinding(call);
  bindings.calls[call.id] = binding;
  for (const argument of call.arguments) binder.bind(argument);
  const wrappers = unwrapCallee(binder, binding);
  const { callee } = binding;
  let meaning: Meaning | undefined;
  if (callee.kind === 'Identifier') {
    const meanings = meaningsOfName(binder, callee);
    const fitting = emitted ? meanings.filter(({ reference }) => reference.kind === 'EventDefinition') : meanings;
    meaning = chooseOverload(binder, fitting, call, undefined);
    binder.record(callee, meaning);
  } else if (callee.kind === 'MemberAccess') {
    binder.bind(callee.base);
    meaning = chooseOverload(binder, meaningsOfMember(binder, callee, call), call, callee.base);
    binder.record(callee, meaning);
  } else binder.bind(callee);
  const type = bindings.typeOf(callee);
  if (wrappers) for (const wrapper of wrappers) bindings.types[wrapper.id] = type;

  if (type.kind === 'type') return bindConstruction(binder, call, binding, type.of);
  if (callee.kind === 'New') bindCreation(call, binding, type);
  else if (type.kind === 'function' || meaning?.access === 'external') {
    binding.target = targetOf(meaning, type.kind === 'function' && type.external);
    if (meaning && call.names) binding.arguments = inParameterOrder(call, namedParameters(meaning)) ?? call.arguments;
  }
  const { target } = binding;
  if (callee.kind === 'MemberAccess') {
    if (meaning?.access === 'attached') binding.arguments = [callee.base, ...binding.arguments];
    else if (target.kind === 'external' || target.kind === 'builtin' || target.kind === 'unknown') {
      binding.receiver = callee.base;
    }
  }
  if (target.kind === 'builtin' && target.name === 'type') return { kind: 'metaType', of: namedType(binder, call, 0) };
  if (target.kind === 'builtin' && target.name === 'abi.decode') return decoded(namedType(binder, call, 1));
  if (type.kind === 'function') return resultType(type.returns);
  return emitted ? EMPTY_TUPLE : UNKNOWN;
}

/** Moves `binding.callee` inside parentheses and call options, and returns the nodes that it passed. */
function unwrapCallee(binder: ExpressionBinder, binding: CallBinding): Expression[] | undefined {
  let wrappers: Expression[] | undefined;
  for (;;) {
    const { callee } = binding;
    if (callee.kind === 'Tuple' && callee.components.length === 1 && callee.components[0]) {
      binding.callee = callee.components[0];
    } else if (callee.kind === 'CallOptions') {
      for (const [index, value] of callee.values.entries()) setOption(binder, binding, callee.names[index], value);
      binding.callee = callee.callee;
    } else if (callee.kind === 'Call' && callee.callee.kind === 'MemberAccess' && binder.releases.lowest < release(7)) {
      const { name, base } = callee.callee;
      const [value] = callee.arguments;
      if ((name !== 'value' && name !== 'gas') || !value || callee.arguments.length > 1) return wrappers;
      setOption(binder, binding, name, value);
      binding.callee = base;
    } else return wrappers;
    wrappers ??= [];
    wrappers.push(callee);
  }
}

function setOption(binder: ExpressionBinder, binding: CallBinding, name: string | undefined, value: Expression): void {
  binder.bind(value);
  // The outermost, which is seen first, is set last at run time.
  if (name === 'value' || name === 'gas' || name === 'salt') binding[name] ??= value;
}

function targetOf(meaning: Meaning | undefined, external: boolean): CallTarget {
  const reference = meaning?.reference;
  switch (reference?.kind) {
    case 'Builtin':
      return { kind: 'builtin', name: reference.name };
    case 'EventDefinition':
      return { kind: 'event', definition: reference };
    case 'ErrorDefinition':
      return { kind: 'error', definition: reference };
    case 'VariableDeclaration':
      return meaning?.access === 'external'
        ? { kind: 'external', definition: reference }
        : { kind: 'pointer', external };
    case 'FunctionDefinition': {
      if (meaning?.access === 'external') return { kind: 'external', definition: reference };
      if (meaning?.access === 'super') return { kind: 'internal', definition: reference, lookup: 'super' };
      const lookup = meaning?.access === 'plain' && isOverridable(reference) ? 'virtual' : 'static';
      return { kind: 'internal', definition: reference, lookup };
    }
    default:
      return { kind: 'pointer', external };
  }
}

/** The keyword `virtual` is not asked for: before 0.6 it is implied, and later nothing may override without it. */
export function isOverridable({ container, visibility }: FunctionDefinition): boolean {
  return container !== undefined && container.form !== 'library' && visibility !== 'private';
}

function bindCreation(call: Call, binding: CallBinding, type: Type): void {
  const made = type.kind === 'function' ? type.returns[0] : undefined;
  if (made && locationOf(made)) {
    binding.target = ALLOCATION;
    return;
  }
  const definition = made?.kind === 'contract' ? made.definition : undefined;
  binding.target = { kind: 'creation', definition };
  if (definition) binding.arguments = inParameterOrder(call, constructorParameters(definition)) ?? call.arguments;
}

export function constructorOf(contract: ContractDefinition): FunctionDefinition | undefined {
  for (const member of contract.members) {
    if (member.kind === 'FunctionDefinition' && member.form === 'constructor') return member;
  }
  return undefined;
}

function constructorParameters(contract: ContractDefinition): VariableDeclaration[] {
  return constructorOf(contract)?.parameters ?? [];
}

function bindConstruction(binder: ExpressionBinder, call: Call, binding: CallBinding, type: Type): Type {
  if (type.kind === 'struct') {
    binding.target = { kind: 'struct', definition: type.definition };
    binding.arguments = inParameterOrder(call, type.definition.fields) ?? call.arguments;
    return withLocation(type, 'memory');
  }
  binding.target = CONVERSION;
  const [argument] = call.arguments;
  const from = argument ? binder.bindings.typeOf(argument) : UNKNOWN;
  const { highest } = binder.releases;
  if (type.kind === 'address' && highest >= release(5) && highest < release(8) && convertsToPayable(binder, from)) {
    return ADDRESS_PAYABLE;
  }
  return withLocation(type, locationOf(from) ?? 'memory');
}

function convertsToPayable({ program }: ExpressionBinder, type: Type): boolean {
  if (type.kind === 'address') return type.payable;
  if (type.kind !== 'contract') return type.kind !== 'unknown';
  const { functions } = program.contract(type.definition);
  return functions.some(
    ({ form, mutability }) => form === 'receive' || (form === 'fallback' && mutability === 'payable'),
  );
}

/** The type, or tuple of types, that an argument spells. */
function namedType(binder: ExpressionBinder, call: Call, index: number): Type {
  const argument = call.arguments[index];
  const type = argument ? binder.bindings.typeOf(argument) : UNKNOWN;
  const named = (each: Type | undefined) => (each?.kind === 'type' ? each.of : UNKNOWN);
  return type.kind === 'tuple' ? { kind: 'tuple', components: type.components.map(named) } : named(type);
}

function decoded(type: Type): Type {
  if (type.kind === 'tuple') return { kind: 'tuple', components: type.components.map((each) => each && decoded(each)) };
  return type.kind === 'address' ? ADDRESS_PAYABLE : withLocation(type, 'memory');
}
