import type { CallEvent } from '../../../analysis/events.ts';
import { isInvariant, type LoopEffects, loopEffects } from '../../../analysis/loop-effects.ts';
import { locateUse, quote } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { WARM_QUERY } from '../storage/costs.ts';
import { isPaidOften, lengthFactor, loopSteps, through } from './loop-steps.ts';

/** The same question every time, in a loop that does nothing that could change the answer. */
function isRepeatedQuery(call: CallEvent, effects: LoopEffects): boolean {
  const inputs = [call.target, ...call.arguments, ...(call.data ? [call.data] : [])];
  return effects.calls.every((other) => other.isQuery) && inputs.every((input) => isInvariant(input, effects));
}

export const callInLoop = gasRule({
  id: 'external-call-in-loop',
  title: 'Another contract is called in every iteration of a loop',
  explanation:
    'A call costs 2,600 gas for the first use of an address and 100 after that, plus encoding, 9,000 more with ether, and all that the callee does. A loop multiplies it, also when the call lies in a function that the loop calls.',
  remedy:
    'Ask a question whose answer does not change once, before the loop. Add up amounts for one recipient and transfer once, use a batch function of the callee, or let each account make its own call.',
  replaces: ['slither:calls-loop', 'forge:calls-loop'],
  bad: `pragma solidity ^0.8.20;

interface Feed {
    function price() external view returns (uint256);
}

contract Basket {
    function worth(Feed feed, uint256[] calldata sizes) external view returns (uint256 sum) {
        for (uint256 i; i < sizes.length; ++i) sum += sizes[i] * feed.price(); // finding
    }
}
`,
  good: `pragma solidity ^0.8.20;

interface Feed {
    function price() external view returns (uint256);
}

contract Basket {
    function worth(Feed feed, uint256[] calldata sizes) external view returns (uint256 sum) {
        uint256 price = feed.price();
        for (uint256 i; i < sizes.length; ++i) sum += sizes[i] * price;
    }
}
`,
  scope: 'contract',
  needs: Does.Loop | Does.Call,
  check(contract, report) {
    for (const effects of contract.once(loopEffects)) {
      const repeated = effects.calls.find((call) => call.isQuery && isRepeatedQuery(call, effects));
      const shown = repeated ?? (effects.trace.exposure === 'deployment' ? undefined : effects.calls[0]);
      if (!shown) continue;
      const call = `${quote(locateUse(contract, shown))}${through(effects, shown)}`;
      report({
        at: effects.loop,
        message: repeated
          ? `Every iteration makes the same query ${call}; one before the loop may do.`
          : `Every iteration makes the external call ${call}, so the cost grows with the loop.`,
        confidence: repeated ? 'likely' : 'possible',
        steps: loopSteps(contract, effects, shown, 'calls another account'),
        weight: (isPaidOften(effects) ? 4 : 1) * lengthFactor(effects),
        saving: { iteration: WARM_QUERY },
      });
    }
  },
});
