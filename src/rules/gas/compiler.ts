import type { Program } from '../../analysis/program.ts';
import type { ReleaseRange } from '../../semantics/model.ts';
import type { SourceUnit } from '../../syntax/tree.ts';

/** A rewrite may use only what `lowest` has. What `highest` does by itself is not worth reporting. */
export interface Compiler extends ReleaseRange {
  optimizes: boolean;
  viaIR: boolean;
  /** How many calls one deployment is weighed against. */
  runs: number;
}

const USUAL_RUNS = 200;

/** Where nothing states the settings, they are the usual ones: the optimizer at 200 runs, without via-IR. */
export function compilerOf({ semantics }: Program, unit: SourceUnit): Compiler {
  const { settings } = semantics.sources;
  const { lowest, highest } = semantics.releasesOf(unit);
  return {
    lowest,
    highest,
    optimizes: settings?.optimizer.enabled ?? true,
    viaIR: settings?.viaIR ?? false,
    runs: settings?.optimizer.runs ?? USUAL_RUNS,
  };
}
