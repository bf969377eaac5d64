import { eventsIn, type LoopEvent, type WriteEvent } from '../../../analysis/events.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { callsTo, locateUse, pathTo, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

function shrinks({ form, place, value }: WriteEvent): boolean {
  return place.kind === 'length' && (form === 'pop' || (value.is('-') && value.left.cell === place.cell));
}

/** The loop's counter, if it goes up in every iteration, whatever that iteration did. */
function risingCounter(loop: LoopEvent): Term | undefined {
  if (!loop.condition?.isComparison) return undefined;
  return loop.condition.operands.find(
    (term) => term.kind === 'loop' && term.loop === loop && term.next?.is('+') && term.next.operands.includes(term),
  );
}

function goesOn(write: WriteEvent, { point: { latch } }: LoopEvent): boolean {
  return latch !== undefined && write.point.reaches(latch);
}

/** A search for one given value removes at most one member of a list without repeats. */
function isSearch(write: WriteEvent, loop: LoopEvent, counter: Term): boolean {
  const isSought = (term: Term) => term.sources !== 0 && !term.contains(counter);
  return write.point
    .knownFacts()
    .flatMap((fact) => (fact.is('&&') ? fact.parts() : fact))
    .some(
      (fact) => fact.is('==') && fact.born > loop.lastTerm && fact.contains(counter) && fact.operands.some(isSought),
    );
}

function readsAt(trace: Trace, loop: LoopEvent, list: Term, counter: Term): boolean {
  const isElement = (part: Term) => part.kind === 'index' && part.left === list && part.right === counter;
  return eventsIn(trace.reads, loop).some(
    (read) => read.cell.root === list.cell?.root && read.place.parts().some(isElement),
  );
}

export const removalWhileIterating: Rule = {
  id: 'removal-while-iterating',
  class: 'other',
  severity: 'medium',
  title: 'Removal from a list while walking up it',
  explanation:
    'Removing from an array or an enumerable set moves another element into the place just visited. A loop that then steps forward never sees that element, and one that remembered the old length runs off the end and reverts.',
  remedy: 'Walk from the end to the start, or do not advance the index after a removal.',
  swc: [],
  cwe: [670],
  owasp: ['SC02'],
  replaces: ['aderyn:enumerable-loop-removal', 'forge:enumerable-loop-removal'],
  bad: `pragma solidity ^0.8.20;
contract Offers {
    uint256[] deadlines;

    function prune() external {
        for (uint256 i; i < deadlines.length; i++) {
            if (deadlines[i] > block.timestamp) continue;
            deadlines[i] = deadlines[deadlines.length - 1];
            deadlines.pop(); // finding medium
        }
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Offers {
    uint256[] deadlines;

    function prune() external {
        for (uint256 i = deadlines.length; i > 0; i--) {
            if (deadlines[i - 1] > block.timestamp) continue;
            deadlines[i - 1] = deadlines[deadlines.length - 1];
            deadlines.pop();
        }
    }
}`,
  scope: 'trace',
  needs: Does.Loop | Does.Write,
  check(trace, report, contract) {
    for (const write of trace.writes) {
      if (!write.loop || !shrinks(write)) continue;
      for (let loop: LoopEvent | undefined = write.loop; loop; loop = loop.loop) {
        const counter = risingCounter(loop);
        if (!counter || !readsAt(trace, loop, write.place.left, counter) || !goesOn(write, loop)) continue;
        const { point } = loop;
        const rereadsLength = trace.reads.some((read) => read.place === write.place && read.point === point);
        const isSingle = isSearch(write, loop, counter);
        if (isSingle && rereadsLength) continue;
        const effect = rereadsLength ? 'skips the element that takes its place' : 'runs past the new end and reverts';
        report({
          at: callsTo(contract, write.frame, loop.frame)[0]?.at ?? locateUse(contract, write),
          message: `This shortens a list inside a loop that counts up through it, so the loop ${effect}.`,
          severity: contract.access.reach(trace, write) === 'privileged' ? 'low' : 'medium',
          steps: [...pathTo(contract, trace, write), stepAt(contract, loop, 'the index goes up after a removal too')],
        });
      }
    }
  },
};
