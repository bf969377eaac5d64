import type { Span } from '../core/source-file.ts';
import { isStorageReference } from '../semantics/semantics.ts';
import type { Type } from '../semantics/types.ts';
import type {
  Assignment,
  Binary,
  Conditional,
  Expression,
  FunctionDefinition,
  Identifier,
  Literal,
  MemberAccess,
  Unary,
  VariableDeclaration,
} from '../syntax/tree.ts';
import { NO_OPERANDS } from './builder.ts';
import { lowerCall } from './calls.ts';
import { type Context, declared, localOf, operation, readLocal } from './context.ts';
import { BOOL_TYPE, type Instruction, UNKNOWN_TYPE, WORD_TYPE } from './instructions.ts';
import { isMissingVariable, missingAccessor } from './missing-names.ts';

const COMPARISONS = new Set(['<', '<=', '>', '>=', '==', '!=']);

/** The expression's value; data in storage is copied. */
export function lowerValue(context: Context, expression: Expression): Instruction {
  return convey(context, lower(context, expression), UNKNOWN_TYPE, expression);
}

/** The expression as something of type `wanted` receives it. */
export function lowerAs(context: Context, expression: Expression, wanted: Type): Instruction {
  if (isStorageReference(wanted)) return lowerBase(context, expression);
  return lowerValue(context, expression);
}

/** A storage reference is copied unless it goes to another. */
export function convey(context: Context, value: Instruction, wanted: Type, span: Span): Instruction {
  const { type } = value;
  if (!isStorageReference(type) || isStorageReference(wanted)) return value;
  return context.builder.emit(
    'load',
    [value],
    'location' in type ? { ...type, location: 'memory' } : UNKNOWN_TYPE,
    span,
  );
}

/** The expression's value; data in storage is referred to. */
export function lower(context: Context, expression: Expression): Instruction {
  const { builder } = context;
  const type = context.bindings.typeOf(expression);
  if (type.kind === 'rational' && type.denominator === 1n) return builder.constant(type.numerator, expression, type);
  switch (expression.kind) {
    case 'Identifier':
    case 'MemberAccess':
      return lowerName(context, expression, type);
    case 'IndexAccess':
      if (type.kind === 'type') break;
      return read(context, lowerPlace(context, expression), expression);
    case 'Literal':
      return lowerLiteral(context, expression, type);
    case 'Call':
      return lowerCall(context, expression);
    case 'Binary':
      return lowerBinary(context, expression);
    case 'Unary':
      return lowerUnary(context, expression, type);
    case 'Assignment':
      return lowerAssignment(context, expression);
    case 'Conditional':
      return lowerConditional(context, expression, type);
    case 'Tuple': {
      const [only] = expression.components;
      if (only && expression.components.length === 1) return lower(context, only);
      const components = expression.components.map((part) =>
        part ? lower(context, part) : builder.constant(0n, expression),
      );
      const tuple: Type = { kind: 'tuple', components: components.map((component) => component.type) };
      return builder.emit('tuple', components, tuple, expression);
    }
    case 'ArrayLiteral':
      return builder.emit('allocate', lowerValues(context, expression.elements), type, expression);
    case 'Slice':
      return operation(
        context,
        'slice',
        lowerValues(context, [expression.base, expression.from, expression.to]),
        type,
        expression,
      );
    case 'CallOptions':
      return operation(
        context,
        'options',
        lowerValues(context, [expression.callee, ...expression.values]),
        type,
        expression,
      );
  }
  return builder.emit('text', NO_OPERANDS, type, expression, builder.result.unit.file.slice(expression));
}

export function lowerValues(context: Context, expressions: (Expression | undefined)[]): Instruction[] {
  const values: Instruction[] = [];
  for (const expression of expressions) if (expression) values.push(lowerValue(context, expression));
  return values;
}

