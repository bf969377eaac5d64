import type { CheckResult } from './result.ts';

export interface GraphNodeResult {
  /** `function`, `control-flow`, `state-variable` or `operation`. */
  type: string;
  kind: string;
  name: string;
  file: string;
  line: number;
  column: number;
  endLine: number;
  /** The column after the last character. */
  endColumn: number;
  features: number[];
}

export interface GraphEdgeResult {
  /** Positions in `nodes`. */
  source: number;
  target: number;
  /** `call`, `control-flow`, `state-access` or `operation`. */
  type: string;
  /** The edge's share of its target's attention. Absent when the models are switched off. */
  attention?: number;
}

export interface ContractGraph {
  contract: string;
  file: string;
  nodes: GraphNodeResult[];
  edges: GraphEdgeResult[];
}

export interface GraphResult extends Pick<CheckResult, 'version' | 'status' | 'problems'> {
  graphs: ContractGraph[];
}
