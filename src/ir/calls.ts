import type { CallBinding } from '../semantics/model.ts';
import { isStorageReference } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type { Call, Expression, VariableDeclaration } from '../syntax/tree.ts';
import { NO_OPERANDS } from './builder.ts';
import { type Context, operation } from './context.ts';
import { invoke, lower, lowerAs, lowerBase, lowerValue, lowerValues } from './expressions.ts';
import {
  ADDRESS_TYPE,
  type CallForm,
  type ExternalCall,
  type Instruction,
  SIGNED_WORD_TYPE,
  UNKNOWN_TYPE,
  WORD_TYPE,
} from './instructions.ts';
import { isMissingLibrary } from './missing-names.ts';

const RAW_CALLS = new Map<string, CallForm>(
  (['call', 'staticcall', 'delegatecall', 'callcode', 'send', 'transfer'] as const).map((form) => [
    `address.${form}`,
    form,
  ]),
);

/** With no declaration to go by, a call whose result is used is taken for a query unless it is named like an action. */
const ACTION_NAME =
  /^(safe)?(transfer|approve|swap|mint|burn|deposit|withdraw|send|redeem|borrow|repay|claim|exec|exchange|exact|addLiq|removeLiq|create)/i;

const SAFE_MATH = new Map([
  ['add', '+'],
  ['sub', '-'],
  ['mul', '*'],
  ['div', '/'],
  ['mod', '%'],
]);

/** Token helpers that every published library offers under these names, and how many arguments they take with the token. */
const TOKEN_HELPERS = new Map([
  ['safeTransfer', 3],
  ['safeTransferFrom', 4],
  ['safeApprove', 3],
]);

/** `discarded` says that the call is a statement of its own. */
export function lowerCall(context: Context, call: Call, discarded = false): Instruction {
  const { builder, bindings } = context;
  const binding = bindings.callOf(call);
  const { target } = binding;
  const type = bindings.typeOf(call);
  switch (target.kind) {
    case 'internal':
      return invoke(
        context,
        target.definition,
        target.lookup,
        lowerArguments(context, binding.arguments, target.definition.parameters),
        type,
        call,
      );
    case 'external': {
      const { definition } = target;
      const isQuery =
        definition.kind === 'VariableDeclaration' ||
        definition.mutability === 'view' ||
        definition.mutability === 'pure';
      const instruction = external(
        context,
        call,
        binding,
        isQuery && context.hasStaticCalls ? 'staticcall' : 'call',
        'typed',
        binding.receiver,
      );
      instruction.name = definition.name;
      instruction.declaration = definition;
      return instruction;
    }
    case 'pointer':
      return lowerPointerCall(context, call, binding, type);
    case 'builtin':
      return lowerBuiltinCall(context, call, binding, target.name, type);
    case 'conversion':
      return lowerConversion(context, call, binding.arguments[0], type);
    case 'struct':
      return builder.emit('allocate', lowerValues(context, binding.arguments), type, call);
    case 'allocation':
      return builder.emit('allocate', lowerValues(context, binding.arguments), type, call, 'length');
    case 'event': {
      const instruction = builder.emit(
        'emit',
        lowerValues(context, binding.arguments),
        type,
        call,
        target.definition.name,
      );
      instruction.declaration = target.definition;
      return instruction;
    }
    case 'error':
      return operation(context, 'error', lowerValues(context, binding.arguments), type, call);
    case 'creation': {
      const instruction = external(context, call, binding, 'create', 'typed', undefined);
      instruction.name = target.definition?.name ?? '';
      instruction.declaration = target.definition;
      return instruction;
    }
    case 'unknown':
      return lowerUnknownCall(context, call, binding, discarded);
  }
}

export function lowerArguments(
  context: Context,
  values: Expression[],
  parameters: VariableDeclaration[],
): Instruction[] {
  return values.map((value, at) => {
    const parameter = parameters[at];
    if (parameter?.location === 'storage') return lowerBase(context, value);
    return lowerAs(context, value, parameter ? context.semantics.typeOfVariable(parameter) : UNKNOWN_TYPE);
  });
}

function external(
  context: Context,
  call: Call,
  binding: CallBinding,
  form: CallForm,
  style: ExternalCall['style'],
  receiver: Expression | undefined,
): Instruction {
  const optional = (expression: Expression | undefined) => expression && lowerValue(context, expression);
  const details: ExternalCall = {
    form,
    style,
    target: optional(receiver),
    value: optional(binding.value),
    gas: optional(binding.gas),
    salt: optional(binding.salt),
    caught: false,
  };
  const operands = lowerValues(context, binding.arguments);
  if (form === 'send' || form === 'transfer') details.value = operands.pop();
  const instruction = context.builder.emit('call', operands, context.bindings.typeOf(call), call);
  instruction.call = details;
  return instruction;
}

