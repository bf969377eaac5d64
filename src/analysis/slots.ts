import type { Type } from '../semantics/types.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';

/** Slot seeds are large and irregular; offsets and masks are not. */
function isSeed(term: Term): boolean {
  if (term.kind !== 'constant') return term.sources === 0 && term.is('keccak256');
  return term.value > 0xffffn && /[1-9a-e]/.test(term.value.toString(16).slice(1));
}

/** The place in storage that a slot number stands for. */
export function placeOfSlot(
  terms: Terms,
  number: Term,
  transient: boolean,
  type: Type,
  nameOf: (term: Term) => string | undefined,
): Term {
  if (number.is('.slot') && !transient) return number.left;
  const at = (slot: Term, identity: Term) =>
    terms.slot(
      slot,
      identity,
      nameOf(identity) ?? `slot ${identity.kind === 'constant' ? identity : '(computed)'}`,
      transient,
      type,
    );
  if (number.sources === 0) return at(number, number);
  const parts = number.parts('data');
  const declared = parts.find((part) => part.is('.slot'));
  if (declared?.left.isPlace && !transient) return terms.index(declared.left, number, type);
  // A hash of a key and a seed is a mapping made by hand, and the seed says which one.
  const seed = parts.find(isSeed) ?? (number.sources & Source.Hash ? terms.text('hashed', type) : undefined);
  return seed ? terms.index(at(seed, seed), number, type) : at(number, number);
}
