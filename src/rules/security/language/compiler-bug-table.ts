import { contains } from '../../../core/source-file.ts';
import type { Instruction, IrFunction, Opcode } from '../../../ir/instructions.ts';
import { usesIn, wholeOf } from '../../../ir/uses.ts';
import { NONE } from '../../../semantics/collections.ts';
import type { Release, Semantics } from '../../../semantics/model.ts';
import { OLDEST_RELEASE, release } from '../../../semantics/release.ts';
import { isStorageReference, locationOf } from '../../../semantics/semantics.ts';
import type { Type } from '../../../semantics/types.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';

export interface Site {
  semantics: Semantics;
  code: IrFunction;
  /** Every write in the contract and its bases. */
  stores(): Instruction[];
}

/** Names and releases are those of the compiler's own list, docs/bugs.json in its repository. */
export type CompilerBug = {
  name: string;
  /** The first release with the bug and the first without it, for each series that had it. */
  releases: [introduced: Release, fixed: Release][];
  encoder?: 'v1' | 'v2';
  /** It also takes a compiler setting or a value that the source does not show. */
  isConditional?: boolean;
  effect: string;
} & (
  | { opcodes: Opcode[]; triggers(instruction: Instruction, site: Site): boolean }
  | { opcodes?: undefined; declares(variable: VariableDeclaration, semantics: Semantics): boolean }
);

const ENCODING: Opcode[] = ['call', 'emit', 'operation'];
const DEEPEST_TYPE = 8;

function encodedBy({ opcode, name, call, operands }: Instruction): readonly Instruction[] {
  const encodes =
    opcode === 'operation' ? name.startsWith('abi.encode') && name !== 'abi.encodePacked' : call?.style !== 'raw';
  return encodes ? operands : NONE;
}

/** The types of the arguments that are encoded straight from storage. */
function encodedFromStorage(user: Instruction): Type[] {
  return encodedBy(user).flatMap(({ opcode, operands: [source], span }) =>
    opcode === 'load' && source && isStorageReference(source.type) && contains(user.span, span) ? [source.type] : [],
  );
}

function partsOf(type: Type, semantics: Semantics): Type[] {
  if (type.kind === 'array') return [type.element];
  return type.kind === 'struct' ? type.definition.fields.map((field) => semantics.typeOfVariable(field)) : [];
}

const isFixedArray = (type: Type) => type.kind === 'array' && type.length !== undefined;

function isDynamic(outer: Type, semantics: Semantics): boolean {
  const types = new Set([outer]);
  for (const type of types) {
    if (type.kind === 'bytes' || type.kind === 'string' || (type.kind === 'array' && !isFixedArray(type))) return true;
    for (const part of partsOf(type, semantics)) types.add(part);
  }
  return false;
}

function endsInWordArray(type: Type | undefined, semantics: Semantics, depth = 0): boolean {
  if (!type || depth > DEEPEST_TYPE || (type.kind === 'array' && !isFixedArray(type))) return false;
  const last = partsOf(type, semantics).at(-1);
  const isWord =
    (last?.kind === 'integer' && last.bits === 256 && !last.signed) ||
    (last?.kind === 'fixedBytes' && last.size === 32);
  return (type.kind === 'array' && isWord) || endsInWordArray(last, semantics, depth + 1);
}

const inCalldata = (type: Type | undefined) => type !== undefined && locationOf(type) === 'calldata';

function overflowsHead(user: Instruction, { semantics }: Site): boolean {
  const values = encodedBy(user);
  if (!values.some(({ type }) => inCalldata(type))) return false;
  const types = values.map(({ type }) => type);
  const overflows = (tuple: Type[]) =>
    endsInWordArray(tuple.at(-1), semantics) && tuple.some((type) => isDynamic(type, semantics));
  if (inCalldata(types.at(-1)) && overflows(types)) return true;
  return types.some((type) => type.kind === 'struct' && inCalldata(type) && overflows(partsOf(type, semantics)));
}

