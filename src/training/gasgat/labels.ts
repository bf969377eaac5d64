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
    throw new InputError(`labels need different scores, and the ${scores.length} contracts have none`);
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

/** Efficient, moderate and inefficient are 0, 1 and 2. */
export function gradeOf(score: number, cuts: CutPoints): number {
  return score <= cuts.efficientUpTo ? 0 : score < cuts.inefficientFrom ? 1 : 2;
}
