import type { SecurityClass } from '../../core/result.ts';
import type { Forest } from '../../nn/forest.ts';
import {
  BYTECODE_START,
  forestInputs,
  inputOf,
  type Line,
  type RiskModel,
  SOURCE_START,
  type Streams,
  viewOf,
} from './model.ts';
import type { NetworkInput } from './network.ts';
import { addShapleyValues } from './tree-shapley.ts';

/** Points on the path at which the gradient is taken. */
const POINTS = 8;

/** What each count added to a class's log-odds, in the shape of the streams. */
export interface Attributions {
  structure: Float32Array;
  metrics: Float32Array;
  steps: Float32Array;
}

/**
 * Against a contract in which every count is zero: integrated gradients for the network, and Shapley values for the
 * trees. They sum to about the difference between the two log-odds, and a count of zero gets none.
 */
export function attribute(model: RiskModel, streams: Streams, name: SecurityClass, points = POINTS): Attributions {
  const { classes, calibration, treeShare } = model.setup;
  const output = classes.indexOf(name);
  const { slope } = calibration[inputOf(streams)][output] as Line;
  const { statics, steps } = integrateGradients(model, streams, name, slope * (1 - treeShare), points);
  const given = forestInputs(streams);
  for (const { input, counts } of given) {
    const values = statics.subarray(input === 'bytecode' ? BYTECODE_START : SOURCE_START);
    addShapleyValues(values, model.forests[input][output] as Forest, counts, (slope * treeShare) / given.length);
  }
  return {
    structure: statics.subarray(SOURCE_START, BYTECODE_START),
    metrics: statics.subarray(BYTECODE_START),
    steps,
  };
}

/** By the midpoint rule. */
function integrateGradients(
  model: RiskModel,
  streams: Streams,
  name: SecurityClass,
  weight: number,
  points: number,
): Required<NetworkInput> {
  const { network, setup } = model;
  const output = setup.classes.indexOf(name);
  const end = model.encode(streams, viewOf(name));
  const start = model.encode(emptied(streams), viewOf(name));
  const between = (from: Float32Array, to: Float32Array, share: number) =>
    to.map((value, at) => (from[at] ?? 0) + share * (value - (from[at] ?? 0)));
  const path = Array.from({ length: points }, (_, point): NetworkInput => {
    const share = (point + 0.5) / points;
    return { statics: between(start.statics, end.statics, share), steps: end.steps?.map((value) => value * share) };
  });

  return network.arena.scope(() => {
    const pass = network.forward(path, undefined, true);
    pass.output.fill(0);
    for (let point = 0; point < points; point++) pass.output[point * setup.classes.length + output] = weight / points;
    const gradients = pass.backward(pass.output);
    const along = (part: keyof NetworkInput) =>
      (end[part] ?? new Float32Array(0)).map((value, at) => {
        const distance = value - (start[part]?.[at] ?? 0);
        return distance && distance * gradients.reduce((sum, gradient) => sum + (gradient[part]?.[at] ?? 0), 0);
      });
    return { statics: along('statics'), steps: along('steps') };
  });
}

export function emptied({ structure, opcodes }: Streams): Streams {
  const zeros = ({ length }: Float32Array) => new Float32Array(length);
  return {
    structure: structure && zeros(structure),
    opcodes: opcodes && { metrics: zeros(opcodes.metrics), steps: zeros(opcodes.steps) },
  };
}
