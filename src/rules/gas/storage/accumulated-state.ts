import type { WriteEvent } from '../../../analysis/events.ts';
import { undoes } from '../../../analysis/locks.ts';
import type { Term } from '../../../analysis/term.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { callsTo, listOf, locate, nameLocation } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { WARM_UPDATE } from './costs.ts';
import { chainTo, isLasting } from './frames.ts';

/** Whether `later` builds on `earlier` in another activation, with no call in between that might need to see it. */
function continues(trace: Trace, earlier: WriteEvent, later: WriteEvent): boolean {
  if (
    earlier.frame === later.frame ||
    earlier.value === later.value ||
    !trace.canFollow(later, earlier) ||
    undoes(later, earlier)
  )
    return false;
  if (trace.calls.some(({ index }) => earlier.index < index && index < later.index)) return false;
  return later.value
    .parts('data')
    .some((part) => part === earlier.value || (part.kind === 'load' && part.left === later.place));
}

const isSum = ({ value }: WriteEvent) => value.is('+') || value.is('-');

export const accumulatedState = gasRule({
  id: 'state-accumulated-across-functions',
  title: 'Several functions update the same slot in one call',
  explanation:
    'Each function adds to or takes from a stored value and looks harmless alone. Together they read and write the same slot several times, at about 200 gas each, though nothing outside the contract can see the values in between.',
  remedy: 'Let the helpers return their amounts, add those up in the caller, and write the slot once.',
  bad: `contract Shop {
    uint256 public takings;

    function buy(uint256 price) external { // finding
        addPrice(price);
        addTax(price);
    }

    function addPrice(uint256 price) private {
        takings += price;
    }

    function addTax(uint256 price) private {
        takings += price / 5;
    }
}
`,
  good: `contract Shop {
    uint256 public takings;

    function buy(uint256 price) external {
        takings += price + taxOn(price);
    }

    function taxOn(uint256 price) private pure returns (uint256) {
        return price / 5;
    }
}
`,
  scope: 'trace',
  needs: Does.Enter | Does.Write,
  check(trace, report, contract) {
    if (trace.writes.length < 2 || trace.frames.length < 2) return;
    const latest = new Map<Term, WriteEvent>();
    for (const write of trace.writes) {
      if (write.form !== 'assign' || write.loop || !isSum(write) || !isLasting(write)) continue;
      const earlier = latest.get(write.place);
      latest.set(write.place, write);
      if (!earlier || !continues(trace, earlier, write)) continue;
      const outer = chainTo(earlier.frame);
      const common = chainTo(write.frame).findLast((frame) => outer.includes(frame)) ?? trace.root;
      const { name } = write.cell;
      report({
        at: nameLocation(common.owner),
        message: `One call of ${common.name} updates the same slot of ${name} twice, through ${listOf([earlier.frame.name, write.frame.name])}; one write may do.`,
        confidence: 'possible',
        steps: [earlier, write].flatMap((update) => [
          ...callsTo(contract, update.frame, common),
          { at: locate(contract, update), message: `updates ${name}` },
        ]),
        cause: write.span,
        weight: 1,
        saving: { call: WARM_UPDATE },
      });
    }
  },
});
