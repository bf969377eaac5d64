import { type OpcodeFeatures, STEP_FEATURES } from '../../bytecode/features.ts';
import { rounded } from '../../core/numbers.ts';
import type { Risk, SecurityClass } from '../../core/result.ts';
import { type ArrayFile, type Format, FormatError } from '../../nn/array-file.ts';
import { type Forest, predictForest } from '../../nn/forest.ts';
import { sigmoid } from '../../nn/sigmoid.ts';
import { assignWeights, type Manifest, saveWeights } from '../../nn/weights.ts';
import { arraysOf, forestIn } from '../stored-forest.ts';
import { BYTECODE_COLUMNS, SOURCE_COLUMNS } from './columns.ts';
import { GdSan, type NetworkInput } from './network.ts';
import { type Scaler, writeScores } from './scaler.ts';

export const GDSAN: Format = { name: 'gdsan', version: 3 };

/** Three flags come first. Two tell a masked stream from one of average values, and the third tells the view. */
export const SOURCE_START = 3;
export const BYTECODE_START = SOURCE_START + SOURCE_COLUMNS.names.length;

const FEATURES = [...SOURCE_COLUMNS.names, ...BYTECODE_COLUMNS.names, ...STEP_FEATURES];

/** What is known of a contract, as raw counts in the order of the columns. An absent stream is masked. */
export interface Streams {
  structure?: Float32Array;
  opcodes?: OpcodeFeatures;
}

export const INPUTS = ['source', 'bytecode', 'both'] as const;
export type Input = (typeof INPUTS)[number];

/**
 * What a class may see. Whether arithmetic wraps tells the compiler's version, and with it the data set, so it is
 * hidden from the other classes. `arithmetic` does without the sequence, which is the costly part.
 */
export const VIEWS = ['general', 'arithmetic'] as const;
export type View = (typeof VIEWS)[number];

export const viewOf = (name: SecurityClass): View => (name === 'arithmetic' ? name : 'general');

/** Platt's line from the model's log-odds to true ones. */
export interface Line {
  slope: number;
  intercept: number;
}

/** For each input, a line for each class. */
export type Calibration = Record<Input, Line[]>;

/** From 0, where flaws of several classes always come together, to 1, where they are independent. */
const INDEPENDENCE = 0.25;

/** What the training data decided, besides the parameters. */
export interface Setup {
  classes: SecurityClass[];
  structureScaler: Scaler;
  metricScaler: Scaler;
  /** The weight of the trees in the log-odds. The network has the rest. */
  treeShare: number;
  calibration: Calibration;
}

export interface Metadata extends Setup {
  features: readonly string[];
  moments: number[];
}

/** For each input, a forest for each class. */
export type Forests = Record<Input, Forest[]>;

/** The network and the trees, with all that turns counts into their input and their output into a `Risk`. */
export class RiskModel {
  readonly network: GdSan;

  constructor(
    readonly setup: Setup,
    readonly forests: Forests,
  ) {
    const statics = BYTECODE_START + BYTECODE_COLUMNS.names.length;
    this.network = new GdSan({ statics, stepWidth: STEP_FEATURES.length, outputs: setup.classes.length });
  }

  /** Refuses weights that were trained on other features than today's. */
  static load(path: string, metadata: Metadata, arrays: ArrayFile['arrays']): RiskModel {
    requireSameFeatures(path, metadata.features, FEATURES);
    const forestsOf = (input: Input) => metadata.classes.map((name) => forestIn(arrays, `${input}.${name}`));
    const model = new RiskModel(metadata, {
      source: forestsOf('source'),
      bytecode: forestsOf('bytecode'),
      both: forestsOf('both'),
    });
    assignWeights(path, GDSAN, model.network.parameters, arrays);
    model.network.norm.moments.set(metadata.moments);
    return model;
  }

  save(folder: string, manifest: Manifest): void {
    const { parameters, norm } = this.network;
    const metadata: Metadata = { ...this.setup, features: FEATURES, moments: [...norm.moments] };
    const forests = INPUTS.flatMap((input) =>
      this.forests[input].map((forest, at) => [`${input}.${this.setup.classes[at]}`, forest] as const),
    );
    saveWeights(folder, GDSAN, parameters, manifest, metadata, arraysOf(forests));
  }