function lowerLiteral(context: Context, literal: Literal, type: Type): Instruction {
  if (literal.form === 'boolean')
    return context.builder.constant(literal.text === 'true' ? 1n : 0n, literal, BOOL_TYPE);
  // The one number that is not a rational is an address.
  if (literal.form === 'number' && /^0x[\da-f]+$/i.test(literal.text))
    return context.builder.constant(BigInt(literal.text), literal, type);
  return context.builder.emit('text', NO_OPERANDS, type, literal, literal.text);
}

function read(context: Context, place: Instruction, span: Span): Instruction {
  return isStorageReference(place.type) ? place : context.builder.emit('load', [place], place.type, span);
}

function lowerName(context: Context, name: Identifier | MemberAccess, type: Type): Instruction {
  const { builder, bindings } = context;
  const reference = bindings.referenceOf(name);
  const base = name.kind === 'MemberAccess' ? name.base : undefined;
  const receiver = base && bindings.typeOf(base);
  if (
    receiver?.kind === 'contract' &&
    !receiver.isSuper &&
    reference &&
    reference.kind !== 'Builtin' &&
    reference.kind !== 'SourceUnit'
  ) {
    const value = builder.emit('function', lowerValues(context, [base]), type, name, name.name);
    value.declaration = reference;
    return value;
  }
  switch (reference?.kind) {
    case 'VariableDeclaration':
      if (reference.mutability === 'constant') return declared(context, 'named-constant', reference, name);
      if (reference.role === 'state' || reference.role === 'field')
        return read(context, lowerPlace(context, name), name);
      return readLocal(context, reference);
    case 'EnumValue':
      return builder.constant(BigInt(reference.index), name, type);
    case 'FunctionDefinition':
    case 'ErrorDefinition':
    case 'EventDefinition': {
      const value = builder.emit('function', NO_OPERANDS, type, name, name.name);
      value.declaration = reference;
      return value;
    }
    case 'Builtin':
      return lowerBuiltin(context, name, reference.name, type);
    case undefined:
      return base || isMissingVariable(context, name)
        ? read(context, lowerPlace(context, name), name)
        : builder.emit('unknown', NO_OPERANDS, type, name, name.name);
    default:
      return builder.emit('text', NO_OPERANDS, type, name, name.name);
  }
}

function lowerBuiltin(context: Context, name: Identifier | MemberAccess, builtin: string, type: Type): Instruction {
  const { builder, bindings } = context;
  if (name.kind === 'Identifier' || bindings.typeOf(name.base).kind === 'magic') {
    return builder.emit('environment', NO_OPERANDS, type, name, builtin);
  }
  const base = bindings.typeOf(name.base);
  if (base.kind === 'metaType') {
    const limit = limitOf(base.of, name.name);
    if (limit !== undefined) return builder.constant(limit, name, type);
    return builder.emit('text', NO_OPERANDS, type, name, builder.result.unit.file.slice(name));
  }
  if (name.name !== 'length') return operation(context, name.name, [lowerValue(context, name.base)], type, name);
  if (base.kind === 'fixedBytes') return builder.constant(BigInt(base.size), name);
  if (base.kind === 'array' && base.length !== undefined) return builder.constant(base.length, name);
  return read(context, lowerPlace(context, name), name);
}

function limitOf(type: Type, member: string): bigint | undefined {
  if (member !== 'min' && member !== 'max') return undefined;
  if (type.kind === 'enum') return member === 'min' ? 0n : BigInt(type.definition.values.length - 1);
  if (type.kind !== 'integer') return undefined;
  const size = 1n << BigInt(type.signed ? type.bits - 1 : type.bits);
  if (member === 'max') return size - 1n;
  return type.signed ? -size : 0n;
}

function stateVariableOf(context: Context, expression: Expression): VariableDeclaration | undefined {
  if (expression.kind !== 'Identifier' && expression.kind !== 'MemberAccess') return undefined;
  const reference = context.bindings.referenceOf(expression);
  if (reference?.kind !== 'VariableDeclaration' || reference.role !== 'state') return undefined;
  return reference.mutability === 'constant' ? undefined : reference;
}

