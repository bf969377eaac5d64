const PLATEAU_FACTOR = 0.5;

export interface Schedule {
  /** Epochs count from 1. */
  bestEpoch: number;
  /** Multiplies the first learning rate in the next epoch. */
  rateFactor: number;
  isOver: boolean;
}

/**
 * Early stopping, and PyTorch's `ReduceLROnPlateau` with half of its patience, from each epoch's validation score.
 * Higher is better.
 */
export function schedule(scores: readonly number[], patience = 20): Schedule {
  let best = Number.NEGATIVE_INFINITY;
  let bestEpoch = 0;
  let rateFactor = 1;
  for (const [index, score] of scores.entries()) {
    const epoch = index + 1;
    if (score > best) [best, bestEpoch] = [score, epoch];
    else if ((epoch - bestEpoch) % (Math.floor(patience / 2) + 1) === 0) rateFactor *= PLATEAU_FACTOR;
  }
  return { bestEpoch, rateFactor, isOver: scores.length - bestEpoch >= patience };
}
