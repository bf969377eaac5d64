import type { ContractGraph, GraphEdgeResult, GraphNodeResult } from '../core/graph-result.ts';
import { printable } from './printable.ts';

const DOT_SHAPES: Record<string, string> = {
  function: 'box',
  'control-flow': 'diamond',
  'state-variable': 'cylinder',
  operation: 'ellipse',
};
const MERMAID_BRACKETS: Record<string, [string, string]> = {
  function: ['[', ']'],
  'control-flow': ['{', '}'],
  'state-variable': ['[(', ')]'],
  operation: ['([', '])'],
};

const title = ({ contract, file }: ContractGraph) => `${contract} in ${file}`;
const nodeLabel = ({ name, line }: GraphNodeResult) => `${name}:${line}`;
const edgeLabel = ({ type, attention }: GraphEdgeResult) =>
  attention === undefined ? type : `${type} ${attention.toFixed(2)}`;

/** Graphviz reads both backslash escapes and HTML entities in a label. */
const dotText = (text: string) => `"${printable(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')}"`;
/** Mermaid reads HTML and Markdown in a label, so all but plain characters become its entity codes. */
const mermaidText = (text: string) =>
  `"${printable(text).replace(/[^\p{L}\p{N} .:/-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;

export function formatDot(graphs: ContractGraph[]): string {
  const clusters = graphs.flatMap((graph, number) => [
    `  subgraph cluster_${number} {`,
    `    label=${dotText(title(graph))};`,
    ...graph.nodes.map(
      (node, at) => `    n${number}_${at} [label=${dotText(nodeLabel(node))}, shape=${DOT_SHAPES[node.type]}];`,
    ),
    ...graph.edges.map((edge) => {
      const width = (1 + 3 * (edge.attention ?? 0)).toFixed(1);
      return `    n${number}_${edge.source} -> n${number}_${edge.target} [label=${dotText(edgeLabel(edge))}, penwidth=${width}];`;
    }),
    '  }',
  ]);
  return ['digraph solassay {', '  rankdir=LR;', ...clusters, '}', ''].join('\n');
}

export function formatMermaid(graphs: ContractGraph[]): string {
  const clusters = graphs.flatMap((graph, number) => [
    `  subgraph c${number}[${mermaidText(title(graph))}]`,
    ...graph.nodes.map(
      (node, at) => `    n${number}_${at}${MERMAID_BRACKETS[node.type]?.join(mermaidText(nodeLabel(node)))}`,
    ),
    ...graph.edges.map(
      (edge) => `    n${number}_${edge.source} -->|${mermaidText(edgeLabel(edge))}| n${number}_${edge.target}`,
    ),
    '  end',
  ]);
  return ['flowchart LR', ...clusters, ''].join('\n');
}
