import type { Hex } from 'ox/Hex';
import { CAROL, CONTRACT } from '../evm/accounts.ts';
import { toWord } from '../evm/words.ts';
import { type Call, fieldsOf, transactionOf } from '../inputs/call.ts';
import type { Draw } from '../inputs/draw.ts';
import { type Field, type Shape, valueAt, withValue } from '../inputs/shape.ts';
import { withField } from '../search/edits.ts';
import type { Transaction } from '../workload.ts';

const MOST_FIELDS = 8;
const MAX = 2n ** 256n - 1n;

/** Variants of a call in which two places that are usually apart are the same: a cached read goes stale in these. */
export function aliased(call: Call): Call[] {
  const fields = [...fieldsOf(call).values()];
  const accounts = fields.filter(({ shape, path }) => shape.kind === 'address' && (path.length === 1 || !path.at(-1)));
  const setting = (chosen: Field[], value: bigint): Call => ({
    ...call,
    values: chosen.reduce((values, { path }) => withValue(values, path, value), call.values),
  });
  const calls = accounts.slice(0, 3).map((field) => setting([field], BigInt(call.from)));
  const first = accounts[0] && valueAt(call.values, accounts[0].path);
  if (accounts.length > 1 && typeof first === 'bigint') calls.push(setting(accounts, first));

  const lists = fields.flatMap(({ shape, path }) => {
    const items = valueAt(call.values, path);
    return shape.kind === 'list' && Array.isArray(items) && items[0] !== undefined
      ? { path, item: items[0], items }
      : [];
  });
  for (const { path, item, items } of lists.slice(0, 2))
    calls.push({ ...call, values: withValue(call.values, path, [item, ...items.slice(1).fill(item)]) });
  return calls;
}

/** Variants with one value at an end of its range, with lists of other lengths, and from a stranger. */
export function extremes(draw: Draw, call: Call): Call[] {
  const fields = [...fieldsOf(call).values()].filter(({ word }) => word === undefined);
  const calls = fields
    .slice(0, MOST_FIELDS)
    .flatMap((field) => endsOf(field.shape).flatMap((value) => withField(draw, call, field, value) ?? []));
  const lists = fields.filter(({ shape }) => shape.kind === 'list');
  for (const length of lists.length > 1 ? [0n, 1n, 4n] : [])
    calls.push(lists.reduce((changed, field) => withField(draw, changed, field, length) ?? changed, call));
  if (call.entry.isPayable) calls.push({ ...call, value: 0n }, { ...call, value: call.value + 1n });
  return call.entry.isView ? calls : [...calls, { ...call, from: CAROL }];
}

/** One value at random from the ends of its range, the code's constants, or `seen`. */
export function mutated(draw: Draw, call: Call, seen: bigint[]): Call {
  const field: Field | undefined = draw.pick([...fieldsOf(call).values()]);
  if (!field) return call;
  const constant = draw.constant(call.entry, field.shape) ?? 1n;
  const value = draw.pick([draw.pick(endsOf(field.shape)), constant, constant + 1n, draw.pick(seen), draw.pick(seen)]);
  return (value !== undefined && withField(draw, call, field, value)) || call;
}

function endsOf(shape: Shape): bigint[] {
  switch (shape.kind) {
    case 'address':
      return [0n, BigInt(CONTRACT)];
    case 'bool':
      return [0n, 1n];
    case 'enum':
      return [0n, 1n, 2n, 255n];
    case 'uint':
      return [0n, 1n, 2n ** BigInt(shape.bits) - 1n];
    case 'int':
      return [0n, MAX, 2n ** BigInt(shape.bits - 1) - 1n, MAX + 1n - 2n ** BigInt(shape.bits - 1)];
    case 'list':
      return [0n, 1n, 4n];
    case 'bytes':
    case 'string':
      // Storage keeps fewer than 32 bytes in another way.
      return [0n, 31n, 70n];
    default:
      return [0n];
  }
}

/** What no encoder would make. Decoding to memory checks all of it at once, and reading from calldata does not. */
export function malformed(call: Call): Transaction[] {
  const sound = transactionOf({ ...call, wait: undefined, install: undefined }, 'probe');
  const start = call.entry.selector.length;
  const patched = (offset: number, value: bigint) =>
    `${sound.data.slice(0, start + 2 * offset)}${toWord(value).slice(2)}${sound.data.slice(start + 2 * offset + 64)}`;
  const fields = [...fieldsOf(call)].filter(([, { word }]) => word === undefined);
  const isNarrow = (shape: Shape) => /address|bool|enum/.test(shape.kind) || ('bits' in shape && shape.bits < 256);
  const sized = fields.filter(([, { shape }]) => /list|bytes|string/.test(shape.kind)).slice(0, 2);
  const dirty = [fields.findLast(([, { shape, path }]) => isNarrow(shape) && path.length > 1)];
  const data = [
    ...(fields.length > 0 && (sized.length > 0 || !call.entry.isView) ? [sound.data.slice(0, -64)] : []),
    ...sized.flatMap(([offset]) => [patched(offset, 2n ** 64n), patched(offset, 1000n)]),
    ...dirty.flatMap((field) => (field ? patched(field[0], MAX - 2n ** 254n) : [])),
  ];
  const transactions = data.map((data) => ({ ...sound, data: data as Hex }));
  return call.entry.isPayable || call.entry.isView ? transactions : [...transactions, { ...sound, value: 1n }];
}
