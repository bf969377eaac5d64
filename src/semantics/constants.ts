import { keccak_256 } from '@noble/hashes/sha3.js';
import { LIMITS } from '../core/limits.ts';
import type { Binary, Call, Expression, VariableDeclaration } from '../syntax/tree.ts';
import { ExpressionBinder } from './bind-expressions.ts';
import { literalBytes } from './literals.ts';
import type { Bindings } from './model.ts';
import type { Place } from './names.ts';
import type { Program } from './program.ts';
import { foldBinary, foldUnary, type Rational, wholeNumber } from './rationals.ts';

/** Works out the integers that types and layouts depend on: array lengths and `layout at`. */
export class Constants {
  private readonly values = new Map<VariableDeclaration, Rational | undefined>();
  private depth = 0;

  constructor(private readonly program: Program) {}

  /** Binds the expression too. Undefined unless it is a constant that fits an unsigned word. */
  integer(expression: Expression, place: Place): bigint | undefined {
    new ExpressionBinder(this.program, place).bind(expression);
    return this.ofBound(expression, this.program.bindingsOf(place.unit));
  }

  ofBound(expression: Expression, bindings: Bindings): bigint | undefined {
    const value = this.evaluate(expression, bindings);
    return value?.denominator === 1n && BigInt.asUintN(256, value.numerator) === value.numerator
      ? value.numerator
      : undefined;
  }

  private evaluate(expression: Expression, bindings: Bindings): Rational | undefined {
    const type = bindings.typeOf(expression);
    if (type.kind === 'rational') return type;
    if (this.depth >= LIMITS.nesting) return undefined;
    this.depth++;
    const value = this.compute(expression, bindings);
    this.depth--;
    return value;
  }

  private compute(expression: Expression, bindings: Bindings): Rational | undefined {
    switch (expression.kind) {
      case 'Identifier':
      case 'MemberAccess': {
        const variable = constantNamed(expression, bindings);
        return variable && this.ofVariable(variable);
      }
      case 'Tuple': {
        const [only] = expression.components;
        return only && expression.components.length === 1 ? this.evaluate(only, bindings) : undefined;
      }
      case 'Unary': {
        const operand = this.evaluate(expression.operand, bindings);
        return operand && asTypeOf(expression, foldUnary(expression.operator, operand), bindings);
      }
      case 'Binary':
        return this.ofChain(expression, bindings);
      case 'Call':
        return this.ofCall(expression, bindings);
      default:
        return undefined;
    }
  }

  private ofVariable(variable: VariableDeclaration): Rational | undefined {
    if (this.values.has(variable) || !variable.value) return this.values.get(variable);
    // A constant that is defined by itself has no value.
    this.values.set(variable, undefined);
    const value = this.evaluate(variable.value, this.program.bind(variable));
    this.values.set(variable, value);
    return value;
  }

  private ofChain(last: Binary, bindings: Bindings): Rational | undefined {
    const chain = [last];
    let first = last.left;
    for (; first.kind === 'Binary'; first = first.left) chain.push(first);
    let value = this.evaluate(first, bindings);
    for (const binary of chain.reverse()) {
      const right = this.evaluate(binary.right, bindings);
      if (!value || !right) return undefined;
      value = asTypeOf(binary, foldBinary(binary.operator, value, right), bindings);
    }
    return value;
  }

  private ofCall(call: Call, bindings: Bindings): Rational | undefined {
    const { target } = bindings.callOf(call);
    const [argument] = call.arguments;
    if (!argument) return undefined;
    if (target.kind === 'conversion') return asTypeOf(call, this.evaluate(argument, bindings), bindings);
    const text = target.kind === 'builtin' && target.name === 'erc7201' ? this.bytesOf(argument, bindings) : undefined;
    return text && wholeNumber(erc7201(text));
  }

  private bytesOf(start: Expression, startBindings: Bindings): Uint8Array | undefined {
    let expression: Expression | undefined = start;
    let bindings = startBindings;
    for (let step = 0; expression && step < LIMITS.nesting; step++) {
      if (expression.kind === 'Literal') return literalBytes(expression);
      if (expression.kind === 'Tuple') {
        expression = expression.components[0];
        continue;
      }
      const variable = constantNamed(expression, bindings);
      if (variable) bindings = this.program.bind(variable);
      expression = variable?.value;
    }
    return undefined;
  }
}

/** The root slot of a namespace, as ERC-7201 defines it. */
export function erc7201(identifier: Uint8Array): bigint {
  const hash = (bytes: Uint8Array) => BigInt(`0x${Buffer.from(keccak_256(bytes)).toString('hex')}`);
  const word = BigInt.asUintN(256, hash(identifier) - 1n).toString(16);
  return hash(Buffer.from(word.padStart(64, '0'), 'hex')) & ~0xffn;
}

function constantNamed(expression: Expression, bindings: Bindings): VariableDeclaration | undefined {
  if (expression.kind !== 'Identifier' && expression.kind !== 'MemberAccess') return undefined;
  const reference = bindings.referenceOf(expression);
  return reference?.kind === 'VariableDeclaration' && reference.mutability === 'constant' ? reference : undefined;
}

/** Arithmetic on typed integers drops the fraction and wraps. */
function asTypeOf(expression: Expression, value: Rational | undefined, bindings: Bindings): Rational | undefined {
  const type = bindings.typeOf(expression);
  if (!value || type.kind !== 'integer') return value;
  const whole = value.numerator / value.denominator;
  return wholeNumber(type.signed ? BigInt.asIntN(type.bits, whole) : BigInt.asUintN(type.bits, whole));
}
