import { Linear } from '../../nn/linear.ts';
import type { ParameterSet } from '../../nn/parameters.ts';
import type { Pass, RiskArena } from './kernels.ts';

/** ReLU(filter(x)) times sigmoid(control(x)): the paper's equation 2. */
export class Gate {
  private readonly filter: Linear;
  private readonly control: Linear;

  constructor(
    private readonly arena: RiskArena,
    parameters: ParameterSet,
    inputs: number,
    outputs: number,
  ) {
    this.filter = new Linear(parameters, 'gate.filter', inputs, outputs);
    this.control = new Linear(parameters, 'gate.control', inputs, outputs);
  }

  forward(input: Float32Array, rows: number, wantsInput: boolean): Pass<Float32Array | undefined> {
    const { kernels } = this.arena;
    const signals = this.filter.forward(input, rows);
    const gates = this.control.forward(input, rows);
    const output = this.arena.floats(signals.length);
    kernels.gateSignals(output.byteOffset, signals.byteOffset, gates.byteOffset, output.length);
    return {
      output,
      backward: (gradient) => {
        kernels.gateSignalsBackward(gradient.byteOffset, signals.byteOffset, gates.byteOffset, output.length);
        this.filter.accumulate(input, signals, rows);
        this.control.accumulate(input, gates, rows);
        return wantsInput
          ? this.control.inputGradient(gates, rows, this.filter.inputGradient(signals, rows))
          : undefined;
      },
    };
  }
}
