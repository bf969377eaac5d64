import { rounded } from '../../core/numbers.ts';
import type { FunctionGas, GasVerdict } from '../../core/result.ts';
import type { SemanticGraph } from '../../graph/types.ts';
import type { Forecast } from './forecast.ts';
import type { Forecaster } from './model.ts';
import { heaviestPaths } from './paths.ts';

const MODERATE_FROM = 0.25;
const INEFFICIENT_FROM = 0.75;

export function gradeGraph(graph: SemanticGraph, run: Forecaster, whole: Forecast = run(graph)): GasVerdict {
  const score = rounded(whole.score, 3);
  const grade = score < MODERATE_FROM ? 'efficient' : score < INEFFICIENT_FROM ? 'moderate' : 'inefficient';
  const paths = grade === 'efficient' ? [] : heaviestPaths(graph, whole, run);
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
