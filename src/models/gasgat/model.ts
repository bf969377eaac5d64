import { failingAs } from '../../core/errors.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import type { GraphTensors } from '../../graph/types.ts';
import { type ArrayFile, type Format, readArrayFile } from '../../nn/array-file.ts';
import type { Forest } from '../../nn/forest.ts';
import { assignWeights, shippedWeights } from '../../nn/weights.ts';
import { arraysOf, forestIn } from '../stored-forest.ts';
import type { Architecture } from './architecture.ts';
import { type Forecast, forecast, QUANTITIES } from './forecast.ts';
import { forestOutputs } from './forest.ts';
import { GasGat } from './network.ts';

export const GASGAT: Format = { name: 'gasgat', version: 4 };

/** The network, and for each of the `QUANTITIES` boosted trees that correct the static estimate as it does. */
export interface GasModel {
  network: GasGat;
  forests: Forest[];
}

export type Forecaster = (graph: GraphTensors) => Forecast;

const loaded = new Map<string | undefined, GasModel>();

/** The model that `train gasgat` wrote to `path`. By default, the one in the package. */
export function gasModelAt(path?: string): GasModel {
  return failingAs(`cannot use the weights ${path ?? 'of GasGAT'}`, () => {
    const model = loaded.get(path) ?? read(path ?? shippedWeights(GASGAT));
    loaded.set(path, model);
    return model;
  });
}

function read(path: string): GasModel {
  const { metadata, arrays } = readArrayFile<ArrayFile & { metadata: Architecture }>(path, GASGAT);
  const network = new GasGat(metadata);
  assignWeights(path, GASGAT, network.parameters, arrays);
  return { network, forests: QUANTITIES.map(({ name }) => forestIn(arrays, name)) };
}

/** To be saved beside the network's parameters. */
export function forestArrays(forests: readonly Forest[]): ArrayFile['arrays'] {
  return arraysOf(QUANTITIES.map(({ name }, column) => [name, forests[column] as Forest]));
}

/**
 * Forecasts `graph`, or that graph with some costs taken out; for those only the network runs again. Its corrections
 * are averaged with the trees', which are steadier on contracts unlike any that it was trained on.
 */
export function forecasterFor(graph: GraphTensors, { network, forests }: GasModel): Forecaster {
  const trees = forestOutputs(graph, forests);
  return (variant) => {
    if (variant.entryNodes.length === 0) return forecast([]);
    const outputs = network.predict(variant);
    const entries = outputs.entries.map((output, at) => (output + (trees[at] ?? 0)) / 2);
    return forecast(estimatesOf(variant), { graph: outputs.graph, entries });
  };
}