/** What a member or index is taken of. A value of unknown type may be a struct in storage, so it is not loaded. */
export function lowerBase(context: Context, base: Expression): Instruction {
  const accessor = missingAccessor(context, base);
  if (accessor) return context.builder.emit('missing-variable', NO_OPERANDS, UNKNOWN_TYPE, base, accessor);
  const isUnknownPlace =
    context.bindings.typeOf(base).kind === 'unknown' &&
    (base.kind === 'IndexAccess' ||
      base.kind === 'MemberAccess' ||
      stateVariableOf(context, base) ||
      isMissingVariable(context, base));
  return isUnknownPlace ? lowerPlace(context, base) : lower(context, base);
}

function lowerPlace(context: Context, expression: Expression): Instruction {
  const { builder } = context;
  const variable = stateVariableOf(context, expression);
  if (variable) return declared(context, 'variable', variable, expression);
  const type = context.bindings.typeOf(expression);
  if (isMissingVariable(context, expression))
    return builder.emit('missing-variable', NO_OPERANDS, type, expression, expression.name);
  if (expression.kind === 'IndexAccess') {
    const base = lowerBase(context, expression.base);
    const key = expression.index ? lowerValue(context, expression.index) : builder.constant(0n, expression);
    return builder.emit('index', [base, key], type, expression);
  }
  if (expression.kind === 'MemberAccess') {
    const base = lowerBase(context, expression.base);
    if (expression.name === 'length' && base.type.kind !== 'struct')
      return builder.emit('length', [base], WORD_TYPE, expression);
    return builder.emit('field', [base], type, expression, expression.name);
  }
  const pushed = lower(context, expression);
  // `list.push() = value` assigns to what the call would have read.
  return (pushed.opcode === 'load' && pushed.operands[0]) || pushed;
}

export function invoke(
  context: Context,
  definition: FunctionDefinition,
  lookup: 'static' | 'virtual' | 'super',
  operands: Instruction[],
  type: Type,
  span: Span,
): Instruction {
  const instruction = context.builder.emit('invoke', operands, type, span, definition.name);
  instruction.callee = { lookup, definition };
  return instruction;
}

function lowerBinary(context: Context, outermost: Binary): Instruction {
  const { builder, bindings } = context;
  const chain: Binary[] = [];
  let first: Expression = outermost;
  do {
    chain.push(first);
    first = first.left;
  } while (first.kind === 'Binary' && bindings.typeOf(first).kind !== 'rational');
  let left = lowerValue(context, first);
  for (let binary = chain.pop(); binary; binary = chain.pop()) {
    const { operator } = binary;
    if (operator === '&&' || operator === '||') {
      const join = builder.join();
      builder.continueIf(left, operator === '&&', 'logic', binary, join);
      const right = lowerValue(context, binary.right);
      builder.enter(join);
      // Not a phi, so that analyses see the condition whole. The right operand has a value only if it ran.
      left = operation(context, operator, [left, right], BOOL_TYPE, binary);
      continue;
    }
    const operands = [left, lowerValue(context, binary.right)];
    const defined = bindings.operatorOf(binary);
    const type = bindings.typeOf(binary);
    left = defined
      ? invoke(context, defined, 'static', operands, type, binary)
      : operation(context, operator, operands, type, binary);
    if (COMPARISONS.has(operator)) {
      const leftType = bindings.typeOf(binary.left);
      left.operandType = leftType.kind === 'rational' ? bindings.typeOf(binary.right) : leftType;
    }
  }
  return left;
}

