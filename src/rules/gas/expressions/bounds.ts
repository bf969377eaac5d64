import { least } from '../../../analysis/ranges-interval.ts';
import type { Type } from '../../../semantics/types.ts';
import type { Expression } from '../../../syntax/tree.ts';
import { type Body, bare } from '../body.ts';
import { knownValue } from '../constant-values.ts';
import { comparisonOf, type Fact, isCurrent, isSameValue } from './facts.ts';

interface Bounds {
  low: bigint;
  high: bigint;
}

const DEEPEST = 8;
/** The compiler's own limit for arrays in memory and call data. */
const LONGEST_ARRAY = 2n ** 64n - 1n;

export const largestOf = (type: Type) =>
  type.kind === 'integer' && !type.signed ? (1n << BigInt(type.bits)) - 1n : undefined;

/** Proves that unsigned arithmetic stays in range, from types, constants and facts. */
export class Proof {
  /** The facts that it has relied on. */
  readonly used = new Set<Fact>();

  constructor(
    private readonly body: Body,
    private readonly facts: Fact[],
  ) {}

  /** Whether `left operator right` cannot overflow `type`. `right` is undefined for the 1 of `++` and `--`. */
  isSafe(operator: string, type: Type, left: Expression, right: Expression | undefined): boolean {
    const largest = largestOf(type);
    if (largest === undefined) return false;
    if (operator === '-' && right && this.orders(right, left)) return true;
    const first = this.boundsOf(left, 0);
    const second = right ? this.boundsOf(right, 0) : { low: 1n, high: 1n };
    if (!first || !second) return false;
    if (operator === '-') return first.low >= second.high;
    if (operator === '*') return first.high * second.high <= largest;
    return operator === '+' && first.high + second.high <= largest;
  }

  private relies(fact: Fact, use: Expression): boolean {
    return isCurrent(this.body, fact, use) && Boolean(this.used.add(fact));
  }

  private orders(smaller: Expression, larger: Expression): boolean {
    const { body } = this;
    return this.facts.some((fact) => {
      const comparison = comparisonOf(body, fact);
      return (
        comparison &&
        comparison.relation !== '!=' &&
        isSameValue(body, comparison.left, smaller) &&
        isSameValue(body, comparison.right, larger) &&
        this.relies(fact, smaller) &&
        this.relies(fact, larger)
      );
    });
  }

  private boundsOf(expression: Expression, depth: number): Bounds | undefined {
    const { body } = this;
    const node = bare(expression);
    const known = knownValue(body, node);
    if (known) return known.value < 0n ? undefined : { low: known.value, high: known.value };
    const largest = largestOf(body.bindings.typeOf(node));
    if (largest === undefined) return undefined;
    const computed = depth < DEEPEST ? this.highOf(node, depth + 1) : undefined;
    const bounds = { low: 0n, high: computed !== undefined && computed < largest ? computed : largest };
    for (const fact of this.facts) {
      const comparison = comparisonOf(body, fact);
      const isLeft = comparison && isSameValue(body, comparison.left, node);
      if (!comparison || (!isLeft && !isSameValue(body, comparison.right, node))) continue;
      const other = isLeft ? comparison.right : comparison.left;
      const value = knownValue(body, other)?.value;
      const [low, high] = [value ?? 0n, value ?? largestOf(body.bindings.typeOf(other))];
      const gap = comparison.relation === '<' ? 1n : 0n;
      const isNonzero = comparison.relation === '!=' && value === 0n;
      if (high === undefined || (comparison.relation === '!=' && !isNonzero)) continue;
      if (isLeft && !isNonzero) {
        if (high - gap < bounds.high && this.relies(fact, node)) bounds.high = high - gap;
      } else if ((isNonzero ? 1n : low + gap) > bounds.low && this.relies(fact, node))
        bounds.low = isNonzero ? 1n : low + gap;
    }
    return bounds;
  }

  /** Whether or not the expression is checked, it is no more than this or than its type allows. */
  private highOf(node: Expression, depth: number): bigint | undefined {
    const { bindings } = this.body;
    if (node.kind === 'Call') {
      const isConversion = bindings.callOf(node).target.kind === 'conversion';
      return isConversion && node.arguments[0] ? this.boundsOf(node.arguments[0], depth)?.high : undefined;
    }
    if (node.kind === 'MemberAccess') {
      const base = bindings.typeOf(node.base);
      const isDecoded = (base.kind === 'array' || base.kind === 'bytes') && base.location === 'calldata';
      return isDecoded && node.name === 'length' && this.body.all('Assembly').length === 0 ? LONGEST_ARRAY : undefined;
    }
    if (node.kind !== 'Binary') return undefined;
    const [left, right] = [this.boundsOf(node.left, depth), this.boundsOf(node.right, depth)];
    if (!left || !right) return undefined;
    if (node.operator === '+') return left.high + right.high;
    if (node.operator === '*') return left.high * right.high;
    if (node.operator === '/') return left.high / (right.low || 1n);
    if (node.operator === '%') return right.high > 0n ? right.high - 1n : 0n;
    if (node.operator === '>>') return left.high >> least(right.low, 256n);
    return node.operator === '&' ? least(left.high, right.high) : undefined;
  }
}
