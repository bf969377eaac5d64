import type { Event } from '../../../analysis/events.ts';
import { release } from '../../../semantics/release.ts';
import { callsTo, nameLocation, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

function changesState(event: Event): boolean {
  if (event.kind === 'call') return event.form === 'create' || event.value !== undefined;
  return event.kind === 'write' || event.kind === 'emit' || event.kind === 'selfdestruct';
}

export const viewChangesState: Rule = {
  id: 'view-changes-state',
  class: 'other',
  severity: 'low',
  title: 'View function that changes state',
  explanation:
    'Before Solidity 0.5, `constant`, `view` and `pure` are not enforced. Wallets only simulate such a function, so its change never happens, and contracts built with a later compiler call it with `STATICCALL`, which reverts.',
  remedy: 'Remove the keyword, or move the change to another function.',
  swc: [],
  cwe: [684],
  owasp: ['SC02'],
  replaces: [
    'slither:constant-function-state',
    'slither:constant-function-asm',
    'aderyn:constant-function-changes-state',
  ],
  bad: `pragma solidity ^0.4.24;
contract Tickets {
    uint256 issued;

    function next() public view returns (uint256) { // finding
        return ++issued;
    }
}`,
  good: `pragma solidity ^0.4.24;
contract Tickets {
    uint256 issued;

    function next() public returns (uint256) {
        return ++issued;
    }
}`,
  scope: 'contract',
  needs: Does.Enter,
  check(contract, report) {
    if (contract.program.semantics.releasesOf(contract.definition.unit).lowest >= release(5)) return;
    for (const { definition, events } of contract.entries) {
      if (definition?.mutability !== 'view' && definition?.mutability !== 'pure') continue;
      const change = events.find(changesState);
      if (!change) continue;
      report({
        at: nameLocation(definition),
        message: `${definition.name} is declared read-only but runs ${quote(change)}, so static calls to it revert and wallets never send it.`,
        steps: [...callsTo(contract, change.frame), stepAt(contract, change, 'state changes here')],
        cause: change.span,
      });
    }
  },
};