function lowerUnary(context: Context, unary: Unary, type: Type): Instruction {
  const { builder } = context;
  const { operator } = unary;
  const operand = withoutParentheses(unary.operand);
  if (operator === '++' || operator === '--') {
    const [before, after] = update(context, operand, unary, (old) =>
      operation(context, operator.charAt(0), [old, builder.constant(1n, unary)], type, unary),
    );
    return unary.prefix ? after : before;
  }
  if (operator === 'delete') {
    const local = localOf(context, operand);
    const zero = builder.emit('default', NO_OPERANDS, context.bindings.typeOf(operand), unary);
    if (local) builder.write(local, zero);
    else builder.emit('store', [lowerPlace(context, operand), builder.constant(0n, unary)], zero.type, unary, 'delete');
    return zero;
  }
  const value = lowerValue(context, operand);
  const defined = context.bindings.operatorOf(unary);
  if (defined) return invoke(context, defined, 'static', [value], type, unary);
  return operator === '+' ? value : operation(context, operator === '-' ? 'negate' : operator, [value], type, unary);
}

function withoutParentheses(expression: Expression): Expression {
  let inner = expression;
  while (inner.kind === 'Tuple' && inner.components.length === 1 && inner.components[0]) inner = inner.components[0];
  return inner;
}

/** Evaluates the target once, and gives its value before and after. */
function update(
  context: Context,
  target: Expression,
  span: Span,
  change: (old: Instruction) => Instruction,
): [Instruction, Instruction] {
  const { builder } = context;
  const local = localOf(context, target);
  if (local) {
    const before = readLocal(context, local);
    const after = change(before);
    builder.write(local, after);
    return [before, after];
  }
  const place = lowerPlace(context, target);
  const before = builder.emit('load', [place], place.type, target);
  const after = change(before);
  builder.emit('store', [place, after], place.type, span, 'assign');
  return [before, after];
}

function lowerAssignment(context: Context, assignment: Assignment): Instruction {
  const { operator } = assignment;
  const target = withoutParentheses(assignment.target);
  if (!operator) {
    const value = localOf(context, target)
      ? lowerAs(context, assignment.value, context.bindings.typeOf(target))
      : lower(context, assignment.value);
    return assign(context, target, value, assignment);
  }
  const value = lowerValue(context, assignment.value);
  const type = context.bindings.typeOf(target);
  return update(context, target, assignment, (old) => operation(context, operator, [old, value], type, assignment))[1];
}

/** The `count` parts of a tuple, or of what a call returned. */
export function unpack(context: Context, value: Instruction, count: number, span: Span): Instruction[] {
  if (value.opcode === 'tuple' && value.operands.length === count) return value.operands;
  const types = value.type.kind === 'tuple' ? value.type.components : [];
  return Array.from({ length: count }, (_, at) => context.builder.extract(value, at, types[at] ?? UNKNOWN_TYPE, span));
}

function assign(context: Context, written: Expression, value: Instruction, span: Span): Instruction {
  const { builder } = context;
  const target = withoutParentheses(written);
  if (target.kind === 'Tuple') {
    unpack(context, value, target.components.length, span).forEach((part, at) => {
      const component = target.components[at];
      if (component) assign(context, component, part, span);
    });
    return value;
  }
  const local = localOf(context, target);
  const conveyed = convey(context, value, local ? context.semantics.typeOfVariable(local) : UNKNOWN_TYPE, span);
  if (local) builder.write(local, conveyed);
  else {
    const place = lowerPlace(context, target);
    builder.emit('store', [place, conveyed], place.type, span, 'assign');
  }
  return conveyed;
}

function lowerConditional(context: Context, conditional: Conditional, type: Type): Instruction {
  const { builder } = context;
  const values: Instruction[] = [];
  const lowerArm = (arm: Expression) => {
    const value = lowerAs(context, arm, type);
    if (builder.reachable) values.push(value);
  };
  const condition = lowerValue(context, conditional.condition);
  const join = builder.join();
  builder.when(condition, true, 'if', conditional.condition, join, () => lowerArm(conditional.whenTrue));
  lowerArm(conditional.whenFalse);
  builder.enter(join);
  return builder.merge(values, type, conditional);
}
