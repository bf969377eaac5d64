import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { WriteEvent } from '../../../analysis/events.ts';
import type { Trace } from '../../../analysis/trace.ts';
import { isAddress, NAMED } from './exposure.ts';
import { offices } from './offices.ts';

/** Whether deployment sets the flag that the initializer tests. */
export function isClosedAtDeployment({ deployment }: ContractAnalysis, trace: Trace): boolean {
  const set = new Set(deployment?.writes.filter(({ value }) => !value.equals(0n)).map(({ cell }) => cell));
  return (
    (deployment?.unknowns.length ?? 0) > 0 ||
    trace.writes.some(
      ({ cell }) =>
        set.has(cell) &&
        trace.conditions.some(({ term }) => term.parts().some((part) => part.kind === 'load' && part.cell === cell)),
    )
  );
}

/** The office or address that the first caller of an initializer gets to set. */
export function seizedBy(contract: ContractAnalysis, trace: Trace): WriteEvent | undefined {
  const { access } = contract;
  const writes = trace.writes.filter(
    (write) =>
      (write.value.sources | write.place.sources) & NAMED &&
      access.reach(trace, write) === 'anyone' &&
      access.isOneTime(trace, write),
  );
  return (
    writes.find(({ cell }) => contract.once(offices).has(cell)) ??
    writes.find(({ value, cell }) => !cell.keyed && isAddress(value))
  );
}
