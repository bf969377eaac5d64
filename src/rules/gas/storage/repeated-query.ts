import type { CallEvent } from '../../../analysis/events.ts';
import { isReadOnly } from '../../../analysis/reentry.ts';
import { locateUse, stepAt } from '../../evidence.ts';
import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { WARM_QUERY } from './costs.ts';

const questionOf = ({ target, name, data, arguments: values }: CallEvent) =>
  `${target.id} ${name} ${data?.id} ${values.map(({ id }) => id)}`;

export const repeatedQuery = gasRule({
  id: 'repeated-external-query',
  title: 'Another contract is asked the same question twice',
  explanation:
    'Each external call costs several hundred gas for encoding, the call and what the callee reads. With no state-changing call in between, the second answer is the same as the first, also when the two lie in different functions.',
  remedy:
    'Keep the first answer in a local, or pass it to the function that asks again. This removes a call that others can see, so `optimize` leaves it to you.',
  bad: `interface Token {
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
}

contract Sweeper {
    function sweep(Token token) external {
        require(token.balanceOf(address(this)) > 0);
        require(token.transfer(msg.sender, token.balanceOf(address(this)))); // finding
    }
}
`,
  good: `interface Token {
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
}

contract Sweeper {
    function sweep(Token token) external {
        uint256 held = token.balanceOf(address(this));
        require(held > 0);
        require(token.transfer(msg.sender, held));
    }
}
`,
  scope: 'trace',
  needs: Does.Enter | Does.Call,
  check(trace, report, contract) {
    if (trace.calls.length < 2 || trace.unknowns.length > 0 || isReadOnly(trace)) return;
    const asked = new Map<string, CallEvent>();
    for (const call of trace.calls) {
      if (!call.isQuery) asked.clear();
      // What a loop repeats is another rule's, and this contract's own answers change with its storage.
      if (!call.isQuery || call.loop || call.target.is('this') || !call.declaration) continue;
      const question = questionOf(call);
      const earlier = asked.get(question);
      if (!earlier || !trace.alwaysPrecedes(earlier, call)) {
        asked.set(question, call);
        continue;
      }
      const at = locateUse(contract, call);
      report({
        at,
        message: `The query ${call.name} has been made already with the same arguments, and no call in between can have changed the answer.`,
        steps: [
          stepAt(contract, earlier, `${earlier.frame.name} asks first`),
          stepAt(contract, call, `${call.frame.name} asks again`),
        ],
        cause: locateUse(contract, earlier).span,
        weight: 0.5,
        saving: { call: WARM_QUERY },
      });
    }
  },
});
