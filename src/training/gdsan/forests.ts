import { deriveSeed } from '../../core/random.ts';
import type { SecurityClass } from '../../core/result.ts';
import { countsOf, type Forests, type Input } from '../../models/gdsan/model.ts';
import { fitForest } from '../trees.ts';
import { type Example, targetsOf } from './examples.ts';

export const TREES = { loss: 'logistic', depth: 4, trees: 200, rate: 0.1, sampling: 0.6, patience: 25 } as const;

/** Weak labels are many, so a sample of them stands for all, at this many times their weight. */
const OVERSAMPLING = 2;

/** One forest for each class and input, on the network's static columns. `weightOf` is at most 1. */
export function fitForests(
  train: readonly Example[],
  validation: readonly Example[],
  classes: readonly SecurityClass[],
  weightOf: (example: Example) => number,
  seed: number,
): Forests {
  const fit = (input: Input, name: SecurityClass) => {
    const rowsOf = (examples: readonly Example[]) =>
      examples.flatMap((example) => {
        const features = countsOf(example, input);
        const [target] = targetsOf(example, [name]);
        const chance = Math.min(1, OVERSAMPLING * weightOf(example));
        // By family, so that twins stay together.
        const isDrawn = deriveSeed(name, example.family) / 2 ** 32 < chance;
        return features && target !== undefined && isDrawn
          ? { features, target, weight: weightOf(example) / chance }
          : [];
      });
    return fitForest(rowsOf(train), { ...TREES, seed, validation: rowsOf(validation) });
  };
  const forestsOf = (input: Input) => classes.map((name) => fit(input, name));
  return { source: forestsOf('source'), bytecode: forestsOf('bytecode'), both: forestsOf('both') };
}
