import type {
  ArrayLiteral,
  Binary,
  Expression,
  Identifier,
  IndexAccess,
  MemberAccess,
  New,
  Unary,
  VariableDeclaration,
} from '../syntax/tree.ts';
import { bindCall, constructorOf } from './bind-calls.ts';
import { type Builtins, builtinsOf } from './builtins.ts';
import { Conversions, mobileType } from './conversions.ts';
import { literalType } from './literals.ts';
import { type Meaning, meaningsOfMember, meaningsOfName } from './meanings.ts';
import type { ReleaseRange } from './model.ts';
import type { Place } from './names.ts';
import type { Program } from './program.ts';
import { foldBinary, foldUnary } from './rationals.ts';
import { release } from './release.ts';
import {
  BOOL,
  BYTES1,
  callableType,
  EMPTY_TUPLE,
  elementaryType,
  INT256,
  UINT256,
  UNKNOWN,
  withLocation,
} from './type-factory.ts';
import type { Type } from './types.ts';
import type { UnitBindings } from './unit-bindings.ts';

/** The variables of the function being bound. */
export interface Locals {
  get(name: string): VariableDeclaration | undefined;
  /** A variable that only the function-wide scoping of 0.4 would show, where the compiler may be that old. */
  outOfScope(name: string): VariableDeclaration | undefined;
}

/** Gives the expressions of one place their types, and the names in them their meanings. */
export class ExpressionBinder {
  readonly bindings: UnitBindings;
  readonly releases: ReleaseRange;
  readonly builtins: Builtins;
  readonly conversions: Conversions;

  constructor(
    readonly program: Program,
    readonly place: Place,
    readonly locals?: Locals,
  ) {
    this.bindings = program.bindingsOf(place.unit);
    this.releases = program.releasesOf(place.unit);
    this.builtins = builtinsOf(this.releases.highest);
    this.conversions = new Conversions(program.inheritance, this.releases.highest);
  }

  bind(expression: Expression): Type {
    const type = this.typeOf(expression);
    this.bindings.types[expression.id] = type;
    return type;
  }

  record(name: Identifier | MemberAccess, meaning: Meaning | undefined): Type {
    let type = meaning?.type ?? UNKNOWN;
    if (meaning?.access === 'attached' && type.kind === 'function')
      type = { ...type, parameters: type.parameters.slice(1) };
    this.bindings.references[name.id] = meaning?.reference;
    this.bindings.types[name.id] = type;
    return type;
  }

  private typeOf(expression: Expression): Type {
    switch (expression.kind) {
      case 'Identifier':
        return this.identifier(expression);
      case 'Literal':
        return literalType(expression, this.releases.highest);
      case 'MemberAccess':
        this.bind(expression.base);
        return this.record(expression, meaningsOfMember(this, expression)[0]);
      case 'Call':
        return bindCall(this, expression, false);
      case 'Binary':
        return this.chain(expression);
      case 'IndexAccess':
        return this.index(expression);
      case 'Assignment': {
        const target = this.bind(expression.target);
        this.bind(expression.value);
        return target.kind === 'tuple' ? EMPTY_TUPLE : target;
      }
      case 'TypeExpression':
        return { kind: 'type', of: elementaryType(expression.typeName, 'storage') };
      case 'Unary':
        return this.unary(expression);
      case 'Tuple': {
        const [only] = expression.components;
        if (only && expression.components.length === 1) return this.bind(only);
        return { kind: 'tuple', components: expression.components.map((each) => each && this.bind(each)) };
      }
      case 'Conditional': {
        this.bind(expression.condition);
        const whenTrue = mobileType(this.bind(expression.whenTrue));
        return this.conversions.common(whenTrue, mobileType(this.bind(expression.whenFalse)));
      }
      case 'Slice':
        if (expression.from) this.bind(expression.from);
        if (expression.to) this.bind(expression.to);
        return this.bind(expression.base);
      case 'CallOptions':
        for (const value of expression.values) this.bind(value);
        return this.bind(expression.callee);
      case 'New':
        return this.creator(expression);
      case 'ArrayLiteral':
        return this.arrayLiteral(expression);
    }
  }

