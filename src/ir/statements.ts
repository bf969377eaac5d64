import type { Call, If, Loop, Return, Statement, Try, VariableDeclaration, VariableStatement } from '../syntax/tree.ts';
import { NO_OPERANDS } from './builder.ts';
import { lowerCall } from './calls.ts';
import { assignedLocals, type Context, declared, leaveFunction, operation } from './context.ts';
import { convey, lower, lowerAs, lowerBase, lowerValue, lowerValues, unpack } from './expressions.ts';
import { BOOL_TYPE, type Instruction, UNKNOWN_TYPE } from './instructions.ts';
import { lowerAssembly } from './yul.ts';

export function lowerStatement(context: Context, statement: Statement): void {
  const { builder } = context;
  switch (statement.kind) {
    case 'Block': {
      const outer = context.overflow;
      if (statement.unchecked) context.overflow = 'unchecked';
      for (const inner of statement.statements) lowerStatement(context, inner);
      context.overflow = outer;
      break;
    }
    case 'ExpressionStatement':
      if (statement.expression.kind === 'Call') lowerCall(context, statement.expression, true);
      else lower(context, statement.expression);
      break;
    case 'VariableStatement':
      lowerVariables(context, statement);
      break;
    case 'If':
      lowerIf(context, statement);
      break;
    case 'Loop':
      lowerLoop(context, statement);
      break;
    case 'Return':
      lowerReturn(context, statement);
      break;
    case 'Break':
    case 'Continue':
      builder.leaveIteration(statement.kind === 'Break' ? 'exit' : 'next');
      break;
    case 'Revert':
    case 'Throw':
      if (statement.kind === 'Revert') lowerValues(context, statement.call.arguments);
      builder.terminate({ kind: 'revert', span: statement });
      break;
    case 'Emit':
      lowerEmit(context, statement.call);
      break;
    case 'Placeholder':
      builder.emit('placeholder', NO_OPERANDS, UNKNOWN_TYPE, statement);
      break;
    case 'Try':
      lowerTry(context, statement);
      break;
    case 'Assembly':
      lowerAssembly(context, statement.body);
      break;
  }
}

function lowerEmit(context: Context, call: Call): void {
  if (context.bindings.callOf(call).target.kind === 'event') lowerCall(context, call);
  else context.builder.emit('emit', lowerValues(context, call.arguments), UNKNOWN_TYPE, call);
}

function receive(context: Context, variables: (VariableDeclaration | undefined)[], value: Instruction): void {
  const parts = variables.length === 1 ? [value] : unpack(context, value, variables.length, value.span);
  variables.forEach((variable, at) => {
    const part = parts[at];
    if (variable && part)
      context.builder.write(variable, convey(context, part, context.semantics.typeOfVariable(variable), value.span));
  });
}

function lowerVariables(context: Context, { variables, value }: VariableStatement): void {
  const [first] = variables;
  if (!value) {
    if (first) context.builder.write(first, declared(context, 'default', first, first));
  } else if (first && variables.length === 1) {
    const type = context.semantics.typeOfVariable(first);
    context.builder.write(
      first,
      first.location === 'storage' ? lowerBase(context, value) : lowerAs(context, value, type),
    );
  } else receive(context, variables, lower(context, value));
}

function lowerReturn(context: Context, statement: Return): void {
  if (statement.value) {
    const variables = context.returns.map((local) => (local.kind === 'VariableDeclaration' ? local : undefined));
    receive(context, variables, lower(context, statement.value));
  }
  leaveFunction(context, statement);
}

function lowerIf(context: Context, first: If): void {
  const { builder } = context;
  const join = builder.join();
  let arm: Statement | undefined = first;
  for (; arm?.kind === 'If'; arm = arm.whenFalse) {
    const { condition, whenTrue } = arm;
    builder.when(lowerValue(context, condition), true, 'if', condition, join, () => lowerStatement(context, whenTrue));
  }
  if (arm) lowerStatement(context, arm);
  builder.enter(join);
}

function lowerLoop(context: Context, { form, header, initial, condition, step, body }: Loop): void {
  if (initial) lowerStatement(context, initial);
  context.builder.repeat({
    form,
    inAssembly: false,
    span: header,
    assigned: assignedLocals(context, [condition, step, body]),
    condition: condition && (() => lowerValue(context, condition)),
    body: () => lowerStatement(context, body),
    step: () => step && lower(context, step),
  });
}

function lowerTry(context: Context, statement: Try): void {
  const { builder } = context;
  const attempt =
    statement.call.kind === 'Call' ? lowerCall(context, statement.call, true) : lower(context, statement.call);
  if (attempt.call) attempt.call.caught = true;
  const join = builder.join();
  for (const [at, clause] of statement.clauses.entries()) {
    const lowerClause = () => {
      if (at === 0 && clause.parameters.length > 0) receive(context, clause.parameters, attempt);
      else
        for (const parameter of clause.parameters)
          builder.write(
            parameter,
            operation(context, 'failure', [attempt], context.semantics.typeOfVariable(parameter), parameter),
          );
      lowerStatement(context, clause.body);
    };
    if (at > 0 && at === statement.clauses.length - 1) lowerClause();
    else {
      const matches = operation(context, at === 0 ? 'success' : 'failure', [attempt], BOOL_TYPE, clause);
      builder.when(matches, true, 'try', statement.call, join, lowerClause);
    }
  }
  builder.enter(join);
}
