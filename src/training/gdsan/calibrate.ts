import { type Calibration, chanceOfAny, INPUTS, type Input, type RiskModel } from '../../models/gdsan/model.ts';
import { sigmoid } from '../../nn/sigmoid.ts';
import { type Example, streamsOf } from './examples.ts';

type Line = Calibration['lines'][Input];

const IDENTITY: Line = { slope: 1, intercept: 0 };
export const UNCALIBRATED: Calibration = {
  lines: { source: IDENTITY, bytecode: IDENTITY, both: IDENTITY },
  independence: 0,
};

/** A Gaussian prior on the identity, of deviation 0.2: a validation part is small, and its families are few. */
const PRIOR = 25;
const NEWTON_STEPS = 12;
const INDEPENDENCES = [0, 0.25, 0.5, 0.75, 1];

interface Point {
  logit: number;
  positive: boolean;
}

export function calibrate(model: RiskModel, examples: readonly Example[]): Calibration {
  const lines = { ...UNCALIBRATED.lines };
  const assessments: { probabilities: number[]; positive: boolean }[] = [];
  for (const input of INPUTS) {
    const contracts = examples.map((example) => pointsOf(model, example, input)).filter(({ length }) => length > 0);
    const { slope, intercept } = fitLine(contracts.flat());
    lines[input] = { slope, intercept };
    for (const points of contracts) {
      const probabilities = points.map(({ logit }) => sigmoid(slope * logit + intercept));
      assessments.push({ probabilities, positive: points.some(({ positive }) => positive) });
    }
  }
  // Whether any class is present is known only of the classes that were assessed.
  const squaredError = (independence: number) =>
    assessments.reduce(
      (sum, { probabilities, positive }) => sum + (chanceOfAny(probabilities, independence) - Number(positive)) ** 2,
      0,
    );
  const independence = INDEPENDENCES.reduce((best, other) => (squaredError(other) < squaredError(best) ? other : best));
  return { lines, independence };
}

function pointsOf(model: RiskModel, example: Example, input: Input): Point[] {
  const streams = streamsOf(example, input);
  const logits = streams ? model.logits(streams) : [];
  return logits.flatMap((logit, at) => {
    const positive = example.verdicts[model.setup.classes[at] ?? 'other'];
    return positive === undefined ? [] : { logit, positive };
  });
}

/** Platt scaling by Newton's method, from a flat line, where its steps cannot overshoot. */
export function fitLine(points: readonly Point[]): Line {
  let [slope, intercept] = [0, 0];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [bySlope, byIntercept] = [PRIOR * (slope - 1), PRIOR * intercept];
    let [slopes, mixed, intercepts] = [PRIOR, 0, PRIOR];
    for (const { logit, positive } of points) {
      const probability = sigmoid(slope * logit + intercept);
      const curvature = probability * (1 - probability);
      bySlope += (probability - Number(positive)) * logit;
      byIntercept += probability - Number(positive);
      slopes += curvature * logit * logit;
      mixed += curvature * logit;
      intercepts += curvature;
    }
    const determinant = slopes * intercepts - mixed * mixed;
    slope -= (intercepts * bySlope - mixed * byIntercept) / determinant;
    intercept -= (slopes * byIntercept - mixed * bySlope) / determinant;
  }
  return { slope, intercept };
}
