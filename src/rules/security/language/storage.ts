import type { Cell } from '../../../analysis/cell.ts';
import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { StorageEntry } from '../../../semantics/model.ts';
import type { VariableDeclaration } from '../../../syntax/tree.ts';

/** In bytes from the start of storage. */
export const startOf = ({ slot, offset }: Pick<StorageEntry, 'slot' | 'offset'>) => slot * 32n + BigInt(offset);

export function cellOf({ program }: ContractAnalysis, variable: VariableDeclaration): Cell | undefined {
  return program.terms.variable(variable, program.semantics.typeOfVariable(variable)).cell;
}
