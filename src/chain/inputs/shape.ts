import type { Hex } from 'ox/Hex';
import { toWord } from '../evm/words.ts';

/** An ABI type, with the name of the parameter or field that has it. */
export type Shape = { name: string } & (
  | { kind: 'address'; isContract: boolean }
  | { kind: 'bool' | 'enum' }
  | { kind: 'uint' | 'int' | 'fixedBytes'; bits: number }
  | { kind: 'bytes' | 'string' }
  | { kind: 'list'; element: Shape; length: number | undefined }
  | { kind: 'tuple'; parts: Shape[] }
);

export type Tuple = Extract<Shape, { kind: 'tuple' }>;

/** A word as it is encoded, the content of bytes or a string, or the parts of a list or tuple. */
export type Value = bigint | Hex | Value[];

/** The positions that lead from a tuple to one value in it. */
export type Path = readonly number[];

/** A word of an encoding that can be changed alone: a value, the length of a list or bytes, or part of their content. */
export interface Field {
  path: Path;
  shape: Shape;
  /** For the content of bytes, how many words into it. */
  word?: number;
}

export interface Parameter {
  name?: string | undefined;
  type: string;
  internalType?: string | undefined;
  components?: readonly Parameter[];
}

export function tupleOf(parameters: readonly Parameter[], name = ''): Tuple {
  return { kind: 'tuple', name, parts: parameters.map(shapeOf) };
}

function shapeOf(parameter: Parameter): Shape {
  const { name = '', type, internalType = '', components = [] } = parameter;
  const [, element, length] = /^(.*)\[(\d*)\]$/.exec(type) ?? [];
  if (element)
    return {
      kind: 'list',
      name,
      element: shapeOf({ ...parameter, type: element }),
      length: Number(length) || undefined,
    };
  if (type === 'tuple') return tupleOf(components, name);
  if (type === 'address') return { kind: type, name, isContract: internalType.startsWith('contract ') };
  if (type === 'bool' || type === 'bytes' || type === 'string') return { kind: type, name };
  if (internalType.startsWith('enum ')) return { kind: 'enum', name };
  const size = Number(/\d+/.exec(type));
  if (type.startsWith('bytes') || type === 'function') return { kind: 'fixedBytes', name, bits: 8 * size || 192 };
  return { kind: type.startsWith('u') ? 'uint' : 'int', name, bits: size || 256 };
}

function isDynamic(shape: Shape): boolean {
  if (shape.kind === 'list') return shape.length === undefined || isDynamic(shape.element);
  return shape.kind === 'tuple' ? shape.parts.some(isDynamic) : shape.kind === 'bytes' || shape.kind === 'string';
}

export function partOf(shape: Shape, position: number): Shape | undefined {
  return shape.kind === 'tuple' ? shape.parts[position] : shape.kind === 'list' ? shape.element : undefined;
}

/** Whether `word` is a valid encoding. */
export function fits(shape: Shape, word: bigint): boolean {
  switch (shape.kind) {
    case 'address':
      return word >> 160n === 0n;
    case 'bool':
      return word <= 1n;
    case 'enum':
      return word < 256n;
    case 'uint':
      return word >> BigInt(shape.bits) === 0n;
    case 'int':
      return BigInt.asUintN(256, BigInt.asIntN(shape.bits, word)) === word;
    case 'fixedBytes':
      return BigInt.asUintN(256 - shape.bits, word) === 0n;
    default:
      return false;
  }
}

/** The ABI encoding, and what lies at each offset of it, which no library's encoder tells. */
export function encode(shape: Tuple, values: Value[]): { data: Hex; fields: Map<number, Field> } {
  const words: string[] = [];
  const fields = new Map<number, Field>();
  const digits = (word: bigint | number) => toWord(BigInt(word)).slice(2);
  const put = (word: string, field: Field) => fields.set(32 * (words.push(word) - 1), field);
  const write = (shape: Shape, value: Value, path: Path): void => {
    if (typeof value === 'bigint') put(digits(value), { path, shape });
    else if (typeof value === 'string') {
      put(digits(value.length / 2 - 1), { path, shape });
      for (let word = 0; 2 + 64 * word < value.length; word++)
        put(value.slice(2 + 64 * word, 66 + 64 * word).padEnd(64, '0'), { path, shape, word });
    } else {
      if (shape.kind === 'list' && shape.length === undefined) put(digits(value.length), { path, shape });
      const start = words.length;
      const tails: (() => void)[] = [];
      for (const [position, item] of value.entries()) {
        const part = partOf(shape, position) ?? shape;
        if (!isDynamic(part)) {
          write(part, item, [...path, position]);
          continue;
        }
        const head = words.push('') - 1;
        tails.push(() => {
          words[head] = digits(32 * (words.length - start));
          write(part, item, [...path, position]);
        });
      }
      for (const writeTail of tails) writeTail();
    }
  };
  write(shape, values, []);
  return { data: `0x${words.join('')}`, fields };
}

export function valueAt(values: Value[], path: Path): Value | undefined {
  return path.reduce<Value | undefined>((value, at) => (Array.isArray(value) ? value[at] : undefined), values);
}

/** A copy, unchanged if there is nothing at `path`. */
export function withValue(values: Value[], [first, ...rest]: Path, value: Value): Value[] {
  return values.map((old, position) => {
    if (position !== first) return old;
    return rest.length === 0 ? value : Array.isArray(old) ? withValue(old, rest, value) : old;
  });
}
