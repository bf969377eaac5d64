import { SECURITY_CLASSES, type SecurityClass } from '../../core/result.ts';
import type { Targets } from '../../models/gdsan/loss.ts';
import type { Streams } from '../../models/gdsan/model.ts';

/** Who gave the labels. `nobody`: the contract has none, and is presumed to be sound. */
export type Labeller = 'people' | 'injection' | 'tool-vote' | 'nobody';

export interface Example extends Streams {
  family: string;
  /** Whether the record names Solidity 0.5 or later. It selects examples, and is no feature. */
  isRecent: boolean;
  labeller: Labeller;
  /** Whether each class is present. A class that is left out is unknown. */
  verdicts: Partial<Record<SecurityClass, boolean>>;
}

export const INPUTS = ['source', 'bytecode', 'both'] as const;
export type Input = (typeof INPUTS)[number];

/** The streams of `input` alone, or undefined if the example lacks one of them. */
export function streamsOf({ structure, opcodes }: Example, input: Input): Streams | undefined {
  if (input === 'source') return structure && { structure };
  if (input === 'bytecode') return opcodes && { opcodes };
  return structure && opcodes && { structure, opcodes };
}

export function targetsOf({ labeller, verdicts }: Example, classes: readonly SecurityClass[]): Targets {
  if (labeller === 'nobody') return classes.map(() => 0);
  return classes.map((name) => (verdicts[name] === undefined ? undefined : verdicts[name] ? 1 : 0));
}

export const FEWEST_FAMILIES = 20;

/**
 * The classes for which people marked enough families on both sides. From positives alone a model learns what
 * their data set looks like, and no test could tell. `other` is no one flaw.
 */
export function learnableClasses(examples: readonly Example[]): SecurityClass[] {
  const checked = examples.filter(({ labeller }) => labeller === 'people');
  const families = (name: SecurityClass, verdict: boolean) =>
    new Set(checked.filter(({ verdicts }) => verdicts[name] === verdict).map(({ family }) => family)).size;
  return SECURITY_CLASSES.filter(
    (name) => name !== 'other' && Math.min(families(name, true), families(name, false)) >= FEWEST_FAMILIES,
  );
}
