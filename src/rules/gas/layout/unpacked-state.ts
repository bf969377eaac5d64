import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { ContractDefinition } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Report } from '../../rule.ts';
import { gasRule } from '../gas-rule.ts';
import { layoutAdvice } from './advice.ts';
import { fixedVariables, isStored } from './fixed-variables.ts';
import { packingOf } from './packing.ts';
import { reorder } from './reorder.ts';
import { packed, sizeIn, slotsOf, WORD } from './slots.ts';

const MOST_VARIABLES = 500;

function countSpareSlots(contract: ContractAnalysis): number {
  const { semantics } = contract.program;
  const fixed = new Set(contract.once(fixedVariables).map(({ variable }) => variable));
  const sizes = contract.definition.members
    .filter(isStored)
    .filter((variable) => !fixed.has(variable))
    .map((variable) => sizeIn({ bytes: semantics.storageBytes(semantics.typeOfVariable(variable)) }));
  if (sizes.length < 3 || sizes.length > MOST_VARIABLES || sizes.filter((size) => size < WORD).length < 2) return 0;
  return new Set(slotsOf(sizes)).size - packed(sizes, (size) => size).length;
}

/** How many slots the variables that `home` declares would give up in their tightest order. */
export const spareSlots = ({ program }: ContractAnalysis, home: ContractDefinition): number =>
  program.analysisOf(home)?.once(countSpareSlots) ?? 0;

export function reportPacking(
  { program }: ContractAnalysis,
  home: ContractDefinition,
  weight: number,
  report: Report,
): void {
  const packing = program.isUsers(home.unit) ? packingOf(program, home) : undefined;
  const variable = packing?.moved[0];
  if (!packing || !variable) return;
  const others = packing.neighbours.filter((other) => !packing.moved.includes(other));
  const names = (variables: typeof others) => listOf(variables.map(({ name }) => name));
  report(
    layoutAdvice(program, home, {
      at: { unit: home.unit, span: variable },
      message: `${names(packing.moved)} would cost less in a storage slot shared with ${names(others) || 'each other'}.`,
      cause: home,
      weight,
      saving: packing.saving,
      rewrite: () => reorder(program, home, packing),
    }),
  );
}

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
