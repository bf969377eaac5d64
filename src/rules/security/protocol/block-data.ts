import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Frame } from '../../../analysis/events.ts';
import type { Term } from '../../../analysis/term.ts';
import { quote, stepAt } from '../../evidence.ts';
import type { Step } from '../../rule.ts';
import { BLOCK_DATA } from '../../traits.ts';

/** Where a function reads the environment values that `term` is made of. */
export function environmentReads({ program }: ContractAnalysis, { owner }: Frame, term: Term, mask: number): Step[] {
  const names = new Set(
    term.parts().flatMap((part) => (part.kind === 'environment' && part.sources & mask ? part.name : [])),
  );
  return (program.lowering.of(owner).body?.instructions ?? [])
    .filter(({ opcode, name }) => opcode === 'environment' && names.has(name))
    .map(({ span }) => ({ unit: owner.unit, span }))
    .map((at) => ({ at, message: `${quote(at)} is read` }));
}

/** Where block data is put into the storage that `term` reads. */
export function storedBlockData(contract: ContractAnalysis, term: Term): Step[] {
  return term.parts('data').flatMap(({ kind, cell }) => {
    const write =
      kind === 'load' && cell && contract.writesTo(cell).find(({ event }) => event.value.sources & BLOCK_DATA);
    return write
      ? stepAt(contract, write.event, `${write.trace.name} stores block data in ${write.event.cell.name}`)
      : [];
  });
}
