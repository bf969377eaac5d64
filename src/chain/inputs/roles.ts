import type { Address } from 'ox/Address';
import type { Cell } from '../../analysis/cell.ts';
import type { ContractAnalysis } from '../../analysis/contract.ts';
import type { CallEvent } from '../../analysis/events.ts';
import { Source, type Term } from '../../analysis/term.ts';
import type { Trace } from '../../analysis/trace.ts';
import { looksLikeAddress, toAddress } from '../evm/words.ts';

/** What the code does with a value: calls it, calls it as an ERC-721 collection, or counts a loop's passes with it. */
export type Role = 'callee' | 'collection' | 'count';

export interface Roles {
  /** By the name of a parameter, or of a field in one. */
  inputs: Map<Trace, Map<string, Role>>;
  /** Addresses that are written in the code and called. */
  callees: Map<Address, Role>;
  /** By the name of the other contract's function that gives it. */
  answers: Map<string, Role>;
  /** The constants that each entry point compares with. */
  constants: Map<Trace, bigint[]>;
}

/** How many times a value may pass through storage on its way to a use. */
const MOST_HOPS = 3;

/** Follows each use back through storage to the arguments and constants that it may come from. */
export function rolesOf(contract: ContractAnalysis): Roles {
  const roles: Roles = { inputs: new Map(), callees: new Map(), answers: new Map(), constants: new Map() };
  const cells = new Map<Cell, Role>();
  const follow = (trace: Trace, term: Term, role: Role, hops: number): void => {
    const names = roles.inputs.get(trace) ?? new Map<string, Role>();
    roles.inputs.set(trace, names);
    const isNew = (known: Role | undefined) => known === undefined || (known === 'callee' && role === 'collection');
    const parts = term.parts('data');
    const holders = new Set(
      parts.flatMap((part) => (part.kind === 'field' || part.kind === 'length' ? part.left : [])),
    );
    for (const part of parts) {
      if (part.kind === 'parameter' || part.kind === 'field') {
        if (!holders.has(part) && isNew(names.get(part.name))) names.set(part.name, role);
      } else if (part.kind === 'constant' && role !== 'count' && looksLikeAddress(part.value)) {
        if (isNew(roles.callees.get(toAddress(part.value)))) roles.callees.set(toAddress(part.value), role);
      } else if (part.kind === 'result' && part.call) {
        if (isNew(roles.answers.get(part.call.name))) roles.answers.set(part.call.name, role);
      } else if (part.kind === 'load' && part.cell && hops < MOST_HOPS && isNew(cells.get(part.cell))) {
        cells.set(part.cell, role);
        for (const write of contract.writesTo(part.cell)) follow(write.trace, write.event.value, role, hops + 1);
      }
    }
  };
  for (const trace of contract.outerTraces) {
    for (const call of trace.calls) {
      if (call.form === 'create' || !(call.name || call.data)) continue;
      // A receiver's hook is called only if it has code, and most receivers have none.
      if (!/^on[A-Z]/.test(call.name)) follow(trace, call.target, isToCollection(call) ? 'collection' : 'callee', 0);
    }
    for (const { bound } of trace.loops)
      if (bound && !isDigitCount(bound)) follow(trace, bound, 'count', MOST_HOPS - 1);
    const compared = trace.conditions.flatMap(({ term }) => (term.influences & ~Source.State ? term.parts() : []));
    const values = compared.filter((part) => part.kind === 'constant').map((part) => part.value);
    roles.constants.set(trace, [...new Set(values)]);
  }
  return roles;
}

const isDigitCount = (bound: Term) => bound.kind === 'loop';

function isToCollection({ name, declaration, arguments: given }: CallEvent): boolean {
  if (name === 'ownerOf' || name === 'tokenOfOwnerByIndex') return true;
  const members = declaration?.container?.members ?? [];
  const declares = (wanted: string) => members.some((member) => 'name' in member && member.name === wanted);
  if (declares('allowance') || declares('transfer')) return false;
  return declares('ownerOf') || (name === 'safeTransferFrom' && given.length < 5);
}
