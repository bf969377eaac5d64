import type { Cell } from '../../../analysis/cell.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import { locate, quote, stepAt } from '../../evidence.ts';
import type { Rule } from '../../rule.ts';
import { Does } from '../../traits.ts';

/** Clearing before setting, and a flag that is raised and lowered, lose nothing. */
function isLost(first: WriteEvent, second: WriteEvent): boolean {
  if (first.place !== second.place || first.frame !== second.frame || first.point !== second.point) return false;
  if (first.value === second.value || first.value.equals(0n) || first.place.type.kind === 'bool') return false;
  if (first.frame.owner.kind === 'FunctionDefinition' && first.frame.owner.form === 'modifier') return false;
  return first.span !== second.span && (first.value.kind === 'constant' || !second.value.contains(first.value));
}

function repeatsPlace(writes: WriteEvent[]): boolean {
  return writes.length > 1 && new Set(writes.map(({ place }) => place)).size < writes.length;
}

export const overwrittenState: Rule = {
  id: 'overwritten-state',
  class: 'other',
  severity: 'low',
  title: 'State written twice with no read between',
  explanation:
    'The first value is replaced before anything can read it. Usually one of the two assignments was meant for another variable or key, or the second was meant to be `+=`.',
  remedy: 'Correct the target or the operator, or remove the first assignment.',
  swc: [135],
  cwe: [563],
  owasp: ['SC02'],
  replaces: ['slither:write-after-write'],
  bad: `pragma solidity ^0.8.20;
contract Fees {
    uint256 public buyFee;
    uint256 public sellFee;

    constructor(uint256 buy, uint256 sell) {
        buyFee = buy; // finding
        buyFee = sell;
    }
}`,
  good: `pragma solidity ^0.8.20;
contract Fees {
    uint256 public buyFee;
    uint256 public sellFee;

    constructor(uint256 buy, uint256 sell) {
        buyFee = buy;
        sellFee = sell;
    }
}`,
  scope: 'trace',
  needs: Does.Write,
  check(trace, report, contract) {
    if (!repeatsPlace(trace.writes)) return;
    const unread = new Map<Cell, WriteEvent>();
    let previous: WriteEvent | undefined;
    for (const event of trace.events) {
      if (event.kind === 'call' || event.kind === 'unknown') unread.clear();
      else if (event.kind === 'read' && unread.size > 0) {
        if ('location' in event.place.type) unread.clear();
        else unread.delete(event.cell);
      }
      if (event.kind !== 'write') continue;
      const first = unread.get(event.cell);
      if (first && event.form === 'assign' && isLost(first, event)) {
        report({
          at: locate(contract, first),
          message: `The value of ${quote(first)} is never read: ${quote(event)} replaces it.`,
          steps: [stepAt(contract, event, 'it is overwritten here')],
        });
      }
      // The fields of one struct assignment share a span, and refining one of them afterwards is common.
      if (previous?.span === event.span) unread.delete(previous.cell);
      else if (event.form === 'assign' && event.cell.variable && !event.cell.immutable) unread.set(event.cell, event);
      previous = event;
    }
  },
};
