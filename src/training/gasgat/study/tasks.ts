import { InputError } from '../../../core/errors.ts';
import { Random } from '../../../core/random.ts';
import { familyFolds } from '../../split.ts';
import type { Sample } from '../dataset.ts';
import { type CutPoints, gradeOf, quartileCuts } from '../labels.ts';
import type { Item, Task } from './runner.ts';

const FOLDS = 5;
/** So that each of a fold's ten groups of families has every class. */
const FEWEST_FAMILIES = 2 * FOLDS;

/** Contracts with a score whose quartiles label them. */
export interface Scored {
  name: string;
  samples: Sample[];
  cuts: CutPoints;
}

export function scored(name: string, samples: Sample[]): Scored {
  return { name, samples, cuts: quartileCuts(samples.map(({ score }) => score)) };
}

/** The middle half is left out. */
export function outerQuartiles(samples: Sample[], cuts: CutPoints): Item[] {
  return threeGrades(samples, cuts).flatMap((item) => (item.actual === 1 ? [] : { ...item, actual: item.actual / 2 }));
}

function threeGrades(samples: Sample[], cuts: CutPoints): Item[] {
  return samples.map((sample) => ({ ...sample, actual: gradeOf(sample.score, cuts) }));
}

/** Five folds, or with `graphs` one fold of that many. One class is regression, on the logarithm of 1 + the score. */
export function taskOf({ name, samples, cuts }: Scored, classes: 1 | 2 | 3, seed: number, graphs?: number): Task {
  const all = classes === 2 ? outerQuartiles(samples, cuts) : threeGrades(samples, cuts);
  const items = graphs ? new Random(seed).shuffled(all).slice(0, graphs) : all;
  const title = `${name}, ${['regression', 'two classes', 'three classes'][classes - 1]}`;
  for (let label = 0; label < classes; label++) {
    const { size } = new Set(items.filter(({ actual }) => actual === label).map(({ family }) => family));
    if (size < FEWEST_FAMILIES) {
      throw new InputError(`too few families for ${title}: class ${label} has ${size} and needs ${FEWEST_FAMILIES}`);
    }
  }
  const valued = classes === 1 ? items.map((item) => ({ ...item, actual: Math.log1p(item.score) })) : items;
  const folds = familyFolds(valued, { folds: FOLDS, seed, stratumOf: ({ score }) => gradeOf(score, cuts) });
  return { name: title, classes, folds: graphs ? folds.slice(0, 1) : folds };
}
