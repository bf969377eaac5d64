import type { GraphResult } from '../core/graph-result.ts';
import { RESULT_VERSION } from '../core/result.ts';
import { type LoadOptions, loadTargets } from '../project/targets.ts';
import { GAS_RULES } from '../rules/gas/index.ts';
import { runRules } from '../rules/run.ts';
import { describeGraph } from './describe-graph.ts';
import { GasJudge } from './gas.ts';
import { problemsOf, programOf } from './program.ts';
import { statusOf } from './results.ts';

export interface GraphOptions extends LoadOptions {
  /** By default, the contract that an explorer's answer names, or else every contract and library of the user's. */
  contract?: string;
  /** Whether edges get GasGAT's attention. They do by default. */
  models?: boolean;
}

/** The semantic graphs of a target's contracts. Bad input never throws: it is listed in `problems`. */
export function graph(target = '.', options: GraphOptions = {}): GraphResult {
  const { programs, problems } = loadTargets(target, options);
  const graphs = programs.flatMap(({ sources, contract: deployed }) => {
    const program = programOf(sources);
    const name = options.contract ?? deployed;
    const judge = new GasJudge(runRules(program, GAS_RULES));
    const found = program.contracts
      .filter(({ definition }) => name === undefined || definition.name === name)
      .map((contract) => describeGraph(contract, judge, options.models ?? true));
    problems.push(...problemsOf(program));
    return found;
  });
  if (graphs.length === 0 && programs.length > 0) {
    const named = options.contract === undefined ? '' : ` named ${JSON.stringify(options.contract)}`;
    problems.push({ kind: 'input', message: `there is no source of a contract or library${named} to draw` });
  }
  return {
    version: RESULT_VERSION,
    status: statusOf(problems, graphs),
    problems,
    graphs,
  };
}
