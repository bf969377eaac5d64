import type { AttentionStep, GasVerdict } from '../../core/result.ts';
import type { GraphNode, GraphTensors, SemanticGraph } from '../../graph/types.ts';
import { loadWeights } from '../../nn/weights.ts';
import { GASGAT, GasGat } from './network.ts';
import { heaviestPaths } from './paths.ts';

// The model learns the two ends of the scale, and a contract that it cannot place at either is moderate.
const MODERATE_FROM = 0.25;
const INEFFICIENT_FROM = 0.75;

let shipped: GasGat | undefined;

function shippedModel(): GasGat {
  if (!shipped) {
    const model = new GasGat();
    loadWeights(GASGAT, model.parameters);
    shipped = model;
  }
  return shipped;
}

export function gradeGraph(graph: SemanticGraph): GasVerdict {
  // There is no code to waste gas, and the model is not trained on empty graphs.
  if (graph.nodeCount === 0) return { grade: 'efficient', score: 0, paths: [] };
  return shippedModel().inspect(graph, ({ probability, edgeAttention, nodeDrives }) => {
    const score = rounded(probability);
    if (score < MODERATE_FROM) return { grade: 'efficient', score, paths: [] };
    // A path ends at what costs gas: an operation or a loop.
    const canEnd = (node: number) => graph.nodes[node]?.type === 'operation' || graph.nodes[node]?.kind === 'loop';
    const paths = heaviestPaths(graph, edgeAttention(), nodeDrives(), canEnd)
      .map(({ weight, nodes }) => ({
        weight: rounded(weight),
        steps: nodes.flatMap((node) => graph.nodes[node] ?? []).map(describe),
      }))
      .filter(({ weight }) => weight > 0);
    return { grade: score < INEFFICIENT_FROM ? 'moderate' : 'inefficient', score, paths };
  });
}

/** For each edge, its share of its target's attention, averaged over heads and layers. The target keeps the rest. */
export function edgeAttention(graph: GraphTensors): Float32Array {
  return shippedModel().inspect(graph, (inspection) => inspection.edgeAttention());
}

function describe({ kind, name, file, span }: GraphNode): AttentionStep {
  return { kind, name, file: file.path, line: file.position(span.start).line };
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
