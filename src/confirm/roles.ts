import type { Address } from 'ox/Address';
import { ALICE, BOB, CAROL, CONTRACT, OPERATOR, OWNER, STAND_INS, TREASURY } from '../chain/evm/accounts.ts';
import { AGENT, STRANGER } from './stranger.ts';

/** The accounts of a reproduction: what reports call each, and its constant in a test. */
export const ROLES = new Map<Address, { name: string; constant: string }>([
  [OWNER, { name: 'deployer', constant: 'DEPLOYER' }],
  [ALICE, { name: 'alice', constant: 'ALICE' }],
  [BOB, { name: 'bob', constant: 'BOB' }],
  [CAROL, { name: 'carol', constant: 'CAROL' }],
  [TREASURY, { name: 'treasury', constant: 'TREASURY' }],
  [OPERATOR, { name: 'operator', constant: 'OPERATOR' }],
  [STRANGER, { name: 'stranger', constant: 'STRANGER' }],
  [AGENT, { name: "stranger's contract", constant: 'AGENT' }],
  [CONTRACT, { name: 'the contract', constant: 'TARGET' }],
]);

export function nameOf(address: Address): string {
  const standIn = STAND_INS.indexOf(address);
  if (standIn >= 0) return `stand-in ${standIn + 1}`;
  return ROLES.get(address)?.name ?? (BigInt(address) === 0n ? 'address(0)' : address);
}
