import { BOOL_TYPE } from '../ir/instructions.ts';
import type { Type } from '../semantics/types.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';

const ADDRESS_MASK = (1n << 160n) - 1n;
const COMMUTATIVE = new Set(['+', '*', '&', '|', '^']);

/** How many bits a value of the type has, or 0 if it is no number. */
export function bitsOf(type: Type): number {
  switch (type.kind) {
    case 'integer':
      return type.bits;
    case 'fixedBytes':
      return type.size * 8;
    case 'address':
    case 'contract':
      return 160;
    case 'bool':
      return 1;
    case 'enum':
      return 8;
    case 'valueType':
      return bitsOf(type.underlying);
    default:
      return 0;
  }
}

export function isSigned(type: Type): boolean {
  return type.kind === 'valueType' ? isSigned(type.underlying) : type.kind === 'integer' && type.signed;
}

function fits(from: Type, to: Type): boolean {
  const width = bitsOf(from);
  const room = bitsOf(to);
  return width > 0 && (isSigned(from) ? isSigned(to) && width <= room : width <= room - Number(isSigned(to)));
}

function wrap(value: bigint, type: Type): bigint {
  const bits = bitsOf(type) || 256;
  return isSigned(type) ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
}

function fold(operator: string, left: bigint, right: bigint): bigint | undefined {
  switch (operator) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    case '/':
      return right === 0n ? undefined : left / right;
    case '%':
      return right === 0n ? undefined : left % right;
    case '**':
      return right < 0n || right > 256n ? undefined : left ** right;
    case '<<':
      return right < 0n || right > 256n ? undefined : left << right;
    case '>>':
      return right < 0n || right > 256n ? undefined : left >> right;
    case '&':
      return left & right;
    case '|':
      return left | right;
    case '^':
      return left ^ right;
    default:
      return undefined;
  }
}

/** Builds operations in a normal form, so that two ways to write one thing give one term. */
export class Algebra {
  constructor(private readonly terms: Terms) {}

  /** `+`, `-`, `*`, `/`, `%`, `**`, shifts and bit operators. A constant operand of a commutative one comes last. */
  arithmetic(operator: string, first: Term, second: Term, type: Type): Term {
    const { terms } = this;
    if (first.kind === 'constant' && second.kind === 'constant') {
      const isScaling = operator === '<<' || operator === '>>' || operator === '**';
      const value = fold(operator, wrap(first.value, type), isScaling ? second.value : wrap(second.value, type));
      if (value !== undefined) return terms.constant(wrap(value, type));
    }
    const swaps =
      COMMUTATIVE.has(operator) && second.kind !== 'constant' && (first.kind === 'constant' || first.id > second.id);
    const left = swaps ? second : first;
    const right = swaps ? first : second;
    if (right === terms.zero && (operator === '+' || operator === '-' || operator === '|')) return left;
    if (right === terms.one && (operator === '*' || operator === '/')) return left;
    if ((operator === '&' || operator === '|') && left.isCondition && right.isCondition)
      return this.logic(operator === '&' ? '&&' : '||', left, right);
    // Assembly cleans an address in one of these two ways.
    if (operator === '&' && right.equals(ADDRESS_MASK) && bitsOf(left.type) === 160) return left;
    if (operator === '>>' && right.equals(96n) && left.is('<<') && left.right === right) return left.left;
    return terms.operation(operator, [left, right], type, isSigned(type) ? -bitsOf(type) : bitsOf(type));
  }

  unary(operator: 'negate' | '~', operand: Term, type: Type): Term {
    if (operand.kind !== 'constant') return this.terms.operation(operator, [operand], type, bitsOf(type));
    return this.terms.constant(wrap(operator === '~' ? ~operand.value : -operand.value, type));
  }

