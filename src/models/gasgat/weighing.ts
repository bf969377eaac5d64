import type { Parameter, ParameterSet } from '../../nn/parameters.ts';
import { type Adjacency, EDGE_KINDS } from './adjacency.ts';
import type { Architecture } from './architecture.ts';
import type { GraphArena } from './kernels.ts';

export interface Weights {
  /** Four for each slot: one for each quarter of a message. */
  values: Float32Array;
  /** Adds to `messageGradient` what flows back through the weights themselves. */
  backward?(sumGradient: Float32Array, messageGradient: Float32Array): void;
}

/** How much each neighbour's message counts. */
export type Weighing = (graph: Adjacency, messages: Float32Array) => Weights;

/** The weight of the message from `source` to `target`, from their numbers of neighbours, themselves included. */
const FIXED_WEIGHTS = {
  gcn: (source: number, target: number) => 1 / Math.sqrt(source * target),
  sage: (_: number, target: number, isSelf: boolean) => (isSelf ? 0 : 1 / (target - 1)),
  gin: () => 1,
};

export function fixedWeighing(arena: GraphArena, layer: keyof typeof FIXED_WEIGHTS): Weighing {
  return ({ nodeCount, starts, neighbours }) => {
    const values = arena.floats(neighbours.length * 4);
    const degree = (node: number) => (starts[node + 1] ?? 0) - (starts[node] ?? 0);
    for (let node = 0, slot = 0; node < nodeCount; node++) {
      for (const first = slot; slot < first + degree(node); slot++) {
        const weight = FIXED_WEIGHTS[layer](degree(neighbours[slot] ?? 0), degree(node), slot === first);
        for (let lane = 0; lane < 4; lane++) values[slot * 4 + lane] = weight;
      }
    }
    return { values };
  };
}

export function attention(
  arena: GraphArena,
  parameters: ParameterSet,
  name: string,
  heads: 1 | 4,
  { layer, width, edgeTypes }: Architecture,
): Weighing {
  const { kernels } = arena;
  const isDynamic = layer === 'gatv2';
  const isSingle = heads === 1;
  // The kernels find the second from the first.
  const vectors = parameters.add(`${name}.source`, heads, width / heads, 'xavier');
  if (!isDynamic) parameters.add(`${name}.target`, heads, width / heads, 'xavier');
  const biases: Parameter | undefined = edgeTypes ? parameters.add(`${name}.edges`, EDGE_KINDS, 4, 0) : undefined;

  return ({ nodeCount, starts, kinds, shape }, { byteOffset: messages }) => {
    const values = arena.floats(kinds.length * 4);
    const scores = values.byteOffset;
    const terms = arena.floats(nodeCount * 8).byteOffset;
    const vector = vectors.values.byteOffset;
    if (isDynamic) kernels.scoreDynamically(scores, messages, vector, ...shape, isSingle);
    else kernels.scoreStatically(scores, terms, messages, vector, ...shape, isSingle);
    if (biases) kernels.addEdgeBiases(scores, biases.values.byteOffset, kinds.byteOffset, kinds.length, isSingle);
    kernels.attend(scores, starts.byteOffset, nodeCount);

    const backward = (sumGradient: Float32Array, { byteOffset: output }: Float32Array) => {
      const gradients = arena.floats(values.length).byteOffset;
      const learned = vectors.gradients.byteOffset;
      kernels.attendBackward(gradients, sumGradient.byteOffset, scores, messages, ...shape, isSingle);
      if (biases) {
        kernels.addEdgeBiasesBackward(biases.gradients.byteOffset, gradients, kinds.byteOffset, kinds.length, isSingle);
      }
      if (isDynamic) return kernels.scoreDynamicallyBackward(output, learned, gradients, messages, vector, ...shape);
      const scratch = arena.floats(nodeCount * 8).byteOffset;
      kernels.scoreStaticallyBackward(output, learned, scratch, gradients, terms, messages, vector, ...shape);
    };
    return { values, backward };
  };
}
