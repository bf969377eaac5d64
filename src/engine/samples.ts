import { structureFeatures } from '../analysis/features.ts';
import { buildGraph } from '../graph/build.ts';
import type { SemanticGraph } from '../graph/types.ts';
import type { SourceSet } from '../project/source-set.ts';
import { GAS_RULES } from '../rules/gas/index.ts';
import { runRules } from '../rules/run.ts';
import { mainContract, programOf } from './program.ts';

/** GasGAT's input, and the score of the gas rules whose quartiles label it. */
export function gasSample(
  sources: SourceSet,
  name: string | undefined,
): { graph: SemanticGraph; score: number } | undefined {
  const contract = mainContract(programOf(sources), name);
  if (!contract) return undefined;
  const score = runRules(contract.program, GAS_RULES, [contract]).reduce((sum, { weight = 0 }) => sum + weight, 0);
  return { graph: buildGraph(contract), score };
}

/** GD-SAN's static input. */
export function riskSample(
  sources: SourceSet,
  name: string | undefined,
  mainFile: string | undefined,
): Float32Array | undefined {
  const contract = mainContract(programOf(sources), name, mainFile);
  return contract && structureFeatures(contract);
}
