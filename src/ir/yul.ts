import type { Span } from '../core/source-file.ts';
import type { YulReference } from '../semantics/model.ts';
import { isStorageReference } from '../semantics/semantics.ts';
import type {
  VariableDeclaration,
  YulBlock,
  YulCall,
  YulExpression,
  YulFunction,
  YulIdentifier,
  YulLiteral,
  YulStatement,
  YulSwitch,
} from '../syntax/tree.ts';
import { Builder, NO_OPERANDS } from './builder.ts';
import { assignedLocals, type Context, declared, leaveFunction, operation, readLocal } from './context.ts';
import { unpack } from './expressions.ts';
import { BOOL_TYPE, type Instruction, WORD_TYPE } from './instructions.ts';
import { lowerOpcode } from './yul-opcodes.ts';

export function lowerAssembly(context: Context, body: YulBlock): void {
  lowerYul({ ...context, overflow: 'assembly' }, body);
}

function lowerYul(context: Context, statement: YulStatement): void {
  const { builder } = context;
  switch (statement.kind) {
    case 'YulBlock':
      for (const inner of statement.statements) lowerYul(context, inner);
      break;
    case 'YulLet': {
      const values = statement.value && lowerResults(context, statement.value, statement.variables.length);
      for (const [at, variable] of statement.variables.entries())
        builder.write(variable, values?.[at] ?? builder.constant(0n, variable));
      break;
    }
    case 'YulAssignment': {
      const values = statement.value && lowerResults(context, statement.value, statement.targets.length);
      for (const [at, target] of statement.targets.entries()) {
        assign(
          context,
          context.bindings.yulReferenceOf(target),
          values?.[at] ?? builder.emit('unknown', NO_OPERANDS, WORD_TYPE, target),
          statement,
        );
      }
      break;
    }
    case 'YulIf': {
      const condition = lowerWord(context, statement.condition);
      const join = builder.join();
      builder.continueIf(condition, true, 'if', statement.condition, join);
      lowerYul(context, statement.body);
      builder.enter(join);
      break;
    }
    case 'YulSwitch':
      lowerSwitch(context, statement);
      break;
    case 'YulFor':
      lowerYul(context, statement.initial);
      builder.repeat({
        form: 'for',
        inAssembly: true,
        span: { start: statement.start, end: statement.step.end },
        assigned: assignedLocals(context, [statement.step, statement.body]),
        condition: () => lowerWord(context, statement.condition),
        body: () => lowerYul(context, statement.body),
        step: () => lowerYul(context, statement.step),
      });
      break;
    case 'YulFunction':
      lowerYulFunction(context, statement);
      break;
    case 'YulBreak':
    case 'YulContinue':
      builder.leaveIteration(statement.kind === 'YulBreak' ? 'exit' : 'next');
      break;
    case 'YulLeave':
      leaveFunction(context, statement);
      break;
    case 'YulLabel':
      break;
    default:
      lowerWord(context, statement);
  }
}

function lowerSwitch(context: Context, statement: YulSwitch): void {
  const { builder } = context;
  const subject = lowerWord(context, statement.subject);
  const join = builder.join();
  for (const { value, body } of statement.cases) {
    if (!value) lowerYul(context, body);
    else {
      const matches = operation(context, '==', [subject, lowerLiteral(context, value)], BOOL_TYPE, value);
      builder.when(matches, true, 'if', value, join, () => lowerYul(context, body));
    }
  }
  builder.enter(join);
}

/** A Yul function may be called before its definition, so whichever comes first makes its builder. */
function builderOf(context: Context, definition: YulFunction): Builder {
  let builder = context.yulFunctions.get(definition);
  if (!builder) {
    builder = new Builder(context.builder.result.owner, definition.name, context.semantics);
    context.yulFunctions.set(definition, builder);
    context.parts.push(builder.result);
  }
  return builder;
}

