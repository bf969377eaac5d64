import { once } from '../core/once.ts';
import { remembered } from '../semantics/collections.ts';
import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';

const newVerdicts = () => new Map<Cell, boolean>();

/**
 * Whether only another heir of the variable's base ever assigns it. Contracts that share a base
 * for its layout are modules or versions that run on one proxy's storage.
 */
export function isSetBySibling(contract: ContractAnalysis, cell: Cell): boolean {
  const { program } = contract;
  const base = cell.variable?.container;
  if (base?.kind !== 'ContractDefinition' || contract.writesTo(cell).length > 0) return false;
  return remembered(once(program, newVerdicts), cell, () =>
    program.heirsOf(base).some((heir) => program.analysisOf(heir)?.representative.writesTo(cell).length),
  );
}
