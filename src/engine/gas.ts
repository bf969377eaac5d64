import type { ContractAnalysis } from '../analysis/contract.ts';
import type { GasVerdict } from '../core/result.ts';
import { buildGraph } from '../graph/build.ts';
import type { Advice, SemanticGraph } from '../graph/types.ts';
import { gradeGraph, roundedGas } from '../models/gasgat/index.ts';
import { forecasterFor, gasModelAt } from '../models/gasgat/model.ts';
import type { RuleObservation } from '../rules/run.ts';
import { membersAt } from '../syntax/heads.ts';

/** Gives GasGAT the findings of the gas rules, and learns from it how dear the calls behind each are. */
export class GasJudge {
  /** For each finding, the predicted gas of the dearest entry point that runs its code. */
  readonly callGas = new Map<Advice, number>();
  private readonly advice = new Map<object, Advice[]>();

  /** Notes are left out, so that asking for them changes no grade. Without `weights`, the shipped ones. */
  constructor(
    observations: readonly RuleObservation[],
    readonly weights?: string,
  ) {
    for (const observation of observations) {
      if ((observation.severity ?? observation.rule.severity) !== 'gas') continue;
      const inner = membersAt(observation.at.unit, observation.at.span.start).at(-1);
      if (inner && !this.advice.get(inner)?.push(observation)) this.advice.set(inner, [observation]);
    }
  }

  graphOf(contract: ContractAnalysis): SemanticGraph {
    return buildGraph(contract, this.advice);
  }

  grade(contract: ContractAnalysis): GasVerdict {
    const graph = this.graphOf(contract);
    const run = forecasterFor(graph, gasModelAt(this.weights));
    const whole = run(graph);
    for (const { advice, entry } of graph.charges) {
      if (!advice) continue;
      const gas = roundedGas(whole.entries[entry]?.gas ?? 0);
      this.callGas.set(advice, Math.max(gas, this.callGas.get(advice) ?? 0));
    }
    return gradeGraph(graph, run, whole);
  }
}
