import { Arena } from '../../nn/arena.ts';
import { Linear } from '../../nn/linear.ts';
import { ParameterSet } from '../../nn/parameters.ts';
import { SelfAttention } from './attention.ts';
import { BatchNorm } from './batch-norm.ts';
import { Gate } from './gate.ts';
import type { Pass, RiskArena } from './kernels.ts';
import { BidirectionalLstm } from './lstm.ts';

const BRANCH_WIDTH = 64;
const FUSED_WIDTH = 2 * BRANCH_WIDTH;
const HEADS = 8;
const DROPOUT = 0.4;

export interface NetworkShape {
  statics: number;
  stepWidth: number;
  outputs: number;
  /** How fast batch norm's running moments follow the batches. */
  momentum?: number;
}

export interface NetworkInput {
  statics: Float32Array;
  /** One row or more, without padding. Absent when the opcode stream is masked. */
  steps?: Float32Array;
}

/** GD-SAN: a gated static branch, a Bi-LSTM with attention over the opcode steps, and their fusion. */
export class GdSan {
  readonly arena: RiskArena = new Arena();
  readonly parameters = new ParameterSet(this.arena);
  readonly norm: BatchNorm;
  private readonly gate: Gate;
  private readonly lstm: BidirectionalLstm;
  private readonly attention: SelfAttention;
  private readonly hidden: Linear[];
  private readonly last: Linear;

  constructor(readonly shape: NetworkShape) {
    const { arena, parameters } = this;
    this.gate = new Gate(arena, parameters, shape.statics, BRANCH_WIDTH);
    this.lstm = new BidirectionalLstm(arena, parameters, shape.stepWidth, BRANCH_WIDTH / 2);
    this.attention = new SelfAttention(arena, parameters, BRANCH_WIDTH, HEADS);
    this.norm = new BatchNorm(arena, parameters, FUSED_WIDTH, shape.momentum);
    this.hidden = [new Linear(parameters, 'fusion1', FUSED_WIDTH, 64), new Linear(parameters, 'fusion2', 64, 32)];
    this.last = new Linear(parameters, 'output', 32, shape.outputs);
    parameters.allocate();
  }

  /**
   * A row of logits for each input. With a `dropoutSeed` it is a training pass. Call it in a scope of the arena.
   * With `wantsInputs` the backward pass also gives the gradient of each input.
   */
  forward(batch: readonly NetworkInput[], dropoutSeed?: number, wantsInputs = false): Pass<NetworkInput[]> {
    const { arena, shape } = this;
    const rows = batch.length;
    const statics = arena.floats(rows * shape.statics);
    for (const [row, input] of batch.entries()) statics.set(input.statics, row * shape.statics);
    const gated = this.gate.forward(statics, rows, wantsInputs);

    // Each sequence runs at its own length, which masks the padding of a batch without computing it.
    const stepGradients = batch.map(({ steps }) => (wantsInputs && steps ? arena.zeros(steps.length) : undefined));
    const sequences = batch.map(({ steps }, row) => steps && this.readSequence(steps, stepGradients[row]));
    const fused = arena.zeros(rows * FUSED_WIDTH);
    for (const [row, sequence] of sequences.entries()) {
      fused.set(branchAt(gated.output, row), row * FUSED_WIDTH);
      if (sequence) fused.set(sequence.output, row * FUSED_WIDTH + BRANCH_WIDTH);
    }

    const decision = this.decide(fused, rows, dropoutSeed);
    const backward = (logitGradient: Float32Array) => {
      const gradient = decision.backward(logitGradient);
      const gatedGradient = arena.floats(rows * BRANCH_WIDTH);
      for (const [row, sequence] of sequences.entries()) {
        gatedGradient.set(branchAt(gradient, 2 * row), row * BRANCH_WIDTH);
        arena.scope(() => sequence?.backward(branchAt(gradient, 2 * row + 1)));
      }
      const staticGradients = gated.backward(gatedGradient);
      if (!staticGradients) return [];
      return stepGradients.map((steps, row) => ({
        statics: staticGradients.subarray(row * shape.statics, (row + 1) * shape.statics),
        steps,
      }));
    };
    return { output: decision.output, backward };
  }

  /** Pools by the maximum, so that one risky step counts as much in a long contract as in a short one. */
  private readSequence(steps: Float32Array, stepGradient: Float32Array | undefined): Pass<void> {
    const { arena } = this;
    const count = steps.length / this.shape.stepWidth;
    const states = this.lstm.forward(arena.copy(steps), count, stepGradient);
    const attended = this.attention.forward(states.output, count);
    const output = arena.floats(BRANCH_WIDTH);
    const winners = arena.integers(BRANCH_WIDTH);
    arena.kernels.poolMaximum(output.byteOffset, winners.byteOffset, attended.output.byteOffset, count, BRANCH_WIDTH);
    const backward = (gradient: Float32Array) => {
      const spread = arena.zeros(count * BRANCH_WIDTH);
      arena.kernels.poolMaximumBackward(spread.byteOffset, gradient.byteOffset, winners.byteOffset, BRANCH_WIDTH);
      states.backward(attended.backward(spread));
    };
    return { output, backward };
  }

  private decide(fused: Float32Array, rows: number, dropoutSeed: number | undefined): Pass {
    const { kernels } = this.arena;
    const dropOut = (values: Float32Array) => {
      if (dropoutSeed !== undefined) kernels.dropOut(values.byteOffset, values.length, DROPOUT, dropoutSeed);
      return values;
    };
    const normalized = this.norm.forward(fused, rows, dropoutSeed !== undefined);
    let latest = dropOut(normalized.output);
    const layers = this.hidden.map((layer) => {
      const input = latest;
      latest = layer.forward(input, rows);
      kernels.rectify(latest.byteOffset, latest.length);
      return { layer, input, output: latest };
    });
    const backward = (logitGradient: Float32Array) => {
      this.last.accumulate(latest, logitGradient, rows);
      let gradient = this.last.inputGradient(logitGradient, rows);
      for (const { layer, input, output } of layers.toReversed()) {
        kernels.rectifyBackward(gradient.byteOffset, output.byteOffset, output.length);
        layer.accumulate(input, gradient, rows);
        gradient = layer.inputGradient(gradient, rows);
      }
      return normalized.backward(dropOut(gradient));
    };
    return { output: this.last.forward(latest, rows), backward };
  }
}

function branchAt(branches: Float32Array, index: number): Float32Array {
  return branches.subarray(index * BRANCH_WIDTH, (index + 1) * BRANCH_WIDTH);
}
