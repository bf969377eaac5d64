import * as AbiItem from 'ox/AbiItem';
import * as Address from 'ox/Address';
import type { Hex } from 'ox/Hex';
import type { Artifact } from '../../chain/artifact.ts';
import { ETHER } from '../../chain/evm/accounts.ts';
import { toAddress, wordAt } from '../../chain/evm/words.ts';
import { describeCall, functionOf } from '../evidence.ts';
import { ROLES } from '../roles.ts';

/** Users' text, as a literal in which nothing can end the string or the line. */
export function stringLiteral(text: string): string {
  const escaped = text.replace(/[^ !#-[\]-~]+/g, (run) => Buffer.from(run).toString('hex').replace(/../g, '\\x$&'));
  return `"${escaped}"`;
}

/** Users' text, as the rest of a comment of either form. */
export const commentText = (text: string) =>
  text
    .replaceAll('…', '...')
    .replace(/[^ -~]/g, '?')
    .replaceAll('*/', '* /');

export const hexLiteral = (data: Hex) => `hex"${data.slice(2)}"`;

export const addressLiteral = (address: Address.Address) =>
  ROLES.get(address)?.constant ?? (BigInt(address) === 0n ? 'address(0)' : Address.checksum(address));

/** Forty hex digits would be taken for an address, so all numbers are decimal. */
export const weiLiteral = (wei: bigint) => (wei > 0n && wei % ETHER === 0n ? `${wei / ETHER} ether` : `${wei}`);

function wordLiteral(type: string, word: bigint): string | undefined {
  if (type === 'address') return addressLiteral(toAddress(word));
  if (type === 'bool') return `${word !== 0n}`;
  if (/^uint\d*$/.test(type)) return `${type}(${word})`;
  return /^int\d*$/.test(type) ? `${type}(${BigInt.asIntN(256, word)})` : undefined;
}

/** Call data for the contract under test: spelled out where its arguments are plain words. */
export function dataLiteral(artifact: Artifact, data: Hex): string {
  const item = functionOf(artifact, data);
  if (!item) return hexLiteral(data);
  const words = item.inputs.map(({ type }, at) => wordLiteral(type, wordAt(data, 4 + 32 * at)));
  if (words.includes(undefined)) return `/* ${commentText(describeCall(artifact, data))} */ ${hexLiteral(data)}`;
  return `abi.encodeWithSignature(${[stringLiteral(AbiItem.getSignature(item)), ...words].join(', ')})`;
}
