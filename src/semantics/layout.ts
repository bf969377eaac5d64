import { LIMITS } from '../core/limits.ts';
import type { ContractDefinition, StructDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { StorageEntry } from './model.ts';
import type { Program } from './program.ts';
import type { Type } from './types.ts';

const WORD = 32n;

/** Places variables in slots as the compiler does. What has an unknown type takes one slot. */
export class Layouts {
  private readonly storage = new Map<ContractDefinition, StorageEntry[]>();
  private readonly transient = new Map<ContractDefinition, StorageEntry[]>();
  private readonly structs = new Map<StructDefinition, StorageEntry[]>();
  private depth = 0;

  constructor(private readonly program: Program) {}

  ofContract(contract: ContractDefinition, space: 'storage' | 'transient'): StorageEntry[] {
    let entries = this[space].get(contract);
    if (entries) return entries;
    const { constants } = this.program;
    const { layoutBase, unit } = contract;
    const base = space === 'storage' && layoutBase ? constants.integer(layoutBase, { unit, container: contract }) : 0n;
    const wanted = space === 'storage' ? 'mutable' : 'transient';
    const variables = this.program.contract(contract).stateVariables.filter(({ mutability }) => mutability === wanted);
    entries = this.place(variables, base ?? 0n);
    this[space].set(contract, entries);
    return entries;
  }

  ofStruct(struct: StructDefinition): StorageEntry[] {
    let entries = this.structs.get(struct);
    if (entries) return entries;
    // A struct that holds itself has no size.
    this.structs.set(struct, []);
    entries = this.place(struct.fields, 0n);
    this.structs.set(struct, entries);
    return entries;
  }

  /** Arrays and structs take whole slots. */
  bytesOf(type: Type): bigint {
    switch (type.kind) {
      case 'bool':
      case 'enum':
        return 1n;
      case 'address':
      case 'contract':
        return 20n;
      case 'integer':
      case 'fixedPoint':
        return BigInt(Math.ceil(type.bits / 8) || 1);
      case 'fixedBytes':
        return BigInt(type.size);
      case 'valueType':
        return this.bytesOf(type.underlying);
      case 'function':
        return type.external ? 24n : 8n;
      case 'array':
      case 'struct': {
        if (this.depth > LIMITS.nesting) return WORD;
        this.depth++;
        const slots = this.slotsOf(type);
        this.depth--;
        return (slots > 0n ? slots : 1n) * WORD;
      }
      default:
        return WORD;
    }
  }

  private slotsOf(type: Extract<Type, { kind: 'array' | 'struct' }>): bigint {
    if (type.kind === 'struct') {
      const last = this.ofStruct(type.definition).at(-1);
      return last ? last.slot + divideUp(last.bytes, WORD) : 1n;
    }
    if (type.length === undefined) return 1n;
    const element = this.bytesOf(type.element);
    return element < WORD ? divideUp(type.length, WORD / element) : type.length * (element / WORD);
  }

  private place(variables: VariableDeclaration[], firstSlot: bigint): StorageEntry[] {
    let position = firstSlot * WORD;
    return variables.map((variable) => {
      const bytes = this.bytesOf(this.program.declared.ofVariable(variable));
      if ((position % WORD) + bytes > WORD) position = divideUp(position, WORD) * WORD;
      const entry = { variable, slot: position / WORD, offset: Number(position % WORD), bytes };
      position += bytes;
      return entry;
    });
  }
}

function divideUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend + divisor - 1n) / divisor;
}
