import { ENTRY_FEATURES } from '../../src/graph/entry-features.ts';
import { ENTRY_GAIN } from '../../src/models/gasgat/network.ts';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const elu = (value) => (value > 0 ? value : Math.expm1(value));
const leaky = (value) => Math.max(value, 0.2 * value);

function times(row, matrix) {
  const result = new Array(matrix.length / row.length).fill(0);
  for (let at = 0; at < matrix.length; at++)
    result[at % result.length] += row[Math.floor(at / result.length)] * matrix[at];
  return result;
}

/** The published equations of each layer in double precision, with no fusing or folding. */
export function reference({ architecture, parameters }, graph, values = parameters.values) {
  const { layer, width, features, reverseEdges, edgeTypes, entryOutputs } = architecture;
  const vector = (name) => {
    const { byteOffset, length } = parameters.list.find((parameter) => parameter.name === name).values;
    const start = (byteOffset - parameters.values.byteOffset) / 4;
    return values.subarray(start, start + length);
  };
  const dense = (row, name) => {
    const bias = vector(`${name}.bias`);
    return times(row, vector(`${name}.weight`)).map((value, at) => value + bias[at]);
  };
  const perceptron = (row, name) => dense(dense(dense(row, `${name}1`).map(elu), `${name}2`).map(elu), `${name}3`);
  const given = [...graph.edgeSources].map((from, edge) => ({
    from,
    to: graph.edgeTargets[edge],
    kind: 1 + graph.edgeTypes[edge],
  }));
  const reversed = reverseEdges ? given.map(({ from, to, kind }) => ({ from: to, to: from, kind: kind + 4 })) : [];
  const edgesInto = (node) => [
    { from: node, kind: 0 },
    ...[...given, ...reversed].filter(({ from, to }) => to === node && from !== node),
  ];
  const attention = given.map(() => 0);

  const stride = graph.features.length / graph.nodeCount;
  let rows = Array.from({ length: graph.nodeCount }, (_, node) =>
    times([...graph.features.subarray(node * stride, node * stride + features), 1], vector('input')),
  );
  for (const [depth, heads] of [4, 4, 1].entries()) {
    const name = `layer${depth + 1}`;
    const [bias, gain, shift] = ['bias', 'gain', 'shift'].map((part) => vector(`${name}.${part}`));
    const messages = rows.map((row) => times(row, vector(`${name}.weight`)));
    const headOf = (at) => Math.floor((at * heads) / width);
    const dot = (row, part, head) => {
      const other = vector(`${name}.${part}`);
      return sum(row.map((value, at) => (headOf(at) === head ? value * other[at] : 0)));
    };
    const score = ({ from, kind }, node, head) =>
      (edgeTypes ? vector(`${name}.edges`)[kind * 4 + head] : 0) +
      (layer === 'gat'
        ? leaky(dot(messages[from], 'source', head) + dot(messages[node], 'target', head))
        : dot(
            messages[from].map((value, at) => leaky(value + messages[node][at])),
            'source',
            head,
          ));
    rows = rows.map((row, node) => {
      const edges = edgesInto(node);
      const shares = Array.from({ length: heads }, (_, head) => {
        if (layer === 'gin') return edges.map(() => 1);
        if (layer === 'sage') return edges.map((_, index) => (index === 0 ? 0 : 1 / (edges.length - 1)));
        if (layer === 'gcn') return edges.map(({ from }) => 1 / Math.sqrt(edges.length * edgesInto(from).length));
        const powers = edges.map((edge) => Math.exp(score(edge, node, head)));
        return powers.map((power) => power / sum(powers));
      });
      for (const [index, edge] of given.entries()) {
        if (edge.to === node)
          attention[index] += sum(shares.map((share) => share[Math.max(0, edges.indexOf(edge))])) / heads / 3;
      }
      const own = layer === 'sage' ? times(row, vector(`${name}.own.weight`)) : [];
      const mixed = row.map(
        (_, at) =>
          bias[at] +
          (own[at] ?? 0) +
          sum(edges.map(({ from }, index) => shares[headOf(at)][index] * messages[from][at])),
      );
      const added = (layer === 'gin' ? dense(mixed.map(elu), `${name}.second`) : mixed).map(
        (value, at) => row[at] + elu(value),
      );
      const mean = sum(added) / width;
      const deviation = Math.sqrt(sum(added.map((value) => (value - mean) ** 2)) / width + 1e-5);
      return added.map((value, at) => ((value - mean) / deviation) * gain[at] + shift[at]);
    });
  }
  const columns = Array.from({ length: width }, (_, at) => (rows.length ? rows.map((row) => row[at]) : [0]));
  const pooled = [
    ...columns.map((column) => sum(column) / column.length),
    ...columns.map((column) => Math.max(...column)),
  ];
  const entries = [...(entryOutputs ? graph.entryNodes : [])].flatMap((node, entry) =>
    perceptron(
      [
        ...rows[node],
        ...graph.entryFeatures
          .subarray(entry * ENTRY_FEATURES, (entry + 1) * ENTRY_FEATURES)
          .map((value) => value * ENTRY_GAIN),
      ],
      'entry',
    ),
  );
  const context = architecture.context ? graph.context : [];
  return { graph: perceptron([...pooled, ...context], 'classifier'), entries, attention };
}
