import { locationOf } from '../../../semantics/semantics.ts';
import { gasRule } from '../gas-rule.ts';
import { footprintOf, isRepeatedBy } from '../order.ts';
import { isTarget, valueTypeOf } from '../storage/loads.ts';
import { observeRepeats, repeatsAmong } from '../storage/repeats.ts';

/** The bounds check, and for call data the check of the value. */
const ELEMENT = 40;

export const repeatedElement = gasRule({
  id: 'repeated-element-in-loop',
  severity: 'info',
  level: 'safe',
  title: 'An iteration fetches the same array element several times',
  explanation:
    'Each `list[i]` in memory or call data checks the index and computes an address, and call data is validated too: 30 to 100 gas for every use in every iteration.',
  remedy: 'Fetch the element into a local once in each iteration.',
  bad: `contract Roll {
    event Listed(address account);

    function list(address[] calldata accounts) external {
        for (uint256 i; i < accounts.length; ++i) {
            require(accounts[i] != address(0)); // finding
            emit Listed(accounts[i]);
        }
    }
}
`,
  good: `contract Roll {
    event Listed(address account);

    function list(address[] calldata accounts) external {
        for (uint256 i; i < accounts.length; ++i) {
            address account = accounts[i];
            require(account != address(0));
            emit Listed(account);
        }
    }
}
`,
  scope: 'body',
  check(body, report) {
    const loops = body.all('Loop');
    const elements = body.all('IndexAccess').filter((access) => {
      if (!loops.some((loop) => isRepeatedBy(loop, access))) return false;
      const location = locationOf(body.bindings.typeOf(access.base));
      const isValue = location && location !== 'storage' && valueTypeOf(body, access);
      return isValue && !isTarget(body, access) && footprintOf(body, access).isRepeatable;
    });
    for (const repeat of observeRepeats(body, repeatsAmong(body, elements), 'fetched', ELEMENT))
      report({ ...repeat, saving: { iteration: repeat.saving?.call ?? 0 } });
  },
});