function lowerPointerCall(context: Context, call: Call, binding: CallBinding, type: Type): Instruction {
  const pointer = context.bindings.typeOf(binding.callee);
  if (pointer.kind === 'function' && pointer.external) {
    const isQuery = pointer.mutability === 'view' || pointer.mutability === 'pure';
    return external(context, call, binding, isQuery ? 'staticcall' : 'call', 'typed', binding.callee);
  }
  const parameters = pointer.kind === 'function' ? pointer.parameters : [];
  const operands = [
    lowerValue(context, binding.callee),
    ...binding.arguments.map((value, at) => lowerAs(context, value, parameters[at] ?? UNKNOWN_TYPE)),
  ];
  const instruction = context.builder.emit('invoke', operands, type, call);
  instruction.callee = { lookup: 'pointer' };
  return instruction;
}

function lowerBuiltinCall(context: Context, call: Call, binding: CallBinding, name: string, type: Type): Instruction {
  const { builder } = context;
  const form = RAW_CALLS.get(name);
  if (form) return external(context, call, binding, form, form === 'transfer' ? 'typed' : 'raw', binding.receiver);
  if ((name === 'array.push' || name === 'array.pop') && binding.receiver) {
    return lowerResize(
      context,
      call,
      lowerBase(context, binding.receiver),
      name === 'array.push',
      binding.arguments[0],
    );
  }
  const [first] = binding.arguments;
  if (first && (name === 'valueType.wrap' || name === 'valueType.unwrap')) return lowerValue(context, first);
  if (name === 'gasleft') return builder.emit('environment', NO_OPERANDS, type, call, 'msg.gas');
  // The second argument of `abi.decode` is a list of types.
  const operands = lowerValues(context, name === 'abi.decode' ? [first] : binding.arguments);
  if (name === 'require' || name === 'assert') return builder.emit('check', operands.slice(0, 1), type, call, name);
  if (name === 'selfdestruct') {
    const instruction = builder.emit('selfdestruct', operands, type, call);
    builder.terminate({ kind: 'halt', span: call });
    return instruction;
  }
  if (name === 'revert') builder.terminate({ kind: 'revert', span: call });
  return operation(context, name, operands, type, call);
}

function lowerResize(
  context: Context,
  call: Call,
  array: Instruction,
  grows: boolean,
  pushed: Expression | undefined,
): Instruction {
  const { builder } = context;
  const value = pushed ? lowerValue(context, pushed) : builder.constant(0n, call);
  const length = builder.emit('length', [array], WORD_TYPE, call);
  const before = builder.emit('load', [length], WORD_TYPE, call);
  const after = builder.emit('operation', [before, builder.constant(1n, call)], WORD_TYPE, call, grows ? '+' : '-');
  const kind = grows ? 'push' : 'pop';
  builder.emit('store', [length, after], WORD_TYPE, call, kind);
  const type = array.type.kind === 'array' ? array.type.element : UNKNOWN_TYPE;
  const element = builder.emit('index', [array, grows ? before : after], type, call);
  builder.emit('store', [element, value], type, call, kind);
  if (pushed || !grows) return after;
  return isStorageReference(type) ? element : builder.emit('load', [element], type, call);
}

function lowerConversion(context: Context, call: Call, argument: Expression | undefined, type: Type): Instruction {
  if (!argument) return context.builder.emit('unknown', NO_OPERANDS, type, call);
  const value = lowerAs(context, argument, type);
  const from = context.bindings.typeOf(argument);
  const isNumeric = (kind: Type['kind']) => kind === 'integer' || kind === 'fixedBytes';
  if (!isNumeric(type.kind) && !(type.kind === 'address' && isNumeric(from.kind))) return value;
  const instruction = operation(context, 'cast', [value], type, call);
  instruction.operandType = from;
  return instruction;
}

function nameOf(callee: Expression): string {
  return callee.kind === 'Identifier' || callee.kind === 'MemberAccess' ? callee.name : '';
}

/** `IERC20(token)` when `IERC20` is missing. */
function isUnknownConversion(context: Context, call: Call): boolean {
  const { target, callee } = context.bindings.callOf(call);
  return (
    target.kind === 'unknown' &&
    callee.kind === 'Identifier' &&
    call.arguments.length === 1 &&
    /^[A-Z]/.test(callee.name)
  );
}

