import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';
import { ACCOUNTS, CALLEES, keyOf, MOST_VALUE } from '../evm/accounts.ts';
import { BLOCK_SECONDS } from '../evm/chain.ts';
import { toAddress, toWord, wordAt } from '../evm/words.ts';
import { type Call, fieldsOf } from '../inputs/call.ts';
import { type Draw, PLACEHOLDER, packSignature } from '../inputs/draw.ts';
import { type Field, fits, type Value, valueAt, withValue } from '../inputs/shape.ts';
import type { Leaf } from '../solving/expression.ts';

const LONGEST_LIST = 40n;
const LONGEST_BYTES = 1024n;
const LONGEST_WAIT = 100 * 365 * 86_400;
const ADDRESSES = [...ACCOUNTS, ...CALLEES].map(BigInt);

export function fieldOf(call: Call, { input }: Leaf): Field | undefined {
  return input.kind === 'argument' ? fieldsOf(call).get(input.offset) : undefined;
}

export function isAddress(call: Call, leaf: Leaf): boolean {
  return leaf.input.kind === 'sender' || fieldOf(call, leaf)?.shape.kind === 'address';
}

/** Values that are better than computed ones, where they will do. */
export function preferredFor(call: Call, leaf: Leaf): bigint[] {
  return isAddress(call, leaf) ? ADDRESSES : [];
}

/** The call with one input changed. Undefined if no call can give that input that value. */
export function withInput(draw: Draw, call: Call, leaf: Leaf, value: bigint): Call | undefined {
  switch (leaf.input.kind) {
    case 'sender':
      // No one holds the key of the zero address or of a precompile.
      return value >> 32n > 0n && value >> 160n === 0n ? { ...call, from: toAddress(value) } : undefined;
    case 'value':
      return call.entry.isPayable && value <= MOST_VALUE ? { ...call, value } : undefined;
    case 'time':
    case 'block': {
      const wait = (call.wait ?? 0) + Number(value - leaf.value) * (leaf.input.kind === 'block' ? BLOCK_SECONDS : 1);
      return wait >= 0 && wait <= LONGEST_WAIT && call.entry.name !== 'constructor' ? { ...call, wait } : undefined;
    }
    default: {
      const field = fieldOf(call, leaf);
      return field && withField(draw, call, field, value);
    }
  }
}

export function withField(draw: Draw, call: Call, { path, shape, word }: Field, value: bigint): Call | undefined {
  const old = valueAt(call.values, path);
  let changed: Value | undefined;
  if (typeof old === 'string') {
    const digits = old.slice(2);
    if (word !== undefined) {
      const patched = digits.slice(0, 64 * word) + toWord(value).slice(2) + digits.slice(64 * word + 64);
      changed = `0x${patched.slice(0, digits.length)}`;
    } else if (value === 65n) changed = packSignature(PLACEHOLDER);
    else if (value <= LONGEST_BYTES) {
      const filler = shape.kind === 'string' ? '61' : toWord(1n).slice(2);
      changed = `0x${digits.padEnd(2 * Number(value), filler).slice(0, 2 * Number(value))}`;
    }
  } else if (Array.isArray(old) && shape.kind === 'list') {
    if (value <= LONGEST_LIST) changed = draw.resized(call, shape.element, old, Number(value));
  } else if (fits(shape, value)) changed = value;
  return changed === undefined ? undefined : { ...call, values: withValue(call.values, path, changed) };
}

/** The call with the signature that `request` passed to `ecrecover` replaced by that of `signer`, if we have the key. */
export async function signedBy(call: Call, request: Hex, signer: Address): Promise<Call | undefined> {
  const privateKey = keyOf(signer);
  if (!privateKey) return undefined;
  const { sign } = await import('ox/Secp256k1');
  const made = sign({ payload: toWord(wordAt(request, 0)), privateKey, extraEntropy: false });
  return withSignature(call, signatureIn(request), {
    r: BigInt(made.r),
    s: BigInt(made.s),
    v: 27n + BigInt(made.yParity),
  });
}

export type Signature = typeof PLACEHOLDER;

/** The signature in a request to `ecrecover`. */
export function signatureIn(request: Hex): Signature {
  return { v: wordAt(request, 32), r: wordAt(request, 64), s: wordAt(request, 96) };
}

export function withSignature(call: Call, old: Signature, fresh: Signature): Call {
  let { values } = call;
  for (const { path, shape } of fieldsOf(call).values()) {
    const value = valueAt(values, path);
    if (typeof value === 'string')
      values = withValue(
        values,
        path,
        value.replace(packSignature(old).slice(2), packSignature(fresh).slice(2)) as Hex,
      );
    else if (value === old.r || value === old.s) values = withValue(values, path, value === old.r ? fresh.r : fresh.s);
    else if (value === old.v && shape.kind === 'uint' && shape.bits === 8) values = withValue(values, path, fresh.v);
  }
  return { ...call, values };
}
