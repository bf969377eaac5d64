import { GAS } from '../../../core/gas.ts';
import { isStorageReference } from '../../../semantics/semantics.ts';
import { gasRule } from '../gas-rule.ts';
import { actionsOf } from '../order.ts';
import { isTarget } from './loads.ts';
import { observeRepeats, repeatsAmong } from './repeats.ts';

export const repeatedLookup = gasRule({
  id: 'repeated-storage-lookup',
  severity: 'info',
  level: 'safe',
  title: 'The same struct or array is looked up again and again',
  explanation:
    "Each `m[k]` hashes the key, and each `a[i]` also reads the array's length from storage. A storage pointer keeps the slot that was found.",
  remedy: 'Declare one `storage` variable and reach the fields through it.',
  bad: `contract Stakes {
    struct Stake { uint256 amount; uint256 count; }
    mapping(address => Stake) private stakes;

    function add(uint256 amount) external {
        stakes[msg.sender].amount += amount; // finding
        stakes[msg.sender].count += 1;
    }
}
`,
  good: `contract Stakes {
    struct Stake { uint256 amount; uint256 count; }
    mapping(address => Stake) private stakes;

    function add(uint256 amount) external {
        Stake storage stake = stakes[msg.sender];
        stake.amount += amount;
        stake.count += 1;
    }
}
`,
  scope: 'body',
  check(body, report) {
    const lookups = body.all('IndexAccess').filter((access) => {
      const type = body.bindings.typeOf(access);
      const isRecord = isStorageReference(type) && (type.kind === 'struct' || type.kind === 'array');
      return isRecord && !actionsOf(body).isRead(access) && !isTarget(body, access) && body.statementOf(access);
    });
    observeRepeats(body, repeatsAmong(body, lookups), 'looked up', GAS.mappingSlot).forEach(report);
  },
});