/** A missing type with a plain name is nearly always an interface; `Library.Struct` is not. */
function mayBeContract(context: Context, receiver: Expression, isAction: boolean): boolean {
  const { kind } = context.bindings.typeOf(receiver);
  if (kind !== 'unknown') return kind === 'contract' || kind === 'address';
  if (receiver.kind === 'Call') return isUnknownConversion(context, receiver);
  let named: Expression = receiver;
  while (named.kind === 'IndexAccess') named = named.base;
  const reference =
    named.kind === 'Identifier' || named.kind === 'MemberAccess' ? context.bindings.referenceOf(named) : undefined;
  // A state variable of a missing base. Libraries and types have names like `SafeERC20`.
  if (!reference && named.kind === 'Identifier') return isAction && /^([_a-z]|[A-Z_\d]+$)/.test(named.name);
  let typeName =
    reference?.kind === 'VariableDeclaration' && (!reference.location || (isAction && named !== receiver))
      ? reference.typeName
      : undefined;
  while (typeName?.kind === 'ArrayTypeName' || typeName?.kind === 'MappingTypeName') {
    typeName = typeName.kind === 'ArrayTypeName' ? typeName.element : typeName.value;
  }
  return typeName?.kind === 'NamePath' && typeName.names.length === 1;
}

/** Sets and fixed-point structs have an `add` too, but they are declared with a type of their own. */
function mayBeInteger({ bindings }: Context, value: Expression): boolean {
  const { kind } = bindings.typeOf(value);
  if (kind !== 'unknown') return kind === 'integer' || kind === 'rational';
  let named = value;
  while (named.kind === 'IndexAccess') named = named.base;
  return (named.kind !== 'Identifier' && named.kind !== 'MemberAccess') || !bindings.referenceOf(named);
}

/** `a.sub(b)` and `SafeMath.sub(a, b)`, with or without a message, are checked arithmetic. */
function lowerSafeMath(context: Context, call: Call, name: string, given: Expression[]): Instruction | undefined {
  const operator = SAFE_MATH.get(name);
  const [left, right, message] = given;
  if (!operator || !left || !right || !mayBeInteger(context, left) || !mayBeInteger(context, right)) return undefined;
  if (message && message.kind !== 'Literal' && mayBeInteger(context, message)) return undefined;
  const own = context.bindings.typeOf(left);
  const type = own.kind === 'integer' && own.signed ? SIGNED_WORD_TYPE : WORD_TYPE;
  return context.builder.emit('operation', lowerValues(context, [left, right]), type, call, operator);
}

function lowerUnknownCall(context: Context, call: Call, binding: CallBinding, discarded: boolean): Instruction {
  const { builder } = context;
  const { receiver } = binding;
  const name = nameOf(binding.callee);
  const [first] = binding.arguments;
  if (first && !discarded && isUnknownConversion(context, call)) return lowerValue(context, first);
  // Every published `Context` gives the caller by this name, and without it no guard in the heirs would be seen.
  if (name === '_msgSender' && !first)
    return builder.emit('environment', NO_OPERANDS, ADDRESS_TYPE, call, 'msg.sender');
  if (receiver) {
    const isLibrary = isMissingLibrary(context, receiver);
    const given = isLibrary ? binding.arguments : [receiver, ...binding.arguments];
    const arithmetic = discarded ? undefined : lowerSafeMath(context, call, name, given);
    if (arithmetic) return arithmetic;
    if (isLibrary && TOKEN_HELPERS.get(name) === given.length) {
      const instruction = external(
        context,
        call,
        { ...binding, arguments: given.slice(1) },
        'call',
        'unresolved',
        first,
      );
      instruction.name = name;
      return instruction;
    }
  }
  const receiverType = receiver && context.bindings.typeOf(receiver);
  const isSuper = receiverType?.kind === 'contract' && receiverType.isSuper;
  if (!isSuper && receiver && mayBeContract(context, receiver, ACTION_NAME.test(name) || name === 'balanceOf')) {
    const acts = discarded || binding.value !== undefined || ACTION_NAME.test(name);
    const instruction = external(context, call, binding, acts ? 'call' : 'staticcall', 'unresolved', receiver);
    instruction.name = name;
    return instruction;
  }
  const operands = lowerValues(context, binding.arguments);
  if (receiver && !isSuper) operands.unshift(lower(context, receiver));
  const instruction = builder.emit('unknown', operands, context.bindings.typeOf(call), call, name);
  instruction.invoked = true;
  return instruction;
}
