import type { Pass, RiskArena } from '../../../models/gdsan/kernels.ts';
import { Direction } from '../../../models/gdsan/lstm.ts';
import { Arena } from '../../../nn/arena.ts';
import { Linear } from '../../../nn/linear.ts';
import { ParameterSet } from '../../../nn/parameters.ts';

const UNITS = 16;
const HIDDEN = 32;
const KERNEL = 3;

/** Turns one sequence of numbers into a row of `UNITS` for each step. */
type Reader = (values: Float32Array) => Pass<void>;

const READERS = { LSTM: lstm, RNN: rnn, CNN: cnn };
export type BaselineName = keyof typeof READERS;
export const BASELINES = Object.keys(READERS) as BaselineName[];

/** Reads the columns as a sequence, and gives all the states to two dense layers. The paper describes none of the three. */
export class Baseline {
  private readonly arena: RiskArena = new Arena();
  readonly parameters = new ParameterSet(this.arena);
  private readonly read: Reader;
  private readonly hidden: Linear;
  private readonly last: Linear;

  constructor(name: BaselineName, steps: number) {
    this.read = READERS[name](this.arena, this.parameters);
    this.hidden = new Linear(this.parameters, 'hidden', steps * UNITS, HIDDEN);
    this.last = new Linear(this.parameters, 'output', HIDDEN, 1);
    this.parameters.allocate();
  }

  forward(batch: readonly Float32Array[]): Pass<void> {
    const { arena, hidden, last } = this;
    const rows = batch.length;
    const passes = batch.map((values) => this.read(arena.copy(values)));
    const states = arena.floats(rows * hidden.inputs);
    for (const [row, { output }] of passes.entries()) states.set(output, row * hidden.inputs);
    const units = hidden.forward(states, rows);
    arena.kernels.rectify(units.byteOffset, units.length);
    const backward = (gradient: Float32Array) => {
      last.accumulate(units, gradient, rows);
      const unitGradient = last.inputGradient(gradient, rows);
      arena.kernels.rectifyBackward(unitGradient.byteOffset, units.byteOffset, units.length);
      hidden.accumulate(states, unitGradient, rows);
      const stateGradient = hidden.inputGradient(unitGradient, rows);
      for (const [row, pass] of passes.entries()) {
        pass.backward(stateGradient.subarray(row * hidden.inputs, (row + 1) * hidden.inputs));
      }
    };
    return { output: last.forward(units, rows), backward };
  }
}

function lstm(arena: RiskArena, parameters: ParameterSet): Reader {
  const direction = new Direction(arena, parameters, 1, UNITS, false);
  // Its rows have room for a second direction.
  const wide = (at: number) => at + at - (at % UNITS);
  return (values) => {
    const states = arena.floats(2 * UNITS * values.length);
    const backward = direction.forward(states, values, values.length);
    const output = arena.floats(UNITS * values.length);
    for (let at = 0; at < output.length; at++) output[at] = states[wide(at)] ?? 0;
    return {
      output,
      backward: (gradient) => {
        const spread = arena.floats(states.length);
        for (let at = 0; at < gradient.length; at++) spread[wide(at)] = gradient[at] ?? 0;
        backward(spread);
      },
    };
  };
}

/** Elman's network: the tanh of the step's input and the last state. */
function rnn(_: RiskArena, parameters: ParameterSet): Reader {
  const projection = new Linear(parameters, 'rnn', 1, UNITS);
  const recurrent = parameters.add('rnn.recurrent', UNITS, UNITS, 'xavier');
  return (values) => {
    const { values: weights, gradients } = recurrent;
    const states = projection.forward(values, values.length);
    for (let at = 0; at < states.length; at++) {
      const unit = at % UNITS;
      const earlier = at - unit - UNITS;
      let sum = states[at] ?? 0;
      for (let from = 0; earlier >= 0 && from < UNITS; from++)
        sum += (states[earlier + from] ?? 0) * (weights[unit * UNITS + from] ?? 0);
      states[at] = Math.tanh(sum);
    }
    const backward = (gradient: Float32Array) => {
      for (let at = states.length - 1; at >= 0; at--) {
        const unit = at % UNITS;
        const earlier = at - unit - UNITS;
        const slope = (gradient[at] ?? 0) * (1 - (states[at] ?? 0) ** 2);
        gradient[at] = slope;
        for (let from = 0; earlier >= 0 && from < UNITS; from++) {
          const weight = unit * UNITS + from;
          gradients[weight] = (gradients[weight] ?? 0) + slope * (states[earlier + from] ?? 0);
          gradient[earlier + from] = (gradient[earlier + from] ?? 0) + slope * (weights[weight] ?? 0);
        }
      }
      projection.accumulate(values, gradient, values.length);
    };
    return { output: states, backward };
  };
}

function cnn(arena: RiskArena, parameters: ParameterSet): Reader {
  const filters = new Linear(parameters, 'filters', KERNEL, UNITS);
  return (values) => {
    const windows = arena.floats(values.length * KERNEL);
    for (let at = 0; at < windows.length; at++) windows[at] = values[Math.floor(at / KERNEL) + (at % KERNEL) - 1] ?? 0;
    const output = filters.forward(windows, values.length);
    arena.kernels.rectify(output.byteOffset, output.length);
    const backward = (gradient: Float32Array) => {
      arena.kernels.rectifyBackward(gradient.byteOffset, output.byteOffset, output.length);
      filters.accumulate(windows, gradient, values.length);
    };
    return { output, backward };
  };
}
