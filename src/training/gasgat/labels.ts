import { InputError } from '../../core/errors.ts';

export interface CutPoints {
  efficientUpTo: number;
  inefficientFrom: number;
}

/** The cuts that come nearest to a quarter of the scores at each end. Equal scores always get the same label. */
export function quartileCuts(scores: readonly number[]): CutPoints {
  const ascending = scores.toSorted((left, right) => left - right);
  const quarter = scores.length / 4;
  const efficientUpTo = nearestCut(ascending, quarter, ascending.at(-1));
  const inefficientFrom = nearestCut(ascending.toReversed(), quarter, efficientUpTo);
  if (efficientUpTo === undefined || inefficientFrom === undefined) {
    throw new InputError(`training needs different gas scores, and the ${scores.length} training contracts have none`);
  }
  return { efficientUpTo, inefficientFrom };
}

/** The score that ends the run of about `count` items at the start of `sorted`, short of the score `limit`. */
function nearestCut(sorted: readonly number[], count: number, limit: number | undefined): number | undefined {
  let best: { score: number; distance: number } | undefined;
  for (const [index, score] of sorted.entries()) {
    if (score === limit) break;
    const distance = Math.abs(index + 1 - count);
    if (score !== sorted[index + 1] && (!best || distance < best.distance)) best = { score, distance };
  }
  return best?.score;
}

/** Leaves out the middle. */
export function label<Item extends { score: number }>(
  items: readonly Item[],
  cuts: CutPoints,
): (Item & { inefficient: boolean })[] {
  return items
    .filter(({ score }) => score <= cuts.efficientUpTo || score >= cuts.inefficientFrom)
    .map((item) => ({ ...item, inefficient: item.score >= cuts.inefficientFrom }));
}
