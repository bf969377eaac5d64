import { ADDRESS_TYPE, BOOL_TYPE, type ExternalCall, type Instruction, UNKNOWN_TYPE } from '../ir/instructions.ts';
import type { Type } from '../semantics/types.ts';
import { type CallEvent, canChangeState } from './events.ts';
import type { RawMemory } from './raw-memory.ts';
import type { Recorder } from './recorder.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';

/** The standard functions that libraries call by number. */
const SELECTORS = new Map<bigint, string>([
  [0xa9059cbbn, 'transfer'],
  [0x23b872ddn, 'transferFrom'],
  [0x095ea7b3n, 'approve'],
  [0x70a08231n, 'balanceOf'],
  [0xdd62ed3en, 'allowance'],
  [0xd505accfn, 'permit'],
  [0x42842e0en, 'safeTransferFrom'],
  [0xb88d4fden, 'safeTransferFrom'],
  [0x150b7a02n, 'onERC721Received'],
  [0xf23a6e61n, 'onERC1155Received'],
  [0xbc197c81n, 'onERC1155BatchReceived'],
  [0x1626ba7en, 'isValidSignature'],
]);
const ENCODERS = new Set([
  'abi.encodeWithSelector',
  'abi.encodeWithSignature',
  'abi.encodeCall',
  'abi.encodePacked',
  'memory',
  'arguments',
]);
const ECRECOVER_PRECOMPILE = 1n;

function functionName(selector: Term): string {
  if (selector.kind === 'constant')
    return SELECTORS.get(selector.value > 0xffffffffn ? selector.value >> 224n : selector.value) ?? '';
  if (selector.kind === 'function') return selector.name;
  if (selector.kind === 'text') return /^([\w$]+)\(/.exec(selector.name)?.[1] ?? '';
  return selector.is('selector') || selector.is('cast') || selector.is('keccak256') ? functionName(selector.left) : '';
}

/** Reads the function and its arguments out of call data that was encoded by hand. */
function decode(call: CallEvent, data: Term): void {
  if (data.kind !== 'operation' || !ENCODERS.has(data.name)) return;
  const [selector, ...values] = data.operands;
  if (!selector) return;
  call.name = functionName(selector);
  call.declaration = selector.is('selector')
    ? selector.left.declaration
    : selector.kind === 'function'
      ? selector.declaration
      : undefined;
  if (selector.sources === 0 || call.name) call.arguments = values[0]?.kind === 'tuple' ? values[0].operands : values;
}

function answer(terms: Terms, call: CallEvent, name: string, type: Type): Term {
  const result = terms.fresh('result', name, [call.target, ...call.arguments], type, Source.Result);
  result.call = call;
  return result;
}

function declaredResults(terms: Terms, call: CallEvent, type: Type): Term[] {
  if (type.kind !== 'tuple') return [answer(terms, call, '0', type)];
  return type.components.map((component, at) => answer(terms, call, `${at}`, component ?? UNKNOWN_TYPE));
}

export interface CallOperands {
  target: Term | undefined;
  value: Term | undefined;
  gas: Term | undefined;
  salt: Term | undefined;
  values: readonly Term[];
}

/** Records an external call and gives the value of its instruction. */
export function recordCall(
  recorder: Recorder,
  memory: RawMemory,
  instruction: Instruction,
  { form, style, caught }: ExternalCall,
  operands: CallOperands,
): Term {
  const { terms, point, frame, loop, events } = recorder;
  const { values } = operands;
  const { declaration, span } = instruction;
  const pointer = operands.target?.kind === 'function' ? operands.target : undefined;
  const target = pointer?.left ?? operands.target ?? terms.fresh('result', 'created', [], ADDRESS_TYPE, Source.Result);
  if (style === 'assembly' && form === 'staticcall' && target.equals(ECRECOVER_PRECOMPILE))
    return recoverSigner(recorder, memory, instruction, values);
  const isDeclaredQuery =
    declaration?.kind === 'VariableDeclaration' ||
    (declaration?.kind === 'FunctionDefinition' &&
      (declaration.mutability === 'view' || declaration.mutability === 'pure'));
  const isEncoded = style === 'raw' || style === 'assembly';
  const call: CallEvent = {
    kind: 'call',
    index: events.length,
    point,
    frame,
    loop,
    unit: frame.owner.unit,
    span,
    form,
    style,
    target,
    value: operands.value === terms.zero ? undefined : operands.value,
    gas: operands.gas?.is('msg.gas') ? undefined : operands.gas,
    salt: operands.salt,
    name: pointer?.name ?? instruction.name,
    declaration: pointer?.declaration ?? declaration,
    arguments: isEncoded ? [] : values,
    data: undefined,
    isQuery: form === 'staticcall' || isDeclaredQuery,
    success: undefined,
    results: [],
  };
  events.push(call);
  if (canChangeState(call) || call.value) recorder.actions++;
  // Before 0.5 a raw call takes any number of arguments, and packs them.
  const data = style === 'raw' && values.length > 1 ? terms.operation('arguments', values, UNKNOWN_TYPE) : values[0];
  if (
    isEncoded &&
    data &&
    !(data.kind === 'text' && data.name === '') &&
    !(data.kind === 'aggregate' && data.left === terms.zero)
  ) {
    call.data = data;
    decode(call, data);
  }
  if (isEncoded || caught) call.success = answer(terms, call, 'success', BOOL_TYPE);
  if (form === 'create') {
    target.call = call;
    call.results = [target];
    if (style === 'assembly') call.success = target;
    return target;
  }
  call.results = isEncoded
    ? [answer(terms, call, 'data', UNKNOWN_TYPE)]
    : declaredResults(terms, call, instruction.type);
  const first = call.results.at(0);
  if (style === 'assembly' && values[1] && values[2] && first) memory.write(values[1], first, values[2]);
  // A query that returns nothing is called only to revert, as in `registry.checkRole(msg.sender)`.
  if (!isEncoded && !caught && !first && call.isQuery)
    recorder.assume(recorder.algebra.truth(answer(terms, call, 'success', BOOL_TYPE)));
  const given =
    isEncoded && call.success
      ? [call.success, ...(instruction.type.kind === 'tuple' ? call.results : [])]
      : call.results;
  return given.length === 1 && given[0] ? given[0] : terms.fresh('tuple', '', given, instruction.type, 0);
}

function recoverSigner(
  recorder: Recorder,
  memory: RawMemory,
  instruction: Instruction,
  [input, output, size]: readonly Term[],
): Term {
  const { terms } = recorder;
  const operands = input?.is('memory') ? input.operands : input ? [input] : [];
  const term = terms.operation('ecrecover', operands, ADDRESS_TYPE);
  recorder.operation(instruction, operands, term, 'ecrecover');
  if (output) memory.write(output, term, size);
  return terms.mixed([term]);
}
