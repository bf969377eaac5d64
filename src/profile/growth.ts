import type { Growth as Series } from '../chain/explore.ts';
import type { Growth } from '../core/profile-result.ts';

export const DEFAULT_SIZES = [1, 4, 16, 64];

/** Memory makes every loop slightly quadratic. It counts once an item at the large end costs this much more. */
const STEEPER = 1.25;

type Point = [size: number, gas: number];

const slope = ([firstSize, firstGas]: Point, [secondSize, secondGas]: Point) =>
  (secondGas - firstGas) / (secondSize - firstSize);

/** `sizes` are those that were tried, and `limit` is the most gas that a transaction may use. */
export function fitGrowth(
  { input, kind, points: good }: Series,
  sizes: readonly number[],
  limit: number,
): Growth | undefined {
  const largest = (gasOf: (point: Series['points'][number]) => number) =>
    good.toReversed().map((point): Point => [point.size, gasOf(point)]);
  const [last, middle, first] = largest(({ outcome }) => outcome.executionGas);
  if (!last || !middle) return undefined;

  const perItem = slope(middle, last);
  const earlier = first ? slope(first, middle) : perItem;
  const shape = perItem < 1 ? 'constant' : earlier > 0 && perItem > earlier * STEEPER ? 'quadratic' : 'linear';
  const points = good.map(({ size, outcome }) => ({ size, gas: outcome.executionGas }));
  // Where code demands a reserve of gas, what it needs stays flat at small sizes, and only what it uses rises.
  const limits = [largest(({ gasNeeded }) => gasNeeded), largest(({ outcome }) => outcome.gasUsed)]
    .map((series) => sizePast(series, shape === 'quadratic', limit))
    .filter(Number.isFinite);
  return {
    input,
    kind,
    shape,
    points,
    perItem: Math.max(0, Math.round(perItem)),
    limitAt: shape === 'constant' || limits.length === 0 ? undefined : Math.min(...limits),
    failedAt: sizes.toSorted((one, other) => one - other).find((size) => size > last[0]),
  };
}

/** Follows the line through the first two points, or the parabola through three, until it passes `limit`. */
function sizePast([last = [0, 0], middle = last, first = middle]: Point[], isCurved: boolean, limit: number): number {
  const rate = slope(middle, last);
  const curve = isCurved ? Math.max(0, (rate - slope(first, middle)) / (last[0] - first[0])) : 0;
  const tangent = rate + curve * (last[0] - middle[0]);
  const room = limit - last[1];
  // The root of `curve * x² + tangent * x = room`, in the form that holds for a straight line too.
  return last[0] + Math.floor((2 * room) / (tangent + Math.sqrt(tangent ** 2 + 4 * curve * room))) + 1;
}
