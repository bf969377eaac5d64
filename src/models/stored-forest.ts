import type { ArrayFile } from '../nn/array-file.ts';
import type { Forest } from '../nn/forest.ts';

const PARTS = ['roots', 'features', 'values', 'lefts'] as const;

/** Forests by name, as the arrays that are saved beside a network's parameters. */
export function arraysOf(forests: readonly (readonly [string, Forest])[]): ArrayFile['arrays'] {
  return Object.fromEntries(
    forests.flatMap(([name, forest]) => PARTS.map((part) => [`${name}.${part}`, forest[part]])),
  );
}

export function forestIn(arrays: ArrayFile['arrays'], name: string): Forest {
  return Object.fromEntries(PARTS.map((part) => [part, arrays[`${name}.${part}`]])) as Forest;
}
