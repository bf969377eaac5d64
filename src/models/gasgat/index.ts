import type { FunctionGas, GasVerdict } from '../../core/result.ts';
import { estimatesOf } from '../../graph/entry-features.ts';
import type { GraphTensors, SemanticGraph } from '../../graph/types.ts';
import { type Format, readArrayFile } from '../../nn/array-file.ts';
import { loadWeights, shippedWeights } from '../../nn/weights.ts';
import type { Architecture } from './architecture.ts';
import { type Forecast, forecast } from './forecast.ts';
import { GasGat } from './network.ts';
import { heaviestPaths } from './paths.ts';

export const GASGAT: Format = { name: 'gasgat', version: 2 };

const MODERATE_FROM = 0.25;
const INEFFICIENT_FROM = 0.75;

let shipped: GasGat | undefined;

export function loadGasGat(path: string): GasGat {
  const model = new GasGat(
    readArrayFile<{ metadata: Architecture; arrays: Record<string, never> }>(path, GASGAT).metadata,
  );
  loadWeights(GASGAT, model.parameters, path);
  return model;
}

export function shippedModel(): GasGat {
  shipped ??= loadGasGat(shippedWeights(GASGAT));
  return shipped;
}

export function forecastOf(graph: GraphTensors, model = shippedModel()): Forecast {
  return forecast(estimatesOf(graph), graph.entryNodes.length > 0 ? model.predict(graph) : undefined);
}

export function gradeGraph(graph: SemanticGraph, whole = forecastOf(graph)): GasVerdict {
  const score = rounded(whole.score);
  const grade = score < MODERATE_FROM ? 'efficient' : score < INEFFICIENT_FROM ? 'moderate' : 'inefficient';
  const paths = grade === 'efficient' ? [] : heaviestPaths(graph, whole, forecastOf);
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
    recoverable: rounded(whole.recoverable),
    functions: functions.sort((left, right) => right.gas - left.gas),
    paths: paths.map(({ weight, steps, refactoring }) => ({ weight: rounded(weight), steps, refactoring })),
  };
}

/** More digits would claim more than a prediction knows. */
export function roundedGas(gas: number): number {
  return Math.round(Number(gas.toPrecision(3)));
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
