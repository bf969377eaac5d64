import { GAS } from '../../../core/gas.ts';
import { gasRule } from '../gas-rule.ts';
import { loadsOf } from './loads.ts';
import { observeRepeats, repeatsAmong } from './repeats.ts';

export const repeatedRead = gasRule({
  id: 'repeated-storage-read',
  severity: 'info',
  level: 'safe',
  title: 'A value in storage is read again though it cannot have changed',
  explanation:
    'Each further read of a slot costs 100 gas, and a mapping entry is hashed again too. The legacy optimizer forgets what it has read at every check, branch and call. Variables, entries, fields, lengths and functions that only read count alike, and so does the read inside `x -= y`.',
  remedy: 'Read it once into a local.',
  bad: `contract Credits {
    mapping(address => uint256) private credits;

    function spend(uint256 amount) external {
        require(credits[msg.sender] >= amount); // finding
        credits[msg.sender] -= amount;
    }
}
`,
  good: `contract Credits {
    mapping(address => uint256) private credits;

    function spend(uint256 amount) external {
        uint256 credit = credits[msg.sender];
        require(credit >= amount);
        credits[msg.sender] = credit - amount;
    }
}
`,
  scope: 'body',
  check(body, report) {
    observeRepeats(body, repeatsAmong(body, loadsOf(body)), 'read', GAS.warmRead).forEach(report);
  },
});
