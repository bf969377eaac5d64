import type { Cell } from './cell.ts';
import type { ContractAnalysis } from './contract.ts';

/**
 * Whether only another heir of the variable's base ever assigns it. Contracts that share a base
 * for its layout are modules or versions that run on one proxy's storage.
 */
export function isSetBySibling(contract: ContractAnalysis, cell: Cell): boolean {
  const { program } = contract;
  const base = cell.variable?.container;
  if (base?.kind !== 'ContractDefinition' || contract.writesTo(cell).length > 0) return false;
  return program.heirsOf(base).some((heir) => program.analysisOf(heir)?.writesTo(cell).length);
}
