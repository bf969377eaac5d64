import type { ContractAnalysis } from './contract.ts';
import type { OperationEvent, UnknownEvent } from './events.ts';
import type { Term } from './term.ts';
import type { Trace } from './trace.ts';

/** The recovery of a signer from a signature. */
export interface Recovery {
  trace: Trace;
  event: OperationEvent | UnknownEvent;
  digest: Term;
  signature: readonly Term[];
  signer: Term;
}

const LIBRARY_FUNCTIONS = new Set(['recover', 'tryRecover']);

function recoveriesIn(trace: Trace): Recovery[] {
  const found: Recovery[] = [];
  for (const event of trace.operations) {
    if (event.name !== 'ecrecover') continue;
    const [digest, ...signature] = event.operands;
    if (digest) found.push({ trace, event, digest, signature, signer: event.term });
  }
  for (const event of trace.unknowns) {
    if (!LIBRARY_FUNCTIONS.has(event.name)) continue;
    const [first] = event.arguments;
    const namesLibrary = first?.kind === 'unknown' && first.operands.length === 0;
    const [digest, ...signature] = event.arguments.slice(Number(namesLibrary));
    if (digest && signature.length > 0) found.push({ trace, event, digest, signature, signer: event.result });
  }
  return found;
}

const findRecoveries = (contract: ContractAnalysis) => contract.traces.flatMap(recoveriesIn);

/** Uses of `ecrecover`, and of `ECDSA.recover` where that library is missing. */
export function recoveriesOf(contract: ContractAnalysis): Recovery[] {
  return contract.once(findRecoveries);
}
