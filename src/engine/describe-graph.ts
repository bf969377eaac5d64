import type { ContractAnalysis } from '../analysis/contract.ts';
import type { ContractGraph } from '../core/graph-result.ts';
import { rounded } from '../core/numbers.ts';
import { FEATURE_SETS } from '../graph/features.ts';
import { EDGE_TYPES } from '../graph/types.ts';
import { gasModelAt } from '../models/gasgat/model.ts';
import type { GasJudge } from './gas.ts';

const DECIMALS = 4;

/** A contract's semantic graph as plain data. With `models`, its edges have attention. */
export function describeGraph(contract: ContractAnalysis, judge: GasJudge, models: boolean): ContractGraph {
  const built = judge.graphOf(contract);
  const attention = models && built.nodeCount > 0 ? gasModelAt(judge.weights).network.edgeAttention(built) : undefined;
  return {
    contract: contract.definition.name,
    file: contract.definition.unit.file.path,
    nodes: built.nodes.map(({ type, kind, name, file, span }, at) => ({
      type,
      kind,
      name,
      file: file.path,
      ...file.position(span.start),
      endLine: file.position(span.end).line,
      endColumn: file.position(span.end).column,
      features: Array.from(built.features.subarray(at * FEATURE_SETS.all).subarray(0, FEATURE_SETS.v2), (value) =>
        rounded(value, DECIMALS),
      ),
    })),
    edges: Array.from(built.edgeTypes, (type, at) => ({
      source: built.edgeSources[at] ?? 0,
      target: built.edgeTargets[at] ?? 0,
      type: EDGE_TYPES[type] ?? '',
      attention: attention && rounded(attention[at] ?? 0, DECIMALS),
    })),
  };
}
