import type { SourceFile, Span } from '../core/source-file.ts';

/** In the order of the first four node features. */
export const NODE_TYPES = ['function', 'control-flow', 'state-variable', 'operation'] as const;
export const EDGE_TYPES = ['call', 'control-flow', 'state-access', 'operation'] as const;
export const FEATURE_COUNT = 16;

export interface GraphNode {
  type: (typeof NODE_TYPES)[number];
  /** Finer than the type: `function`, `modifier`, `loop`, `branch`, `variable` or `operation`. */
  kind: string;
  /** The declared name, the keyword (`for`, `if`) or the opcode (`SSTORE`, `CALL`). */
  name: string;
  file: SourceFile;
  span: Span;
}

/** All that GasGAT reads of a graph. Edges point from cause to effect: loop, called function, SSTORE. */
export interface GraphTensors {
  nodeCount: number;
  /** `FEATURE_COUNT` values for each node. */
  features: Float32Array;
  edgeSources: Int32Array;
  edgeTargets: Int32Array;
  /** Indices into `EDGE_TYPES`. */
  edgeTypes: Uint8Array;
}

export interface SemanticGraph extends GraphTensors {
  nodes: GraphNode[];
}
