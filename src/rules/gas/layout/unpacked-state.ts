import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { ContractDefinition, Member } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Report } from '../../rule.ts';
import { gasRule } from '../gas-rule.ts';
import { layoutAdvice } from './advice.ts';
import { packingOf, remainingLayout } from './packing.ts';
import { reorder } from './reorder.ts';
import { packed, sizeIn, slotsOf, WORD } from './slots.ts';

const MOST_VARIABLES = 500;

/** How many slots its own variables would give up in their tightest order. */
export function spareSlots(final: ContractAnalysis, home: ContractDefinition): number {
  const { semantics } = final.program;
  const isSmall = (member: Member) =>
    member.kind === 'VariableDeclaration' &&
    member.mutability === 'mutable' &&
    semantics.storageBytes(semantics.typeOfVariable(member)) < WORD;
  if (home.members.filter(isSmall).length < 2) return 0;
  const own = final.once(remainingLayout).filter(({ variable }) => variable.container === home);
  const sizes = own.map(sizeIn);
  if (sizes.length < 3 || sizes.length > MOST_VARIABLES) return 0;
  return new Set(slotsOf(sizes)).size - packed(sizes, (size) => size).length;
}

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
