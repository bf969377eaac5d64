import { BYTECODE_METRICS, type OpcodeFeatures, STEP_FEATURES } from '../../bytecode/features.ts';
import type { Risk, SecurityClass } from '../../core/result.ts';
import { type Format, FormatError, readArrayFile } from '../../nn/array-file.ts';
import { sigmoid } from '../../nn/sigmoid.ts';
import { loadWeights, type Manifest, saveWeights, shippedWeights } from '../../nn/weights.ts';
import { GdSan, type NetworkInput } from './network.ts';
import { type Scaler, writeScores } from './scaler.ts';

const GDSAN: Format = { name: 'gdsan', version: 1 };

/** The length that the opcode stream is pooled to. A change needs a new version of the weights. */
export const MAX_STEPS = 64;

/** What is known of a contract, as raw counts. An absent stream is masked. */
export interface Streams {
  structure?: Float32Array;
  opcodes?: OpcodeFeatures;
}

/** What the training data decided, besides the parameters. */
export interface Setup {
  classes: SecurityClass[];
  structureFeatures: readonly string[];
  structureScaler: Scaler;
  metricScaler: Scaler;
}

interface Metadata extends Setup {
  bytecodeMetrics: readonly string[];
  moments: number[];
}

/** The network with all that turns counts into its input, and its output into a `Risk`. */
export class RiskModel {
  readonly network: GdSan;

  constructor(readonly setup: Setup) {
    this.network = new GdSan({
      // Two flags tell a masked stream from one of average values.
      statics: 2 + setup.structureFeatures.length + BYTECODE_METRICS.length,
      stepWidth: STEP_FEATURES.length,
      outputs: setup.classes.length,
    });
  }

  /** Refuses weights that were trained on other features than `structureFeatures` and today's opcode features. */
  static load(structureFeatures: readonly string[], path = shippedWeights(GDSAN)): RiskModel {
    const { metadata } = readArrayFile<{ metadata: Metadata; arrays: Record<string, Float32Array> }>(path, GDSAN);
    requireSameFeatures(path, 'structure', metadata.structureFeatures, structureFeatures);
    requireSameFeatures(path, 'bytecode', metadata.bytecodeMetrics, BYTECODE_METRICS);
    const model = new RiskModel(metadata);
    loadWeights(GDSAN, model.network.parameters, path);
    model.network.norm.moments.set(metadata.moments);
    return model;
  }

  save(folder: string, manifest: Manifest): void {
    const { parameters, norm } = this.network;
    const metadata: Metadata = { ...this.setup, bytecodeMetrics: BYTECODE_METRICS, moments: [...norm.moments] };
    saveWeights(folder, GDSAN, parameters, manifest, metadata);
  }

  encode({ structure, opcodes }: Streams): NetworkInput {
    const { structureFeatures, structureScaler, metricScaler } = this.setup;
    const statics = new Float32Array(this.network.shape.statics);
    if (structure) {
      if (structure.length !== structureFeatures.length || !structure.every((count) => count >= 0)) {
        throw new RangeError(`GD-SAN takes ${structureFeatures.length} structure counts, none of them negative`);
      }
      statics[0] = 1;
      writeScores(statics, 2, structure, structureScaler);
    }
    if (opcodes) {
      statics[1] = 1;
      writeScores(statics, 2 + structureFeatures.length, opcodes.metrics, metricScaler);
    }
    return { statics, steps: opcodes?.steps.map(Math.log1p) };
  }

  /** In the order of `setup.classes`. */
  probabilities(input: NetworkInput): number[] {
    return this.network.arena.scope(() => Array.from(this.network.forward([input]).output, sigmoid));
  }

  /** The overall score is that of the likeliest class, so it passes 0.5 exactly when there is a class to name. */
  assess(streams: Streams): Risk {
    const risk: Risk = { score: 0, classes: {}, inputs: [] };
    if (streams.structure) risk.inputs.push('source');
    if (streams.opcodes) risk.inputs.push('bytecode');
    if (risk.inputs.length === 0) throw new RangeError('GD-SAN needs source or bytecode');
    const probabilities = this.probabilities(this.encode(streams));
    for (const [index, name] of this.setup.classes.entries()) {
      const probability = Math.round((probabilities[index] ?? 0) * 10_000) / 10_000;
      risk.classes[name] = probability;
      risk.score = Math.max(risk.score, probability);
    }
    return risk;
  }
}

function requireSameFeatures(path: string, kind: string, stored: readonly string[], current: readonly string[]): void {
  for (let at = 0; at < Math.max(stored.length, current.length); at++) {
    if (stored[at] === current[at]) continue;
    const [was, is] = [stored[at], current[at]].map((name) => (name === undefined ? 'absent' : `"${name}"`));
    throw new FormatError(
      `${path} was trained on other ${kind} features: number ${at + 1} is ${was} there and ${is} here. ` +
        'Train it again with `solassay train gdsan`.',
    );
  }
}
