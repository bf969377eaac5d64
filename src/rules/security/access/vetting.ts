import type { Event } from '../../../analysis/events.ts';
import { isCaller } from '../../../analysis/guards.ts';
import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { NAMED } from './exposure.ts';

/** The same part of the input, though perhaps at another index of an array: one loop may check what the next one uses. */
function isSameInput(first: Term, second: Term): boolean {
  if (first === second) return true;
  const isPart = (first.kind === 'field' || first.kind === 'index') && !first.cell;
  return isPart && first.kind === second.kind && first.name === second.name && isSameInput(first.left, second.left);
}

/** Whether the trace holds `input` or its code against storage, a fixed address or another contract's word, `before` that event if one is given. */
export function isVetted(trace: Trace, input: Term, before?: Event): boolean {
  const isInput = (term: Term) => isSameInput(term, input);
  const isKnownCode = ({ operands }: Term) =>
    operands.some((side) => side.is('codehash') && isInput(side.left)) && operands.some(({ kind }) => kind === 'load');
  return trace.conditions.some(
    ({ term, required, index }) =>
      (!before || index < before.index) &&
      (input.sources & ~term.influences & NAMED) === 0 &&
      term.parts().some((part) => {
        const { call } = part;
        if (part.kind === 'load') return part.left.parts().some(isInput);
        if (call)
          return (
            call.isQuery &&
            (call.target.sources & NAMED) === 0 &&
            call.name !== 'balanceOf' &&
            call.arguments.some(isInput)
          );
        if (!part.is('==') && !part.is('!=')) return false;
        if (isKnownCode(part)) return true;
        const other = isInput(part.left) ? part.right : isInput(part.right) ? part.left : undefined;
        if (!other || other.equals(0n) || other.is('this')) return false;
        // Ruling out one address leaves all others.
        return (
          !required ||
          !trace.algebra
            .conjuncts(required)
            .some((fact) => fact.is('!=') && fact.operands.includes(other) && fact.operands.some(isInput))
        );
      }),
  );
}

const equationsOf = ({ conditions, algebra }: Trace) =>
  conditions.flatMap(({ required }) => (required ? algebra.conjuncts(required) : [])).filter((fact) => fact.is('=='));

/** Whether a hash of the input must equal a stored one, such as a proposal's or a Merkle root. */
export function isCommitted(trace: Trace, input: Term): boolean {
  const isItsHash = (side: Term) =>
    side.sources & Source.Hash && side.parts().some((part) => part.kind === 'parameter' && input.contains(part));
  return equationsOf(trace).some(
    ({ operands }) => operands.some(({ kind }) => kind === 'load') && operands.some(isItsHash),
  );
}

/** Whether the caller must be an account that they name, but that a stored hash has fixed. */
export function hasCommittedCaller(trace: Trace): boolean {
  return equationsOf(trace).some(
    ({ operands }) => operands.some(isCaller) && operands.some((account) => isCommitted(trace, account)),
  );
}
