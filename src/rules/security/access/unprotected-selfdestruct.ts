import { Source } from '../../../analysis/term.ts';
import { locate, pathTo } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';
import { isUnguarded, NAMED, openEntries } from './exposure.ts';

export const unprotectedSelfdestruct: Rule = {
  id: 'unprotected-selfdestruct',
  class: 'selfdestruct',
  severity: 'high',
  title: 'Anyone can trigger `selfdestruct`',
  explanation:
    '`selfdestruct` sends away all the ether that the contract holds. On chains without EIP-6780 it also removes the code, which strands its tokens and breaks every proxy and contract that depends on it. No check on the caller stands before this one.',
  remedy: 'Remove the `selfdestruct`, or allow it to a trusted account only.',
  swc: [106],
  cwe: [284],
  owasp: ['SC01'],
  replaces: ['slither:suicidal', 'aderyn:selfdestruct', 'wake:unprotected-selfdestruct'],
  bad: `pragma solidity ^0.8.20;
contract Sale {
    function close() external {
        selfdestruct(payable(msg.sender)); // finding
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Sale {
    address immutable owner = msg.sender;
    function close() external {
        require(msg.sender == owner);
        selfdestruct(payable(msg.sender));
    }
}`,
  scope: 'contract',
  needs: Does.Enter | Does.Change,
  check(contract, report) {
    for (const trace of contract.once(openEntries)) {
      for (const event of trace.selfdestructs) {
        if (!isUnguarded(contract, trace, event)) continue;
        const isTaken = (event.beneficiary.sources & NAMED) !== 0;
        // Winding up after a deadline or a last move is often meant to be open.
        const isConditional = event.point
          .knownFacts()
          .some((fact) => fact.influences & (Source.State | Source.Time | Source.BlockNumber));
        // A contract that can do nothing else, and whose ether the caller does not get, is made to be destroyed.
        const isDisposable = !isTaken && contract.entries.length === 1 && !contract.deployment?.payable;
        report({
          at: locate(contract, event),
          message: `Anyone can call ${trace.name} to destroy the contract${isTaken ? ' and take its ether' : ''}${isConditional ? ', once its conditions hold' : ''}.`,
          severity: !isConditional && !isDisposable ? 'high' : isTaken ? 'medium' : 'low',
          confidence: isConditional ? 'possible' : 'likely',
          steps: pathTo(contract, trace, event),
        });
      }
    }
  },
};
