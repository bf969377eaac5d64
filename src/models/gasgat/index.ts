import { rounded } from '../../core/numbers.ts';
import type { FunctionGas, GasVerdict } from '../../core/result.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import type { GraphTensors, SemanticGraph } from '../../graph/types.ts';
import { type Format, readArrayFile } from '../../nn/array-file.ts';
import { type Forest, predictForest } from '../../nn/forest.ts';
import { assignWeights, shippedWeights } from '../../nn/weights.ts';
import type { Architecture } from './architecture.ts';
import { corrected, type Forecast, forecast } from './forecast.ts';
import { forestRows } from './forest.ts';
import { GasGat } from './network.ts';
import { heaviestPaths } from './paths.ts';

export const GASGAT: Format = { name: 'gasgat', version: 3 };

const MODERATE_FROM = 0.25;
const INEFFICIENT_FROM = 0.75;

/** The network, and boosted trees that correct the static estimate of a call's gas as it does. */
export interface GasModel {
  network: GasGat;
  forest: Forest;
}

let shipped: GasModel | undefined;

export function loadGasModel(path: string): GasModel {
  const { metadata, arrays } = readArrayFile<{ metadata: Architecture; arrays: Forest }>(path, GASGAT);
  const network = new GasGat(metadata);
  assignWeights(path, GASGAT, network.parameters, arrays);
  return { network, forest: arrays };
}

function shippedGasModel(): GasModel {
  shipped ??= loadGasModel(shippedWeights(GASGAT));
  return shipped;
}

export function shippedModel(): GasGat {
  return shippedGasModel().network;
}

export function networkForecast(graph: GraphTensors, model = shippedModel()): Forecast {
  return forecast(estimatesOf(graph), graph.entryNodes.length > 0 ? model.predict(graph) : undefined);
}

/** A call's gas is the geometric mean of the network's and the trees', as each is better on other functions. */
export function forecastOf(graph: GraphTensors, { network, forest } = shippedGasModel()): Forecast {
  const whole = networkForecast(graph, network);
  const rows = forestRows(graph);
  const estimates = estimatesOf(graph);
  whole.entries.forEach((entry, at) => {
    entry.gas = Math.sqrt(entry.gas * corrected(estimates[at]?.gas ?? 0, 0, predictForest(forest, rows[at] ?? [])));
  });
  return whole;
}

export function gradeGraph(graph: SemanticGraph, whole = forecastOf(graph)): GasVerdict {
  const score = rounded(whole.score, 3);
  const grade = score < MODERATE_FROM ? 'efficient' : score < INEFFICIENT_FROM ? 'moderate' : 'inefficient';
  const paths = grade === 'efficient' ? [] : heaviestPaths(graph, whole, networkForecast);
  const functions = graph.entries.flatMap(({ trace: { definition, exposure }, signature }, entry): FunctionGas[] => {
    const { gas = 0, perItem = 0 } = whole.entries[entry] ?? {};
    if (!definition || exposure !== 'entry') return [];
    const { file } = definition.unit;
    const place = { file: file.path, line: file.position(definition.start).line };
    return [{ signature, ...place, gas: roundedGas(gas), ...(perItem >= 1 && { perItem: roundedGas(perItem) }) }];
  });
  return {
    grade,
    score,
    recoverable: rounded(whole.recoverable, 3),
    functions: functions.sort((left, right) => right.gas - left.gas),
    paths: paths.map(({ weight, steps, refactoring }) => ({ weight: rounded(weight, 3), steps, refactoring })),
  };
}

/** More digits would claim more than a prediction knows. */
export function roundedGas(gas: number): number {
  return Math.round(Number(gas.toPrecision(3)));
}
