import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { ContractDefinition } from '../../../syntax/tree.ts';
import { listOf } from '../../evidence.ts';
import type { Report } from '../../rule.ts';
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
