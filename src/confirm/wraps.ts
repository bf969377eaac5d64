import type { Interval } from '../analysis/ranges-interval.ts';
import type { Step } from '../chain/evm/chain.ts';

/** What a wrapped value went on to do. */
export interface WrapEffects {
  /** The two results of the first operation that wrapped. */
  first: { exact: bigint; actual: bigint } | undefined;
  /** The slots that end up with another value than exact arithmetic gives. */
  slots: Set<bigint>;
  isPaid: boolean;
  decidedBranch: boolean;
}

const WORD = 1n << 256n;
const ARITHMETIC: Record<string, (top: bigint, next: bigint) => bigint | undefined> = {
  ADD: (top, next) => top + next,
  SUB: (top, next) => top - next,
  MUL: (top, next) => top * next,
  DIV: (top, next) => (next === 0n ? undefined : top / next),
  EXP: (top, next) => (next < 0n ? undefined : top ** (next > 512n ? 512n : next)),
  SHL: (top, next) => (top > 256n || top < 0n ? undefined : next << top),
  OR: (top, next) => top | next,
  LT: (top, next) => BigInt(top < next),
  GT: (top, next) => BigInt(top > next),
  EQ: (top, next) => BigInt(top === next),
  ISZERO: (top) => BigInt(top === 0n),
};
const SIGNED_TWINS: Record<string, string> = { SDIV: 'DIV', SLT: 'LT', SGT: 'GT' };
const LEAVES_NOTHING = /^(POP|JUMP|LOG|[MST]STORE|\w+COPY)/;

const isMask = (value: bigint) => value > 0n && (value & (value + 1n)) === 0n;

/**
 * Runs exact arithmetic beside one frame's real steps, from the operations that `roleOf` picks: the one in question,
 * and those that give its operands. A wrap that a later
 * one undoes, or that is thrown away, has no effects.
 */
export function followWraps(
  steps: readonly Step[],
  roleOf: (at: number) => 'suspect' | 'operand' | undefined,
  range: Interval,
): WrapEffects {
  const effects: WrapEffects = { first: undefined, slots: new Set(), isPaid: false, decidedBranch: false };
  const signed = (word: bigint) => (range.low < 0n ? BigInt.asIntN(256, word) : word);
  const fits = (value: bigint) => range.low <= value && value <= range.high;
  /** By stack position, and in memory and storage: the exact values that come from a wrap. */
  const shadows: (bigint | undefined)[] = [];
  const memory = new Map<bigint, bigint | undefined>();
  const storage = new Map<bigint, bigint | undefined>();

  steps.forEach((step, at) => {
    const { op, stack = [] } = step;
    const height = stack.length;
    shadows.length = height;
    const actual = (depth: number) => BigInt(stack[height - 1 - depth] ?? 0);
    const shadow = (depth: number) => shadows[height - 1 - depth];
    const exact = (depth: number) => shadow(depth) ?? signed(actual(depth));
    const isWrong = (depth: number) => exact(depth) !== signed(actual(depth));

    if (op.startsWith('DUP')) shadows[height] = shadow(Number(op.slice(3)) - 1);
    else if (op.startsWith('SWAP')) {
      const other = height - 1 - Number(op.slice(4));
      [shadows[height - 1], shadows[other]] = [shadows[other], shadow(0)];
    } else if (op === 'MSTORE') memory.set(actual(0), shadow(1));
    else if (op === 'SSTORE') {
      storage.set(actual(0), shadow(1));
      if (isWrong(1)) effects.slots.add(actual(0));
      else effects.slots.delete(actual(0));
    } else if (op === 'JUMPI') effects.decidedBranch ||= (exact(1) === 0n) !== (actual(1) === 0n);
    if (/^(DUP|SWAP)/.test(op) || LEAVES_NOTHING.test(op)) return;

    const after = steps[at + 1]?.stack ?? [];
    const result = signed(BigInt(after.at(-1) ?? 0));
    const hasShadow = shadow(0) !== undefined || (op !== 'ISZERO' && shadow(1) !== undefined);
    const compute = ARITHMETIC[SIGNED_TWINS[op] ?? op];
    let value: bigint | undefined;
    if (op === 'MLOAD' || op === 'SLOAD') value = (op === 'MLOAD' ? memory : storage).get(actual(0));
    else if (op === 'CALL') effects.isPaid ||= result !== 0n && (isWrong(2) || carriesWrong(actual(3), actual(4)));
    else if (op === 'AND' || op === 'SIGNEXTEND') {
      // Cutting a value down to its type is the wrap itself, which exact arithmetic leaves out.
      const kept = op === 'SIGNEXTEND' || (shadow(0) === undefined && actual(0) === range.high) ? 1 : 0;
      const isCut = op === 'SIGNEXTEND' || isMask(actual(1 - kept));
      if (isCut && roleOf(at) === 'suspect' && !fits(exact(kept)) && fits(result)) {
        value = exact(kept);
        effects.first ??= { exact: value, actual: result };
      } else if (isCut) value = shadow(kept) ?? (isMask(actual(kept)) ? shadow(1 - kept) : undefined);
    } else if (compute && (hasShadow || roleOf(at))) {
      value = compute(exact(0), exact(1));
      if (!hasShadow && (value === undefined || fits(value))) value = undefined;
      if (value !== undefined && !fits(value) && roleOf(at) === 'suspect') {
        const size = range.high - range.low + 1n;
        const wrapped = ((((value - range.low) % size) + size) % size) + range.low;
        effects.first ??= { exact: value, actual: wrapped };
      }
    }
    // Repeated products would grow without end.
    const isEndless = value !== undefined && (value > WORD ** 3n || value < -(WORD ** 3n));
    if (after.length > 0) shadows[after.length - 1] = isEndless ? WORD ** 3n : value;
  });

  function carriesWrong(start: bigint, size: bigint): boolean {
    return [...memory].some(
      ([address, value]) => address >= start && address < start + size && value !== undefined && !fits(value),
    );
  }
  return effects;
}
