import { Random } from '../../core/random.ts';
import { encodePaper, PAPER_COLUMNS, paperScores } from '../../models/gdsan/paper.ts';
import { PaperModel } from '../../models/gdsan/paper-model.ts';
import { fitScaler, type Scaler } from '../../models/gdsan/scaler.ts';
import { familyFolds, type Split } from '../split.ts';
import { type Epoch, type Network, optimise } from './optimise.ts';
import type { PaperRow } from './paper-rows.ts';

/** The paper's own, but for the last three, which it does not give. */
export const PAPER_RECIPE = {
  learningRate: 0.001,
  epochs: 50,
  patience: 5,
  weightDecay: 0,
  neighbours: 5,
  noise: 0.05,
  maximumNorm: 5,
};

/** Neighbours are sought among this many rows, so that time grows with the rows and not with their square. */
const CANDIDATES = 200;

/** A row's Z-scores, and the row whose absent opcodes are masked in it. */
export interface Scored {
  scores: Float32Array;
  row: PaperRow;
}

export interface Prepared {
  scaler: Scaler;
  train: Scored[];
  validation: Scored[];
}

export function paperFolds(rows: readonly PaperRow[], folds: number, seed: number): Split<PaperRow>[] {
  return familyFolds(rows, { folds, seed, stratumOf: ({ positive }) => positive });
}

/** Z-scores by the training part alone, which is then balanced. */
export function prepare(train: readonly PaperRow[], validation: readonly PaperRow[], seed: number): Prepared {
  const scaler = fitScaler(
    train.map(({ features }) => features),
    PAPER_COLUMNS.length,
    false,
  );
  const scored = (rows: readonly PaperRow[]) => rows.map((row) => ({ scores: paperScores(row.features, scaler), row }));
  return { scaler, train: withSmote(scored(train), new Random(seed)), validation: scored(validation) };
}

/** Adds rows of the rarer kind until both are as many: each between one and a near neighbour, with Gaussian noise. */
export function withSmote(rows: Scored[], random: Random): Scored[] {
  const [rare = [], common = []] = [true, false]
    .map((positive) => rows.filter(({ row }) => row.positive === positive))
    .sort((first, second) => first.length - second.length);
  const pick = <Item>(items: Item[]) => items[random.below(items.length)] as Item;
  const gaussian = () => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
  const made = Array.from({ length: rare.length > 1 ? common.length - rare.length : 0 }, () => {
    const { scores, row } = pick(rare);
    const candidates = rare.length > CANDIDATES ? Array.from({ length: CANDIDATES }, () => pick(rare)) : rare;
    const nearest = candidates
      .filter((other) => other.row !== row)
      .map((other) => ({
        other,
        distance: scores.reduce((sum, score, at) => sum + (score - (other.scores[at] ?? 0)) ** 2, 0),
      }))
      .sort((first, second) => first.distance - second.distance);
    const { other } = pick(nearest.slice(0, PAPER_RECIPE.neighbours));
    const share = random.next();
    const mixed = scores.map(
      (score, at) => score + share * ((other.scores[at] ?? 0) - score) + PAPER_RECIPE.noise * gaussian(),
    );
    return { scores: mixed, row };
  });
  return [...rows, ...made];
}

/** Trains GD-SAN or a baseline by the paper's recipe. */
export function fitByPaper<Input>(
  network: Network<Input>,
  encode: (scored: Scored) => Input,
  { train, validation }: Prepared,
  seed: number,
  epochs: number,
): Epoch {
  const rowsOf = (part: Scored[]) =>
    part.map((scored) => ({ input: encode(scored), targets: [scored.row.positive ? 1 : 0] as const }));
  const rows = rowsOf(train);
  const random = new Random(seed);
  network.parameters.initialize(random);
  return optimise(
    network,
    { ...PAPER_RECIPE, epochs, decays: false, draw: () => rows, validation: rowsOf(validation) },
    random,
  );
}

export function fitPaperModel(prepared: Prepared, seed: number, epochs: number): { model: PaperModel; best: Epoch } {
  const model = new PaperModel(prepared.scaler);
  const best = fitByPaper(
    model.network,
    ({ scores, row }) => encodePaper(scores, row.features),
    prepared,
    seed,
    epochs,
  );
  return { model, best };
}
