import { keccak_256 } from '@noble/hashes/sha3.js';
import type { FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { ContractAnalysis } from './contract.ts';

export type Exposed = FunctionDefinition | VariableDeclaration;

/** Hashing is slow, and most contracts of a scan share their signatures. */
const SELECTORS_KEPT = 50_000;
const selectors = new Map<string, number>();

export function selectorOf(signature: string): number {
  let selector = selectors.get(signature);
  if (selector === undefined) {
    if (selectors.size >= SELECTORS_KEPT) selectors.clear();
    selector = Buffer.from(keccak_256(Buffer.from(signature))).readUInt32BE();
    selectors.set(signature, selector);
  }
  return selector;
}

/** Functions and getters by signature, for `contract.once`. Those with a parameter of unknown type are left out. */
export function interfaceOf({ model, program }: ContractAnalysis): Map<string, Exposed> {
  const exposed = new Map<string, Exposed>();
  for (const member of [...model.functions, ...model.stateVariables]) {
    if (member.visibility !== 'public' && member.visibility !== 'external') continue;
    const signature = program.semantics.signatureOf(member);
    if (signature) exposed.set(signature, member);
  }
  return exposed;
}

export function hasMember({ model }: ContractAnalysis, name: string): boolean {
  const isNamed = (member: Exposed) => member.name === name;
  return model.functions.some(isNamed) || model.stateVariables.some(isNamed);
}

/** ERC-721 shares several signatures with ERC-20, and `ownerOf` tells them apart. */
export function tokenStandardOf(contract: ContractAnalysis): 'ERC-20' | 'ERC-721' | undefined {
  if (!hasMember(contract, 'transferFrom') || !hasMember(contract, 'balanceOf')) return undefined;
  if (hasMember(contract, 'ownerOf')) return 'ERC-721';
  return hasMember(contract, 'transfer') ? 'ERC-20' : undefined;
}
