import { keccak_256 } from '@noble/hashes/sha3.js';
import type { Address } from 'ox/Address';
import { formatEther } from 'ox/Value';
import { bitsOf, isSigned } from '../analysis/algebra.ts';
import type { ContractAnalysis } from '../analysis/contract.ts';
import { toAddress, toWord } from '../chain/evm/words.ts';
import { WORD_TYPE } from '../ir/instructions.ts';
import type { Semantics } from '../semantics/model.ts';
import type { Type } from '../semantics/types.ts';
import type { VariableDeclaration } from '../syntax/tree.ts';
import { nameOf } from './roles.ts';

const LONGEST_ARRAY = 1n << 32n;
/** Elements in which nested mappings and arrays are looked for. */
const ELEMENTS_SEARCHED = [0n, 1n, 2n, 3n];
const DEEPEST_KEY = 2;

/** One value in the contract's storage. */
export interface Field {
  /** Such as `balances[stranger]`. */
  name: string;
  /** Undefined for a slot that no declaration explains. */
  variable: VariableDeclaration | undefined;
  keys: bigint[];
  type: Type;
  slot: bigint;
  offset: number;
  /** Whether the variable's getter, if it has one, gives this value alone. */
  isWhole: boolean;
}

export const isAddress = ({ kind }: Type) => kind === 'address' || kind === 'contract';

export function valueIn(word: bigint, { offset, type }: Pick<Field, 'offset' | 'type'>): bigint {
  return BigInt.asUintN(Math.max(8, bitsOf(type) || 256), word >> BigInt(8 * offset));
}

export function describeEther(wei: bigint): string {
  return wei % 10n ** 12n === 0n ? `${formatEther(wei)} ether` : `${wei} wei`;
}

export function describeValue(value: bigint, type: Type): string {
  if (isAddress(type)) return nameOf(toAddress(value) as Address);
  if (type.kind === 'bool') return `${value !== 0n}`;
  if (isSigned(type)) return `${BigInt.asIntN(bitsOf(type), value)}`;
  return type.kind === 'integer' || type.kind === 'enum' ? `${value}` : `0x${value.toString(16)}`;
}

/** Names slots from the contract's layout. A hash cannot be undone, so the keys to try are given. */
export class StorageNames {
  private readonly semantics: Semantics;
  private readonly hashes = new Map<string, bigint>();

  constructor(private readonly contract: ContractAnalysis) {
    this.semantics = contract.program.semantics;
  }

  fieldsAt(wanted: bigint, keys: readonly bigint[]): Field[] {
    const found = this.semantics.storageLayout(this.contract.definition).flatMap(({ variable, slot, offset }) => {
      const type = this.semantics.typeOfVariable(variable);
      return this.search({ name: variable.name, variable, keys: [], type, slot, offset, isWhole: true }, wanted, keys);
    });
    const type: Type = { kind: 'fixedBytes', size: 32 };
    const name = `slot 0x${wanted.toString(16)}`;
    return found.length > 0
      ? found
      : [{ name, variable: undefined, keys: [], type, slot: wanted, offset: 0, isWhole: false }];
  }

  private search(field: Field, wanted: bigint, keys: readonly bigint[]): Field[] {
    const { type, slot, name } = field;
    const within = (part: Partial<Field>) => this.search({ ...field, offset: 0, ...part }, wanted, keys);
    if (type.kind === 'struct') {
      return this.semantics.structLayout(type.definition).flatMap((entry) =>
        within({
          name: `${name}.${entry.variable.name}`,
          type: this.semantics.typeOfVariable(entry.variable),
          slot: slot + entry.slot,
          offset: entry.offset,
          isWhole: false,
        }),
      );
    }
    const under = (key: bigint, keyType: Type) => ({
      name: `${name}[${describeValue(key, keyType)}]`,
      keys: [...field.keys, key],
    });
    if (type.kind === 'mapping') {
      if (field.keys.length >= DEEPEST_KEY) return [];
      const bits = BigInt(type.key.kind === 'fixedBytes' ? 256 : bitsOf(type.key));
      return keys
        .filter((key) => key >> bits === 0n)
        .flatMap((key) => within({ ...under(key, type.key), type: type.value, slot: this.hash(key, slot) }));
    }
    if (type.kind !== 'array') {
      const isText = type.kind === 'string' || type.kind === 'bytes';
      return slot === wanted ? [{ ...field, isWhole: field.isWhole && !isText }] : [];
    }
    if (type.length === undefined && slot === wanted)
      return [{ ...field, name: `${name}.length`, type: WORD_TYPE, isWhole: false }];
    if (field.keys.length >= DEEPEST_KEY) return [];
    const start = type.length === undefined ? this.hash(slot) : slot;
    const bytes = this.semantics.storageBytes(type.element);
    const [perSlot, slots] = bytes < 32n ? [32n / bytes, 1n] : [1n, bytes / 32n];
    const first = ((wanted - start) / slots) * perSlot;
    const direct = wanted >= start ? Array.from({ length: Number(perSlot) }, (_, at) => first + BigInt(at)) : [];
    return [...new Set([...direct, ...ELEMENTS_SEARCHED])]
      .filter((index) => index < (type.length ?? LONGEST_ARRAY))
      .flatMap((index) =>
        within({
          ...under(index, WORD_TYPE),
          type: type.element,
          slot: start + (index / perSlot) * slots,
          offset: Number((index % perSlot) * bytes),
        }),
      );
  }

  private hash(...words: bigint[]): bigint {
    const digits = words.map((word) => toWord(word).slice(2)).join('');
    const hash =
      this.hashes.get(digits) ?? BigInt(`0x${Buffer.from(keccak_256(Buffer.from(digits, 'hex'))).toString('hex')}`);
    this.hashes.set(digits, hash);
    return hash;
  }
}
