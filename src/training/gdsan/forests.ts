import { deriveSeed } from '../../core/random.ts';
import type { SecurityClass } from '../../core/result.ts';
import { BYTECODE_COLUMNS, SOURCE_COLUMNS } from '../../models/gdsan/columns.ts';
import { countsOf, type Forests, type Input, viewOf } from '../../models/gdsan/model.ts';
import { fitForest } from '../trees.ts';
import type { Example } from './examples.ts';
import { targetsOf } from './targets.ts';

export const TREES = {
  loss: 'logistic',
  depth: 4,
  trees: 200,
  rate: 0.1,
  sampling: 0.6,
  patience: 25,
  headStart: 30,
} as const;

/** Weak labels are many, so a sample of them stands for all, at this many times their weight. */
const OVERSAMPLING = 2;

/** By class, the facts of which more can only mean more risk. The class's own findings are such too. */
const SIGNS: Partial<Record<SecurityClass, RegExp>> = {
  reentrancy: /after a call(?! with the stipend)/i,
  'access-control':
    /^open writes to (an|a single)|^unguarded (functions that ignore|SSTORE (of|to a ))|anyone can (set|use)/,
  arithmetic: /untested/,
  'unchecked-call': /not checked|unchecked CALL/,
  'denial-of-service': /(CALL|calls|transfers) in a loop|bounded by storage/,
  'bad-randomness': /of block data/,
  'tx-origin': /origin. compared|ORIGIN as authority/,
  'locked-ether': /ether can come in/,
};

function risingColumns(input: Input, name: SecurityClass): Set<number> {
  const names = [
    ...(input === 'bytecode' ? [] : SOURCE_COLUMNS.names),
    ...(input === 'source' ? [] : BYTECODE_COLUMNS.names),
  ];
  return new Set(
    names.flatMap((column, at) => (column.startsWith(`${name} findings`) || SIGNS[name]?.test(column) ? at : [])),
  );
}

function countsSeen(example: Example, input: Input, name: SecurityClass): Float32Array | undefined {
  const counts = countsOf(example, input)?.slice();
  if (!counts || viewOf(name) === 'arithmetic') return counts;
  if (input !== 'bytecode') SOURCE_COLUMNS.hideWrapping(counts, 0);
  if (input !== 'source') BYTECODE_COLUMNS.hideWrapping(counts, counts.length - BYTECODE_COLUMNS.names.length);
  return counts;
}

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
        const features = countsSeen(example, input, name);
        const [target] = targetsOf(example, [name]);
        const chance = Math.min(1, OVERSAMPLING * weightOf(example));
        // By family, so that twins stay together.
        const isDrawn = deriveSeed(name, example.family) / 2 ** 32 < chance;
        return features && target !== undefined && isDrawn
          ? { features, target, weight: weightOf(example) / chance }
          : [];
      });
    return fitForest(rowsOf(train), {
      ...TREES,
      seed,
      validation: rowsOf(validation),
      rising: risingColumns(input, name),
    });
  };
  const forestsOf = (input: Input) => classes.map((name) => fit(input, name));
  return { source: forestsOf('source'), bytecode: forestsOf('bytecode'), both: forestsOf('both') };
}
