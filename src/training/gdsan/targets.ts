import type { SecurityClass } from '../../core/result.ts';
import { SOURCE_COLUMNS } from '../../models/gdsan/columns.ts';
import type { Targets } from '../../models/gdsan/loss.ts';
import type { Example } from './examples.ts';

/** The fact that is the flaw itself, however little harm the rules expect of it. */
const DEFINING_FACTS: Partial<Record<SecurityClass, string>> = {
  'unchecked-call': 'calls whose success is not checked',
  'tx-origin': '`tx.origin` compared with a stored account',
  'locked-ether': 'ether can come in and not go out',
};

/** The rules find nothing serious, and nothing at all where the contract has the defining fact. */
function isPresumedFree(structure: Float32Array, name: SecurityClass): boolean {
  const hasFact = structure[SOURCE_COLUMNS.names.indexOf(DEFINING_FACTS[name] ?? '')];
  return SOURCE_COLUMNS.levelIn(structure, name) < (hasFact ? 1 : 3);
}

export function targetsOf({ labeller, verdicts, structure }: Example, classes: readonly SecurityClass[]): Targets {
  return classes.map((name) => {
    const verdict = labeller === 'nobody' ? false : verdicts[name];
    if (verdict !== false) return verdict && 1;
    // Too few votes of tools clear a contract no more than no label does.
    const isWeak = labeller === 'nobody' || labeller === 'tool-vote';
    return !isWeak || (structure && isPresumedFree(structure, name)) ? 0 : undefined;
  });
}
