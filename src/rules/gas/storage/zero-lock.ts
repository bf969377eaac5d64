import type { WriteEvent } from '../../../analysis/events.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { stepAt } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';

/** The dearer write is refunded, but only up to a fifth of the transaction's gas. This is the loss in a short call. */
const NOT_REFUNDED = 11_000;

function releaseOf(trace: Trace, raise: WriteEvent): WriteEvent | undefined {
  if (raise.value.kind !== 'constant' || raise.value.equals(0n) || raise.cell.parent || raise.cell.transient)
    return undefined;
  return trace.writes.find(
    (later) => later.place === raise.place && later.value.equals(0n) && trace.alwaysPrecedes(raise, later),
  );
}

export const zeroLock = gasRule({
  id: 'lock-flag-from-zero',
  title: 'A lock fills and empties a storage slot in every call',
  explanation:
    'Raising a flag from zero costs 20,000 gas, against 2,900 from any other value. Clearing it earns a refund, but refunds are capped at a fifth of the transaction, so a short call loses most of the difference, and every caller must supply the gas. A flag that shares its slot with other variables is not reported.',
  remedy:
    'Switch between 1 and 2, and set the 1 at deployment or in the initializer. From Solidity 0.8.28 on Cancun, declare the flag `transient`. Both change what storage holds, so `optimize` leaves this to you.',
  bad: `contract Till {
    bool private busy; // finding

    function pay(address payee) external payable {
        require(!busy);
        busy = true;
        (bool paid, ) = payee.call{value: msg.value}("");
        require(paid);
        busy = false;
    }
}
`,
  good: `contract Till {
    uint256 private state = 1;

    function pay(address payee) external payable {
        require(state == 1);
        state = 2;
        (bool paid, ) = payee.call{value: msg.value}("");
        require(paid);
        state = 1;
    }
}
`,
  scope: 'trace',
  needs: Does.Enter | Does.Write,
  check(trace, report, contract) {
    if (trace.writes.length < 2) return;
    for (const raise of trace.writes) {
      const { variable } = raise.cell;
      const release = variable && releaseOf(trace, raise);
      if (!release) continue;
      const layout = contract.program.semantics.storageLayout(contract.definition);
      const slot = layout.find((entry) => entry.variable === variable)?.slot;
      if (layout.filter((entry) => entry.slot === slot).length !== 1) continue;
      report({
        at: { unit: variable.unit, span: variable },
        message: `${variable.name} goes from zero and back in one call, which takes 17,100 gas more before refunds than going between 1 and 2.`,
        steps: [stepAt(contract, raise, 'fills the slot'), stepAt(contract, release, 'empties it')],
        weight: 1,
        saving: { call: NOT_REFUNDED },
      });
    }
  },
});
