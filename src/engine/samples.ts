import type { ContractAnalysis } from '../analysis/contract.ts';
import type { SemanticGraph } from '../graph/types.ts';
import type { SourceSet } from '../project/source-set.ts';
import { GAS_RULES } from '../rules/gas/index.ts';
import { runRules } from '../rules/run.ts';
import { membersAt } from '../syntax/heads.ts';
import { GasJudge } from './gas.ts';
import { mainContract, programOf } from './program.ts';

const WEIGHED_RULES = GAS_RULES.filter(({ severity }) => severity === 'gas');

/** GasGAT's input, and the score of the gas rules on the code in it, whose quartiles label it in the study. */
export function gasSample(
  sources: SourceSet,
  name: string | undefined,
): { contract: ContractAnalysis; graph: SemanticGraph; score: number } | undefined {
  const contract = mainContract(programOf(sources), name);
  if (!contract) return undefined;
  const observations = runRules(contract.program, WEIGHED_RULES);
  const graph = new GasJudge(observations).graphOf(contract);
  const code = new Set<object>([...contract.model.linearization, ...graph.nodes.map(({ span }) => span)]);
  const own = observations.filter(({ at }) => membersAt(at.unit, at.span.start).some((member) => code.has(member)));
  return { contract, graph, score: own.reduce((sum, { weight = 0 }) => sum + weight, 0) };
}
