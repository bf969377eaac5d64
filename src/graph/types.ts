import type { Frame, Location, LoopEvent } from '../analysis/events.ts';
import type { Trace } from '../analysis/trace.ts';
import type { Saving } from '../core/result.ts';
import type { SourceFile, Span } from '../core/source-file.ts';

/** In the order of the first four node features. */
export const NODE_TYPES = ['function', 'control-flow', 'state-variable', 'operation'] as const;
export const EDGE_TYPES = ['call', 'control-flow', 'state-access', 'operation'] as const;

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
  /** A row for each node. */
  features: Float32Array;
  edgeSources: Int32Array;
  edgeTargets: Int32Array;
  /** Indices into `EDGE_TYPES`. */
  edgeTypes: Uint8Array;
  /** The node of each entry point, or of each function of a library that stands alone. */
  entryNodes: Int32Array;
  /** A row for each of those: what the price list says of a whole call. */
  entryFeatures: Float32Array;
  /** For each of those, the gas of the new slots that every item of the caller's list fills. No model reads it. */
  surePerItem: Float32Array;
  /** Facts of the whole source. Only the study gives any. */
  context: Float32Array;
}

/** A finding of a gas rule, as far as the graph needs it. */
export interface Advice {
  at: Location;
  steps?: { at: Location }[];
  saving?: Saving;
  rewrite?: unknown;
  rule: { remedy: string };
}

/** Gas that one entry point is expected to spend at one node, or with `advice` to save there. */
export interface Charge {
  /** -1 for the deployment and for code that no entry point reaches. */
  entry: number;
  node: number;
  /** The function node that it happens in. */
  holder: number;
  /** An index into `COST_KINDS`. */
  kind: number;
  gas: number;
  /** How much more for each further item in the loops around it. */
  perItem: number;
  /** That a call gets here. */
  chance: number;
  frame: Frame;
  loop: LoopEvent | undefined;
  advice: Advice | undefined;
  /** Charges with the same cause go away together: it is a node, or -1 if the user cannot help the charge. */
  cause: number;
}

export interface SemanticGraph extends GraphTensors {
  nodes: GraphNode[];
  entries: { trace: Trace; signature: string }[];
  charges: Charge[];
}