  private identifier(identifier: Identifier): Type {
    const local = this.locals?.get(identifier.name);
    if (local) {
      this.bindings.references[identifier.id] = local;
      return this.program.declared.ofVariable(local);
    }
    const meanings = meaningsOfName(this, identifier);
    // Before 0.5 a variable may share its name with an inherited function.
    const variable = meanings.length > 1 && meanings.find(({ reference }) => reference.kind === 'VariableDeclaration');
    return this.record(identifier, variable || meanings[0]);
  }

  private index({ base, index }: IndexAccess): Type {
    const type = this.bind(base);
    if (index) this.bind(index);
    switch (type.kind) {
      case 'mapping':
        return type.value;
      case 'array':
        return type.element;
      case 'bytes':
      case 'fixedBytes':
        return BYTES1;
      case 'type': {
        const length = index && this.program.constants.ofBound(index, this.bindings);
        if (index && length === undefined) return { kind: 'type', of: UNKNOWN };
        return {
          kind: 'type',
          of: { kind: 'array', element: withLocation(type.of, 'memory'), length, location: 'memory' },
        };
      }
      default:
        return UNKNOWN;
    }
  }

  private unary(unary: Unary): Type {
    const operand = this.bind(unary.operand);
    if (unary.operator === 'delete') return EMPTY_TUPLE;
    if (unary.operator === '!') return BOOL;
    if (operand.kind === 'rational') return foldUnary(unary.operator, operand) ?? UNKNOWN;
    if (operand.kind === 'valueType') this.bindOperator(unary, operand, 1);
    return operand;
  }

  private chain(last: Binary): Type {
    if (last.left.kind !== 'Binary') return this.binary(last, this.bind(last.left));
    const chain = [last];
    let first: Expression = last.left;
    for (; first.kind === 'Binary'; first = first.left) chain.push(first);
    let type = this.bind(first);
    for (let binary = chain.pop(); binary; binary = chain.pop()) {
      type = this.binary(binary, type);
      this.bindings.types[binary.id] = type;
    }
    return type;
  }

  private binary(binary: Binary, left: Type): Type {
    const right = this.bind(binary.right);
    if (left.kind === 'valueType') this.bindOperator(binary, left, 2);
    const { operator } = binary;
    switch (operator) {
      case '==':
      case '!=':
      case '<':
      case '<=':
      case '>':
      case '>=':
      case '&&':
      case '||':
        return BOOL;
    }
    if (left.kind === 'rational' && right.kind === 'rational') return foldBinary(operator, left, right) ?? UNKNOWN;
    if (operator === '**' || operator === '<<' || operator === '>>' || operator === '>>>') {
      const { highest } = this.releases;
      // The right operand stopped shaping the result in 0.6 for a typed base, and in 0.7 for a literal one.
      if (left.kind === 'rational') {
        if (highest >= release(7)) return left.numerator < 0n ? INT256 : UINT256;
      } else if (operator !== '**' || highest >= release(6)) return left;
    }
    return this.conversions.common(left, right);
  }

  private bindOperator(expression: Unary | Binary, operand: Type, operandCount: number): void {
    this.bindings.references[expression.id] = this.program.attachments
      .find(this.place, operand, expression.operator)
      .find(({ parameters }) => parameters.length === operandCount);
  }

  private creator({ typeName }: New): Type {
    const { declared } = this.program;
    const made = declared.ofTypeName(typeName, this.place, 'memory');
    if (made.kind === 'unknown') return made;
    if (made.kind !== 'contract') return callableType([UINT256], [made]);
    const definition = constructorOf(made.definition);
    return callableType(
      declared.ofVariables(definition?.parameters ?? []),
      [made],
      definition?.mutability ?? 'nonpayable',
    );
  }

  private arrayLiteral({ elements }: ArrayLiteral): Type {
    let common: Type | undefined;
    for (const element of elements) {
      const type = this.bind(element);
      common = common ? this.conversions.common(common, type) : withLocation(mobileType(type), 'memory');
    }
    return { kind: 'array', element: common ?? UNKNOWN, length: BigInt(elements.length), location: 'memory' };
  }
}
