import { gasRule } from '../gas-rule.ts';
import { reportPacking, spareSlots } from './packing-advice.ts';

export const unpackedState = gasRule({
  id: 'unpacked-state',
  level: 'layout',
  title: 'State variables take more slots than they need',
  explanation:
    'Neighbouring variables share a storage slot when they fit in 32 bytes together. A function that uses two of them then pays for one cold read, and a flag that is set beside an address costs 2,900 gas in place of 20,000. Variables that no function uses together, and that gain nothing, are not reported.',
  remedy:
    'Declare the small variables next to each other. This moves them, so leave it in a contract whose layout a proxy depends on.',
  bad: `contract Shop {
    address public keeper = msg.sender;
    uint256 public price;
    bool public isOpen; // finding

    function hand(address next, uint256 newPrice, bool open) external {
        require(msg.sender == keeper);
        (keeper, price, isOpen) = (next, newPrice, open);
    }
}
`,
  good: `contract Shop {
    address public keeper = msg.sender;
    bool public isOpen;
    uint256 public price;

    function hand(address next, uint256 newPrice, bool open) external {
        require(msg.sender == keeper);
        (keeper, price, isOpen) = (next, newPrice, open);
    }
}
`,
  scope: 'contract',
  check(contract, report) {
    if (!contract.isWhole) return;
    for (const home of contract.model.linearization) {
      const spare = spareSlots(contract, home);
      if (spare > 0) reportPacking(contract, home, 0.5 * spare, report);
    }
  },
});