  encode({ structure, opcodes }: Streams, view: View): NetworkInput {
    const statics = new Float32Array(this.network.shape.statics);
    if (structure) {
      statics[0] = 1;
      writeScores(statics, SOURCE_START, structure, this.setup.structureScaler);
    }
    if (opcodes) {
      statics[1] = 1;
      writeScores(statics, BYTECODE_START, opcodes.metrics, this.setup.metricScaler);
    }
    if (view === 'arithmetic') return { statics: statics.fill(1, 2, SOURCE_START) };
    SOURCE_COLUMNS.hideWrapping(statics, SOURCE_START);
    BYTECODE_COLUMNS.hideWrapping(statics, BYTECODE_START);
    return { statics, steps: opcodes?.steps.map(Math.log1p) };
  }

  /** Log-odds in the order of `setup.classes`, before calibration. */
  logits(streams: Streams, treeShare = this.setup.treeShare): number[] {
    const { network } = this;
    const { classes } = this.setup;
    const logits = network.arena.scope(() => {
      const { output } = network.forward(VIEWS.map((view) => this.encode(streams, view)));
      return classes.map(
        (name, at) => (1 - treeShare) * (output[VIEWS.indexOf(viewOf(name)) * classes.length + at] ?? 0),
      );
    });
    const given = forestInputs(streams);
    return logits.map((logit, at) =>
      given.reduce(
        (sum, { input, counts }) =>
          sum + (treeShare / given.length) * predictForest(this.forests[input][at] as Forest, counts),
        logit,
      ),
    );
  }

  assess(streams: Streams): Risk {
    const { classes, calibration } = this.setup;
    const input = inputOf(streams);
    const probabilities = this.logits(streams).map((logit, at) => {
      const { slope, intercept } = calibration[input][at] as Line;
      return sigmoid(slope * logit + intercept);
    });
    const risk: Risk = {
      score: rounded(chanceOfAny(probabilities), 4),
      classes: {},
      inputs: input === 'both' ? ['source', 'bytecode'] : [input],
    };
    for (const [index, name] of classes.entries()) risk.classes[name] = rounded(probabilities[index] ?? 0, 4);
    return risk;
  }
}

/** The static counts of `input`: the source's, the bytecode's, or one after the other. */
export function countsOf({ structure, opcodes }: Streams, input: Input): Float32Array | undefined {
  if (input !== 'both') return input === 'source' ? structure : opcodes?.metrics;
  if (!structure || !opcodes) return undefined;
  const counts = new Float32Array(structure.length + opcodes.metrics.length);
  counts.set(structure);
  counts.set(opcodes.metrics, structure.length);
  return counts;
}

/** The forests that answer, each with its row. Far more contracts have source than both, so the source's has a say in both. */
export function forestInputs(streams: Streams): { input: Input; counts: Float32Array }[] {
  const given = inputOf(streams);
  return (given === 'both' ? (['source', 'both'] as const) : [given]).flatMap((input) => {
    const counts = countsOf(streams, input);
    return counts ? { input, counts } : [];
  });
}

export function inputOf({ structure, opcodes }: Streams): Input {
  if (!structure && !opcodes) throw new RangeError('GD-SAN needs source or bytecode');
  return structure && opcodes ? 'both' : structure ? 'source' : 'bytecode';
}

/** Between the likeliest class alone and the chance of any if all were independent. */
export function chanceOfAny(probabilities: readonly number[]): number {
  const highest = Math.max(...probabilities);
  const ofNone = probabilities.reduce((product, probability) => product * (1 - probability), 1);
  return highest + INDEPENDENCE * (1 - ofNone - highest);
}

function requireSameFeatures(path: string, stored: readonly string[], current: readonly string[]): void {
  for (let at = 0; at < Math.max(stored.length, current.length); at++) {
    if (stored[at] === current[at]) continue;
    const [was, is] = [stored[at], current[at]].map((name) => (name === undefined ? 'absent' : `"${name}"`));
    throw new FormatError(
      `${path} was trained on other features: number ${at + 1} is ${was} there and ${is} here. ` +
        'Train it again with `solassay train gdsan`.',
    );
  }
}
