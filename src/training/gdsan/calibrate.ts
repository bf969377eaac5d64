import type { SecurityClass } from '../../core/result.ts';
import { type Calibration, INPUTS, type Input, type Line, type RiskModel } from '../../models/gdsan/model.ts';
import { sigmoid } from '../../nn/sigmoid.ts';
import { type Example, streamsOf } from './examples.ts';

/** A Gaussian prior on the identity, of deviation 0.2: some classes have few labels, in fewer families. */
const PRIOR = 25;
const NEWTON_STEPS = 12;

interface Point {
  logit: number;
  positive: boolean;
}

/** What a model said of a verdict that it has not seen. */
export interface Assessment extends Point {
  input: Input;
  name: SecurityClass;
}

export function assessmentsOf(model: RiskModel, example: Example): Assessment[] {
  return INPUTS.flatMap((input) => {
    const streams = streamsOf(example, input);
    return (streams ? model.logits(streams) : []).flatMap((logit, at) => {
      const name = model.setup.classes[at] ?? 'other';
      const positive = example.verdicts[name];
      return positive === undefined ? [] : { input, name, logit, positive };
    });
  });
}

/** A class without assessments gets the identity. */
export function calibrate(classes: readonly SecurityClass[], assessments: readonly Assessment[]): Calibration {
  const linesOf = (input: Input) =>
    classes.map((name) => fitLine(assessments.filter((one) => one.input === input && one.name === name)));
  return { source: linesOf('source'), bytecode: linesOf('bytecode'), both: linesOf('both') };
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
