import type { ContractAnalysis } from '../analysis/contract.ts';
import type { ContractGraph, GraphResult } from '../core/graph-result.ts';
import { RESULT_VERSION } from '../core/result.ts';
import { FEATURE_SETS } from '../graph/features.ts';
import { EDGE_TYPES } from '../graph/types.ts';
import { shippedModel } from '../models/gasgat/index.ts';
import { type LoadOptions, loadTargets } from '../project/targets.ts';
import { GAS_RULES } from '../rules/gas/index.ts';
import { runRules } from '../rules/run.ts';
import { GasJudge } from './gas.ts';
import { problemsOf, programOf } from './program.ts';

export interface GraphOptions extends LoadOptions {
  /** By default, the contract that an explorer's answer names, or else every contract and library of the user's. */
  contract?: string;
  /** Whether edges get GasGAT's attention. They do by default. */
  models?: boolean;
}

const rounded = (value: number) => Math.round(value * 1e4) / 1e4;

function describe(contract: ContractAnalysis, judge: GasJudge, models: boolean): ContractGraph {
  const built = judge.graphOf(contract);
  const attention = models && built.nodeCount > 0 ? shippedModel().edgeAttention(built) : undefined;
  return {
    contract: contract.definition.name,
    file: contract.definition.unit.file.path,
    nodes: built.nodes.map(({ type, kind, name, file, span }, at) => ({
      type,
      kind,
      name,
      file: file.path,
      line: file.position(span.start).line,
      features: Array.from(built.features.subarray(at * FEATURE_SETS.all).subarray(0, FEATURE_SETS.v2), rounded),
    })),
    edges: Array.from(built.edgeTypes, (type, at) => ({
      source: built.edgeSources[at] ?? 0,
      target: built.edgeTargets[at] ?? 0,
      type: EDGE_TYPES[type] ?? '',
      attention: attention && rounded(attention[at] ?? 0),
    })),
  };
}

/** The semantic graphs of a target's contracts. Bad input never throws: it is listed in `problems`. */
export function graph(target = '.', options: GraphOptions = {}): GraphResult {
  const { programs, problems } = loadTargets([target], options);
  const graphs = programs.flatMap(({ sources, contract: deployed }) => {
    const program = programOf(sources);
    const name = options.contract ?? deployed;
    const judge = new GasJudge(runRules(program, GAS_RULES));
    const found = program.contracts
      .filter(({ definition }) => name === undefined || definition.name === name)
      .map((contract) => describe(contract, judge, options.models ?? true));
    problems.push(...problemsOf(program));
    return found;
  });
  if (graphs.length === 0 && programs.length > 0) {
    const named = options.contract === undefined ? '' : ` named ${JSON.stringify(options.contract)}`;
    problems.push({ kind: 'input', message: `there is no source of a contract or library${named} to draw` });
  }
  return {
    version: RESULT_VERSION,
    status: problems.length === 0 ? 'ok' : graphs.length > 0 ? 'partial' : 'failed',
    problems,
    graphs,
  };
}
