import type { Address } from 'ox/Address';
import type { Hex } from 'ox/Hex';

export function toWord(value: bigint): Hex {
  return `0x${BigInt.asUintN(256, value).toString(16).padStart(64, '0')}`;
}

export function toAddress(value: bigint): Address {
  return `0x${BigInt.asUintN(160, value).toString(16).padStart(40, '0')}`;
}

/** Whether a number is large and irregular enough to be an address, and not an amount or a mask. */
export function looksLikeAddress(value: bigint): boolean {
  return value >> 128n > 0n && value >> 160n === 0n && value % 2n ** 16n !== 0n && !/^f+$/.test(value.toString(16));
}

export function wordAt(data: Hex, offset: number): bigint {
  return BigInt(`0x${data.slice(2 + 2 * offset, 66 + 2 * offset).padEnd(64, '0')}`);
}
