import { type Expression, evaluate, invert, type Leaf } from './expression.ts';
import type { Branch } from './shadow.ts';

/** Checks further back than this rarely concern the same input, and a loop makes thousands. */
const CHECKS_KEPT = 200;
const CHOICES_SEEN = 50;

const holds = (condition: Expression, changed: Leaf, value: bigint) =>
  (evaluate(condition, changed, value) !== 0n) === (condition.value !== 0n);

/** Whether `value` sends the branch the other way. */
export const flips = ({ condition }: Branch, changed: Leaf, value: bigint): boolean =>
  !holds(condition, changed, value);

/**
 * Values of one input that send `branch` the other way and still pass the checks before it.
 * `preferred` are tried first. Those that keep every earlier decision come before those that do not, and
 * those that wrap around or are negative come last.
 */
export function solve(branches: Branch[], branch: Branch, changed: Leaf, preferred: bigint[] = []): bigint[] {
  const { condition } = branch;
  const { value: now } = changed;
  const inverted = invert(condition, changed, condition.value === 0n ? 1n : 0n);
  const scaled = [3n, 6n, 12n, 18n].flatMap((digits) => [now / 10n ** digits, now * 10n ** digits]);
  const earlier = branches
    .slice(0, branches.indexOf(branch))
    .filter((other) => other.condition.leaves.includes(changed))
    .slice(-CHECKS_KEPT);
  const keeps = (value: bigint, others: Branch[]) => others.every((other) => holds(other.condition, changed, value));
  const checks = earlier.filter((other) => other.isRequired);
  const values = [...new Set([...preferred, ...inverted, ...scaled, 2n, 1n, 0n])].filter(
    (value) => value >> 256n === 0n && flips(branch, changed, value) && keeps(value, checks),
  );
  const sound = values.filter((value) => value >> 255n === 0n);
  return [...new Set([...sound.filter((value) => keeps(value, earlier)), ...sound, ...values])];
}

/** For an inequality, the values of `changed` at which the branch turns. */
export function edgesOf(branch: Branch, changed: Leaf): bigint[] {
  let comparison = branch.condition;
  while (comparison.op === 'ISZERO' && comparison.operands[0]) comparison = comparison.operands[0];
  if (!/^S?[LG]T$/.test(comparison.op)) return [];
  const turns = (value: bigint, step: bigint) =>
    value + step >= 0n && flips(branch, changed, value) !== flips(branch, changed, value + step);
  return [0n, 1n].flatMap((wanted) =>
    invert(comparison, changed, wanted)
      .filter((value) => turns(value, 1n) || turns(value, -1n))
      .slice(0, 1),
  );
}

/** The last decisions that could have gone another way without reverting, latest first, and each place once. */
export function lastChoices(branches: readonly Branch[], count: number): Branch[] {
  const open = branches
    .filter(({ isRequired }) => !isRequired)
    .slice(-CHOICES_SEEN)
    .reverse();
  return open.filter((branch, at) => open.findIndex(({ pc }) => pc === branch.pc) === at).slice(0, count);
}
