import { deriveSeed } from '../core/random.ts';

export type Part = 'train' | 'validation' | 'test';
export type Split<Item> = Record<Part, Item[]>;

const HELD_OUT_SHARE = 0.15;

/** Depends on the family and the seed alone, so a family keeps its part whatever else is in the data. */
export function partOf(family: string | number, seed: number): Part {
  const draw = deriveSeed('split', seed, family) / 2 ** 32;
  return draw < HELD_OUT_SHARE ? 'test' : draw < 2 * HELD_OUT_SHARE ? 'validation' : 'train';
}

/** About 70%, 15% and 15% of the families. Near-copies share a family, so none of them crosses parts. */
export function splitByFamily<Item extends { family: string | number }>(
  items: Iterable<Item>,
  seed: number,
): Split<Item> {
  const split: Split<Item> = { train: [], validation: [], test: [] };
  for (const item of items) split[partOf(item.family, seed)].push(item);
  return split;
}
