import { deriveSeed, Random } from '../core/random.ts';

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

/**
 * Cross-validation in which no family crosses parts and each part has its share of every stratum. Each item is tested
 * in exactly one fold. A fold's validation part is half the size of its test part: five folds are 70 : 10 : 20.
 */
export function familyFolds<Item extends { family: string | number }>(
  items: readonly Item[],
  { folds, seed, stratumOf }: { folds: number; seed: number; stratumOf(item: Item): string | number | boolean },
): Split<Item>[] {
  const families = new Map<string | number, Item[]>();
  const totals = new Map<unknown, number>();
  for (const item of items) {
    if (!families.get(item.family)?.push(item)) families.set(item.family, [item]);
    totals.set(stratumOf(item), (totals.get(stratumOf(item)) ?? 0) + 1);
  }
  const groups = Array.from({ length: 2 * folds }, () => ({
    members: [] as Item[],
    shares: new Map<unknown, number>(),
  }));
  // The largest first, so that the small ones can even out what they leave.
  for (const family of new Random(seed).shuffled(families.values()).sort((left, right) => right.length - left.length)) {
    const strata = family.map(stratumOf);
    const crowding = ({ shares, members }: (typeof groups)[number]) =>
      strata.reduce<number>((sum, stratum) => sum + (shares.get(stratum) ?? 0), members.length * 1e-12);
    const { members, shares } = groups.reduce((least, group) => (crowding(group) < crowding(least) ? group : least));
    for (const item of family) members.push(item);
    for (const stratum of strata) shares.set(stratum, (shares.get(stratum) ?? 0) + 1 / (totals.get(stratum) ?? 1));
  }
  return Array.from({ length: folds }, (_, fold) => {
    const part = (name: Part) =>
      groups.flatMap(({ members }, group) => {
        const role = group % folds === fold ? 'test' : group === (fold + 1) % folds ? 'validation' : 'train';
        return role === name ? members : [];
      });
    return { train: part('train'), validation: part('validation'), test: part('test') };
  });
}
