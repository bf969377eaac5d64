import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { Source } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isUnguarded, openEntries } from './exposure.ts';
import { changeOf } from './writes.ts';

/** Whether the caller can give an array a length that spans all of storage, as compilers before 0.6 allow. */
function stretches(trace: Trace, write: WriteEvent): boolean {
  const { value, place, form } = write;
  if (place.kind !== 'length' || form !== 'assign') return false;
  const facts = write.point.knownFacts();
  const change = changeOf(write);
  if (change?.sign === '-') {
    const isEmptyRuledOut = facts.some((fact) => fact.contains(value.left) && !(fact.is('<=') && fact.left.equals(0n)));
    const isIndexed = [...trace.reads, ...trace.writes].some(
      ({ cell }) => cell.root === write.cell.root && cell !== write.cell,
    );
    return !isEmptyRuledOut && !isIndexed;
  }
  const chosen = value
    .parts('data')
    .filter((part) => part.kind === 'parameter' && part.type.kind === 'integer' && part.type.bits === 256);
  return chosen.some(
    (part) => !facts.some((fact) => (fact.is('<') || fact.is('<=') || fact.is('==')) && fact.left.contains(part)),
  );
}

function elementWrite(contract: ContractAnalysis, { cell }: WriteEvent): WriteEvent | undefined {
  return contract
    .writesTo(cell.parent ?? cell)
    .find(
      ({ trace, event }) =>
        event.cell !== cell && event.place.keys().at(-1)?.kind === 'parameter' && isUnguarded(contract, trace, event),
    )?.event;
}

export const arbitraryStorageWrite: Rule = {
  id: 'arbitrary-storage-write',
  class: 'access-control',
  severity: 'high',
  title: 'Anyone can write to any storage slot',
  explanation:
    'The caller picks the slot of an `sstore`, or can make an array so long that its elements cover all of storage: before Solidity 0.6, by setting its length or shrinking it below zero. Writing the right element then overwrites the owner or any balance.',
  remedy: 'Derive slots by hashing, and change the length of arrays only with `push` and `pop`.',
  swc: [124],
  cwe: [123],
  owasp: ['SC01'],
  replaces: ['slither:controlled-array-length', 'aderyn:dynamic-array-length-assignment'],
  bad: `pragma solidity ^0.4.24;
contract Table {
    address owner = msg.sender;
    uint256[] rows;
    function resize(uint256 count) external {
        rows.length = count; // finding
    }
    function set(uint256 row, uint256 value) external { rows[row] = value; }
}`,
  good: `pragma solidity ^0.4.24;
contract Table {
    address owner = msg.sender;
    uint256[] rows;
    function add(uint256 value) external { rows.push(value); }
    function set(uint256 row, uint256 value) external { rows[row] = value; }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Write,
  check(contract, report) {
    for (const trace of contract.once(openEntries)) {
      for (const write of trace.writes) {
        const { place, cell } = write;
        const isChosenSlot =
          place.kind === 'slot' &&
          !cell.transient &&
          place.left.sources === Source.Argument &&
          !trace.tests(place.left);
        if (!(isChosenSlot || stretches(trace, write)) || !isUnguarded(contract, trace, write)) continue;
        const element = isChosenSlot ? undefined : elementWrite(contract, write);
        const check = trace.conditions.find(
          ({ index, term }) => index < write.index && term.parts().some((part) => part.cell === cell),
        );
        report({
          at: locateUse(contract, write),
          message: isChosenSlot
            ? `Anyone can call ${trace.name} to write to a storage slot of their choice.`
            : `Anyone can call ${trace.name} to make \`${cell.parent?.name}\` so long that it overlaps all other storage.`,
          severity: isChosenSlot || element ? 'high' : 'low',
          steps: [
            ...pathTo(contract, trace, write),
            ...(check ? [stepAt(contract, check, 'this check does not prevent it')] : []),
            ...(element ? [stepAt(contract, element, 'the caller picks the element that is written')] : []),
          ],
        });
      }
    }
  },
};
