import type { GraphTensors } from '../../graph/types.ts';

const FIELDS = {
  features: Float32Array,
  edgeSources: Int32Array,
  edgeTargets: Int32Array,
  edgeTypes: Uint8Array,
  entryNodes: Int32Array,
  entryFeatures: Float32Array,
  surePerItem: Float32Array,
  context: Float32Array,
};
type Field = keyof typeof FIELDS;
const NAMES = Object.keys(FIELDS) as Field[];

/** Many graphs end to end: the form in which they are stored, and shared between threads. */
export type GraphColumns = Pick<GraphTensors, Field> & {
  nodeCounts: Int32Array;
  /** For each graph, the length of each field. */
  lengths: Int32Array;
};

/** Without the syntax trees that a semantic graph holds on to. */
export function tensorsOf(graph: GraphTensors): GraphTensors {
  return { ...byField((name) => graph[name]), nodeCount: graph.nodeCount };
}

/** The large columns lie in shared memory. */
export function toColumns(graphs: readonly GraphTensors[]): GraphColumns {
  const joined = byField((name) => {
    const memory = new SharedArrayBuffer(graphs.reduce((sum, graph) => sum + graph[name].byteLength, 0));
    const column = new (FIELDS[name] as new (buffer: ArrayBufferLike) => GraphTensors[Field])(memory);
    let start = 0;
    for (const graph of graphs) {
      column.set(graph[name], start);
      start += graph[name].length;
    }
    return column;
  });
  return {
    ...joined,
    nodeCounts: Int32Array.from(graphs, (graph) => graph.nodeCount),
    lengths: Int32Array.from(graphs.flatMap((graph) => NAMES.map((name) => graph[name].length))),
  };
}

/** The graphs are views of the columns. */
export function fromColumns(columns: GraphColumns): GraphTensors[] {
  const ends = NAMES.map(() => 0);
  return Array.from(columns.nodeCounts, (nodeCount, graph) => ({
    nodeCount,
    ...byField((name, field) => {
      const start = ends[field] ?? 0;
      ends[field] = start + (columns.lengths[graph * NAMES.length + field] ?? 0);
      return columns[name].subarray(start, ends[field]);
    }),
  }));
}

function byField(make: (name: Field, field: number) => GraphTensors[Field]): Pick<GraphTensors, Field> {
  return Object.fromEntries(NAMES.map((name, field) => [name, make(name, field)])) as Pick<GraphTensors, Field>;
}
