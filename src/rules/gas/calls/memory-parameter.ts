import { Does } from '../../traits.ts';
import { gasRule } from '../gas-rule.ts';
import { copiesDearly, needlessCopies } from './parameters.ts';

export const memoryParameter = gasRule({
  id: 'memory-parameter',
  level: 'errors',
  title: 'An array that is only read is copied to memory',
  explanation:
    'A `memory` parameter of an entry point is decoded on entry, which costs about 90 gas for each element of an array. A `calldata` parameter is read where it is.',
  remedy: 'Declare it `calldata`. A malformed element is then rejected when it is used, and no longer on entry.',
  bad: `contract Roll {
    mapping(address => bool) public isListed;

    function list(address[] memory accounts) external { // finding
        for (uint256 i; i < accounts.length; ++i) isListed[accounts[i]] = true;
    }
}
`,
  good: `contract Roll {
    mapping(address => bool) public isListed;

    function list(address[] calldata accounts) external {
        for (uint256 i; i < accounts.length; ++i) isListed[accounts[i]] = true;
    }
}
`,
  scope: 'trace',
  needs: Does.Enter,
  check(trace, report, contract) {
    const observation = copiesDearly(trace) && needlessCopies(contract, trace);
    if (observation) report({ weight: observation.severity === 'info' ? 0 : 0.25, ...observation });
  },
});
