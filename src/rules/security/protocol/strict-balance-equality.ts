import { Source, type Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isOwnBalance, transferBy } from '../../../analysis/transfers.ts';
import { locateUse, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { changesState, comparisonsIn } from './shared.ts';

/** A balance, perhaps with something added or taken off. */
function isBalance(term: Term): boolean {
  if (!(term.sources & (Source.Balance | Source.Result))) return false;
  return isOwnBalance(term) || ((term.is('+') || term.is('-')) && term.operands.some(isBalance));
}

/** Two readings measure a change, which an earlier gift does not affect. */
function restsOnOneReading({ left, right }: Term): boolean {
  if (!isBalance(left) && !isBalance(right)) return false;
  return [left, right].flatMap((side) => side.parts().filter(isOwnBalance)).length === 1;
}

/** Whether the call first sends away all that it finds, a gift included. */
function isSweptFirst(trace: Trace, comparison: Term, index: number): boolean {
  const asset = comparison.parts().find(isOwnBalance)?.left;
  return trace.calls.some((call) => {
    const amount = call.index < index ? transferBy(call)?.amount : undefined;
    return amount && isOwnBalance(amount) && amount.left === asset;
  });
}

export const strictBalanceEquality: Rule = {
  id: 'strict-balance-equality',
  class: 'denial-of-service',
  severity: 'medium',
  title: 'Exact comparison with a balance that anyone can change',
  explanation:
    'Anyone can raise the balance of a contract: tokens by a plain transfer, ether by a self-destruct or a block reward. A gift of one wei makes an exact comparison false, often for good.',
  remedy: 'Compare with >= or <=, or keep your own count of what was deposited and use that.',
  swc: [132],
  cwe: [697],
  owasp: ['SC02'],
  replaces: [
    'slither:incorrect-equality',
    'aderyn:strict-equality-contract-balance',
    'wake:balance-relied-on',
    'forge:incorrect-strict-equality',
  ],
  bad: `pragma solidity ^0.8.20;
contract Goal {
    bool public reached;
    function give() external payable {}
    function close() external {
        require(address(this).balance == 10 ether); // finding medium
        reached = true;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Goal {
    bool public reached;
    function give() external payable {}
    function close() external {
        require(address(this).balance >= 10 ether);
        reached = true;
    }
}`,
  scope: 'trace',
  needs: Does.TestAnswer | Does.Change,
  check(trace, report, contract) {
    for (const condition of trace.conditions) {
      const { term, required } = condition;
      if (!(term.sources & (Source.Balance | Source.Result)) || !changesState(trace)) continue;
      for (const comparison of comparisonsIn(required ?? term)) {
        if (comparison.name[0] === '<' || !restsOnOneReading(comparison)) continue;
        const isDemanded =
          required !== undefined && comparison.is('==') && trace.algebra.conjuncts(required).includes(comparison);
        // Skipping work when there is nothing to move is harmless, and so is demanding that there is something.
        if (!isDemanded && (required || comparison.right.equals(0n))) continue;
        if (isSweptFirst(trace, comparison, condition.index)) continue;
        report({
          at: locateUse(contract, condition),
          message: `This needs the contract's balance to be an exact amount. Anyone can add one wei to it and so ${isDemanded ? `make ${trace.name} revert` : 'change the outcome'}.`,
          severity:
            isDemanded && !(comparison.sources & Source.Argument) && trace.exposure === 'entry' ? 'medium' : 'low',
          steps: pathTo(contract, trace, condition),
        });
      }
    }
  },
};