/** An array that is assigned whole somewhere, and here gets longer with no value for the new elements. */
function growsAfterCopy(store: Instruction, { stores }: Site, accepts: (array: Type) => boolean): boolean {
  const [place, value] = store.operands;
  const array = place?.operands[0];
  if (!place || !value || !array || !accepts(array.type)) return false;
  const isEmptyPush = store.name === 'push' && place.opcode === 'index' && value.span === store.span;
  if (!isEmptyPush && (store.name !== 'assign' || place.opcode !== 'length' || value.name === '-')) return false;
  const { declaration } = wholeOf(array);
  return stores().some(
    ({ name, operands: [target] }) =>
      name === 'assign' && !!target && accepts(target.type) && wholeOf(target).declaration === declaration,
  );
}

const bitsOf = (value: Instruction | undefined) => (value?.type.kind === 'integer' ? value.type.bits : 0);
const isTransient = ({ operands: [place] }: Instruction) =>
  place?.declaration?.kind === 'VariableDeclaration' && place.declaration.mutability === 'transient';

export const COMPILER_BUGS: CompilerBug[] = [
  {
    name: 'TransientStorageClearingHelperCollision',
    releases: [[release(8, 28), release(8, 34)]],
    isConditional: true,
    effect: 'with the IR pipeline, this or another clearing in the contract can act on the wrong kind of storage',
    opcodes: ['store'],
    triggers: (store, { stores }) =>
      store.name === 'delete' &&
      isTransient(store) &&
      stores().some((other) => (other.name === 'delete' || other.name === 'pop') && !isTransient(other)),
  },
  {
    name: 'AbiReencodingHeadOverflowWithStaticArrayCleanup',
    releases: [[release(5, 8), release(8, 16)]],
    encoder: 'v2',
    effect: 'a fixed-size calldata array in last place zeroes the start of the first dynamic value',
    opcodes: ENCODING,
    triggers: overflowsHead,
  },
  {
    name: 'EmptyByteArrayCopy',
    releases: [[OLDEST_RELEASE, release(7, 4)]],
    isConditional: true,
    effect: 'after an empty value was assigned, the new bytes hold unrelated data',
    opcodes: ['store'],
    triggers: (store, site) => growsAfterCopy(store, site, (array) => array.kind === 'bytes'),
  },
  {
    name: 'DynamicArrayCleanup',
    releases: [[OLDEST_RELEASE, release(7, 3)]],
    isConditional: true,
    effect: 'after a shorter array was assigned, the new elements hold old values',
    opcodes: ['store'],
    triggers: (store, site) =>
      growsAfterCopy(
        store,
        site,
        (array) => array.kind === 'array' && site.semantics.storageBytes(array.element) <= 16n,
      ),
  },
  {
    name: 'SignedArrayStorageCopy',
    releases: [[release(4, 7), release(5, 10)]],
    effect: 'negative numbers are stored wrongly when the element types differ',
    opcodes: ['store'],
    triggers: ({ type: target, operands: [, value] }) =>
      target.kind === 'array' &&
      target.location === 'storage' &&
      target.element.kind === 'integer' &&
      value?.type.kind === 'array' &&
      value.type.element.kind === 'integer' &&
      value.type.element.signed &&
      value.type.element.bits !== target.element.bits,
  },
  {
    name: 'ABIEncoderV2StorageArrayWithMultiSlotElement',
    releases: [[release(4, 16), release(5, 10)]],
    encoder: 'v2',
    effect: 'the elements of a storage array are encoded from overlapping slots',
    opcodes: ENCODING,
    triggers: (user, { semantics }) =>
      encodedFromStorage(user).some((type) => type.kind === 'array' && semantics.storageBytes(type.element) > 32n),
  },
  {
    name: 'ABIEncoderV2PackedStorage',
    releases: [
      [release(4, 19), release(4, 26)],
      [release(5), release(5, 7)],
    ],
    encoder: 'v2',
    effect: 'values shorter than a slot are encoded wrongly from storage',
    opcodes: ENCODING,
    triggers: (user, { semantics }) =>
      encodedFromStorage(user).some((type) =>
        type.kind === 'struct'
          ? semantics.structLayout(type.definition).some(({ offset }) => offset > 0)
          : type.kind === 'array' && semantics.storageBytes(type.element) <= 16n,
      ),
  },
  {
    name: 'UninitializedFunctionPointerInConstructor',
    releases: [
      [release(4, 5), release(4, 26)],
      [release(5), release(5, 8)],
    ],
    effect: 'calling an unset function pointer during deployment jumps to other code instead of reverting',
    opcodes: ['invoke'],
    triggers: ({ callee, operands }, { code: { owner } }) =>
      callee?.lookup === 'pointer' &&
      operands[0]?.opcode === 'default' &&
      owner.kind === 'FunctionDefinition' &&
      owner.form === 'constructor',
  },
  {
    name: 'ExpExponentCleanup',
    releases: [[OLDEST_RELEASE, release(4, 25)]],
    isConditional: true,
    effect: 'an exponent that overflowed its narrow type is used without being cut to size',
    opcodes: ['operation'],
    triggers: ({ name, operands: [base, exponent] }) =>
      name === '**' &&
      exponent?.opcode === 'operation' &&
      bitsOf(exponent) > 0 &&
      bitsOf(exponent) < 256 &&
      bitsOf(base) <= bitsOf(exponent),
  },
  {
    name: 'EventStructWrongData',
    releases: [[release(4, 17), release(4, 25)]],
    encoder: 'v1',
    effect: "the event logs the struct's address instead of its data",
    opcodes: ['emit'],
    triggers: ({ operands }) => operands.some(({ type }) => type.kind === 'struct'),
  },
  {
    name: 'NestedArrayFunctionCallDecoder',
    releases: [[OLDEST_RELEASE, release(4, 22)]],
    effect: 'the elements of the returned nested array are taken for memory pointers',
    opcodes: ['call'],
    triggers: ({ type }) =>
      (type.kind === 'tuple' ? type.components : [type]).some(
        (result) => result?.kind === 'array' && isFixedArray(result) && isFixedArray(result.element),
      ),
  },
  {
    name: 'DelegateCallReturnValue',
    releases: [[OLDEST_RELEASE, release(4, 15)]],
    isConditional: true,
    effect: 'the result is read from the returned data, not from whether the call succeeded',
    opcodes: ['call'],
    triggers: (call, { code }) =>
      call.call?.form === 'delegatecall' && call.call.style === 'raw' && usesIn(code).isUsed(call),
  },
  {
    name: 'ECRecoverMalformedInput',
    releases: [[OLDEST_RELEASE, release(4, 14)]],
    isConditional: true,
    effect: 'for a malformed signature, `ecrecover` gives what was in memory before instead of zero',
    opcodes: ['operation'],
    triggers: ({ name }) => name === 'ecrecover',
  },
  {
    name: 'SkipEmptyStringLiteral',
    releases: [[OLDEST_RELEASE, release(4, 12)]],
    effect: 'the empty string is left out, which shifts the arguments after it',
    opcodes: ['call'],
    triggers: (call) =>
      encodedBy(call)
        .slice(0, -1)
        .some(({ type, span }) => type.kind === 'stringLiteral' && type.byteLength === 0 && contains(call.span, span)),
  },
  {
    // Solidity's list of bugs lacks this one; later compilers reject such a getter.
    name: 'nested struct in a getter',
    releases: [[OLDEST_RELEASE, release(5)]],
    encoder: 'v1',
    effect: 'the getter cannot encode the inner struct and returns wrong data',
    declares(variable, semantics) {
      if (variable.visibility !== 'public') return false;
      let type = semantics.typeOfVariable(variable);
      while (type.kind === 'mapping' || type.kind === 'array') type = type.kind === 'array' ? type.element : type.value;
      return partsOf(type, semantics).some(({ kind }) => kind === 'struct');
    },
  },
];
