import { gasRule } from '../gas-rule.ts';
import { reportPacking, spareSlots } from './packing-advice.ts';

const OWNED = `contract Owned {
    address public owner = msg.sender;

    function handOver(address next) external {
        require(msg.sender == owner);
        owner = next;
    }
}
`;

export const scatteredState = gasRule({
  id: 'scattered-state',
  level: 'layout',
  severity: 'info',
  title: 'State variables that are used together lie in different slots',
  explanation:
    "The contract's own variables take no more slots than they must, but another order would put those that one function uses into one slot. The first variables of a contract also share a slot with the last ones of its base, which is often the owner.",
  remedy:
    'Declare them next to each other, or first in the contract. This moves them, so leave it in a contract whose layout a proxy depends on.',
  bad: `${OWNED}
contract Sale is Owned {
    uint256 public price;
    bool public isOpen; // finding

    function open(uint256 newPrice) external {
        require(msg.sender == owner);
        (price, isOpen) = (newPrice, true);
    }
}
`,
  good: `${OWNED}
contract Sale is Owned {
    bool public isOpen;
    uint256 public price;

    function open(uint256 newPrice) external {
        require(msg.sender == owner);
        (price, isOpen) = (newPrice, true);
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    if (!contract.isWhole) return;
    for (const home of contract.model.linearization)
      if (spareSlots(contract, home) <= 0) reportPacking(contract, home, 0, report);
  },
});