function lowerYulFunction(outer: Context, definition: YulFunction): void {
  const builder = builderOf(outer, definition);
  const context = { ...outer, builder, returns: definition.returns };
  for (const [at, parameter] of definition.parameters.entries()) builder.parameter(parameter, at, WORD_TYPE);
  for (const result of definition.returns) builder.write(result, builder.constant(0n, result));
  lowerYul(context, definition.body);
  leaveFunction(context, definition);
}

function lowerResults(context: Context, expression: YulExpression, count: number): Instruction[] {
  const value = lowerWord(context, expression);
  return count === 1 ? [value] : unpack(context, value, count, expression);
}

function lowerWord(context: Context, expression: YulExpression): Instruction {
  if (expression.kind === 'YulLiteral') return lowerLiteral(context, expression);
  return expression.kind === 'YulCall' ? lowerYulCall(context, expression) : lowerIdentifier(context, expression);
}

function lowerLiteral({ builder }: Context, literal: YulLiteral): Instruction {
  if (literal.form === 'boolean') return builder.constant(literal.text === 'true' ? 1n : 0n, literal);
  if (literal.form === 'number' && /^(0x[\da-f]+|\d+)$/i.test(literal.text))
    return builder.constant(BigInt(literal.text), literal);
  return builder.emit('text', NO_OPERANDS, WORD_TYPE, literal, literal.text);
}

function lowerYulCall(context: Context, call: YulCall): Instruction {
  // Yul evaluates arguments from right to left.
  const operands = call.arguments
    .toReversed()
    .map((argument) => lowerWord(context, argument))
    .reverse();
  const target = context.bindings.yulReferenceOf(call.callee)?.target;
  if (target?.kind !== 'YulFunction') return lowerOpcode(context, call.callee.name, operands, call);
  const instruction = context.builder.emit('invoke', operands, WORD_TYPE, call, target.name);
  instruction.callee = { lookup: 'yul', body: builderOf(context, target).result };
  return instruction;
}

/** Fixed bytes sit at the left of a word in Yul, and are plain numbers everywhere else in the IR. */
function realign(
  context: Context,
  variable: VariableDeclaration,
  value: Instruction,
  direction: 'align' | 'unalign',
): Instruction {
  const type = context.semantics.typeOfVariable(variable);
  return type.kind === 'fixedBytes' && type.size < 32
    ? operation(context, direction, [value], type, value.span)
    : value;
}

function lowerIdentifier(context: Context, name: YulIdentifier): Instruction {
  const { builder } = context;
  const reference = context.bindings.yulReferenceOf(name);
  if (!reference || reference.target.kind === 'YulFunction') return lowerOpcode(context, name.name, NO_OPERANDS, name);
  const { target, suffix } = reference;
  if (target.kind === 'YulVariable') return readLocal(context, target);
  if (target.mutability === 'constant')
    return realign(context, target, declared(context, 'named-constant', target, name), 'align');
  const value = target.role === 'state' ? declared(context, 'variable', target, name) : readLocal(context, target);
  if (suffix === 'length')
    return builder.emit('load', [builder.emit('length', [value], WORD_TYPE, name)], WORD_TYPE, name);
  if (suffix) return operation(context, `.${suffix}`, [value], WORD_TYPE, name);
  const type = context.semantics.typeOfVariable(target);
  return 'location' in type
    ? operation(context, 'pointer', [value], WORD_TYPE, name)
    : realign(context, target, value, 'align');
}

function assign(context: Context, reference: YulReference | undefined, value: Instruction, span: Span): void {
  const { builder } = context;
  const target = reference?.target;
  if (!target || target.kind === 'YulFunction') return;
  if (target.kind === 'YulVariable') {
    builder.write(target, value);
    return;
  }
  const type = context.semantics.typeOfVariable(target);
  if (isStorageReference(type) || reference.suffix === 'slot')
    builder.write(target, builder.emit('slot', [value], type, span));
  else if (reference.suffix)
    builder.write(target, operation(context, 'slice', [readLocal(context, target), value], type, span));
  else builder.write(target, realign(context, target, value, 'unalign'));
}