  /** The operand itself when the conversion keeps every value. */
  cast(operand: Term, from: Type, to: Type): Term {
    const bits = bitsOf(to);
    const movesBytes = from.kind === 'fixedBytes' && to.kind === 'fixedBytes' && from.size !== to.size;
    if (operand.kind === 'constant') {
      return this.terms.constant(wrap(movesBytes ? operand.value << BigInt(bits - bitsOf(from)) : operand.value, to));
    }
    if (movesBytes ? bits > bitsOf(from) : fits(from, to) || fits(operand.type, to)) return operand;
    return this.terms.operation('cast', [operand], to, isSigned(to) ? -bits : bits);
  }

  /** Moves fixed bytes to the left of a word, as Yul holds them, or back. Only a constant shows the difference. */
  realign(operand: Term, type: Type, toWord: boolean): Term {
    if (operand.kind !== 'constant') return operand;
    const shift = BigInt(256 - bitsOf(type));
    return this.terms.constant(toWord ? operand.value << shift : operand.value >> shift);
  }

  compare(operator: string, left: Term, right: Term, operandType?: Type): Term {
    const { terms } = this;
    if (operator === '>') return this.compare('<', right, left, operandType);
    if (operator === '>=') return this.compare('<=', right, left, operandType);
    if (left.kind === 'constant' && right.kind === 'constant') {
      const first = operandType ? wrap(left.value, operandType) : left.value;
      const second = operandType ? wrap(right.value, operandType) : right.value;
      const holds =
        operator === '<'
          ? first < second
          : operator === '<='
            ? first <= second
            : (first === second) === (operator === '==');
      return holds ? terms.one : terms.zero;
    }
    // Two reads of one place are one term even across a call that may change it.
    if (left === right && (left.influences & Source.State) === 0)
      return operator === '==' || operator === '<=' ? terms.one : terms.zero;
    if (operator === '<' || operator === '<=') return terms.operation(operator, [left, right], BOOL_TYPE);
    if (right.kind !== 'constant' && (left.kind === 'constant' || left.id > right.id))
      return this.compare(operator, right, left, operandType);
    if (right === terms.one && left.type.kind === 'bool')
      return this.compare(operator === '==' ? '!=' : '==', left, terms.zero);
    if (right === terms.zero && left.isCondition) return operator === '==' ? this.not(left) : left;
    return terms.operation(operator, [left, right], BOOL_TYPE);
  }

  /** The condition that `term` is not zero. A flag becomes `flag != 0`. */
  truth(term: Term): Term {
    return term.isCondition ? term : this.compare('!=', term, this.terms.zero);
  }

  not(term: Term): Term {
    if (!term.isCondition) return this.compare('==', term, this.terms.zero);
    if (term.negation) return term.negation;
    const { name, left, right } = term;
    if (name === '&&' || name === '||')
      term.negation = this.logic(name === '&&' ? '||' : '&&', this.not(left), this.not(right));
    else if (name === '<' || name === '<=')
      term.negation = this.terms.operation(name === '<' ? '<=' : '<', [right, left], BOOL_TYPE);
    else term.negation = this.terms.operation(name === '==' ? '!=' : '==', term.operands, BOOL_TYPE);
    return term.negation;
  }

  logic(operator: '&&' | '||', first: Term, second: Term): Term {
    const left = this.truth(first);
    const right = this.truth(second);
    const deciding = operator === '&&' ? this.terms.zero : this.terms.one;
    if (left === deciding || right === deciding) return deciding;
    if (left.kind === 'constant') return right;
    if (right.kind === 'constant' || left === right) return left;
    return this.terms.operation(operator, [left, right], BOOL_TYPE);
  }

  /** The separate facts that hold when `condition` does. */
  conjuncts(condition: Term): Term[] {
    if (!condition.is('&&') && !condition.left.is('&') && !condition.left.is('|')) return [condition];
    const found = new Set([condition]);
    for (const fact of found) {
      const splitsBits =
        fact.right === this.terms.zero && fact.left.is(fact.is('!=') ? '&' : '|') && (fact.is('!=') || fact.is('=='));
      if (fact.is('&&')) found.add(fact.left).add(fact.right);
      else if (splitsBits) for (const part of fact.left.operands) found.add(this.compare(fact.name, part, fact.right));
    }
    return [...found].filter((fact) => !fact.is('&&') && fact.kind !== 'constant');
  }
}
