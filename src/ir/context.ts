import type { Span } from '../core/source-file.ts';
import type { Bindings, Semantics } from '../semantics/model.ts';
import type { Type } from '../semantics/types.ts';
import type { Expression, Statement, VariableDeclaration, YulFunction, YulStatement } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';
import { type Builder, type Local, NO_OPERANDS } from './builder.ts';
import type { Instruction, IrFunction, Overflow } from './instructions.ts';

/** What lowering one function needs at hand. */
export interface Context {
  builder: Builder;
  semantics: Semantics;
  bindings: Bindings;
  overflow: Overflow;
  /** Before 0.5 a call to a `view` function is an ordinary call. */
  hasStaticCalls: boolean;
  returns: readonly Local[];
  yulFunctions: Map<YulFunction, Builder>;
  parts: IrFunction[];
}

export function operation(
  context: Context,
  name: string,
  operands: Instruction[],
  type: Type,
  span: Span,
): Instruction {
  const instruction = context.builder.emit('operation', operands, type, span, name);
  instruction.overflow = context.overflow;
  return instruction;
}

export function declared(
  context: Context,
  opcode: 'default' | 'variable' | 'named-constant',
  variable: VariableDeclaration,
  span: Span,
): Instruction {
  const instruction = context.builder.emit(opcode, NO_OPERANDS, context.semantics.typeOfVariable(variable), span);
  instruction.declaration = variable;
  return instruction;
}

export function readLocal(context: Context, local: Local): Instruction {
  const value = context.builder.read(local);
  if (value) return value;
  return local.kind === 'YulVariable'
    ? context.builder.constant(0n, local)
    : declared(context, 'default', local, local);
}

export function leaveFunction(context: Context, span: Span): void {
  context.builder.terminate({
    kind: 'return',
    values: context.returns.map((local) => readLocal(context, local)),
    span,
  });
}

export function localOf(context: Context, expression: Expression): VariableDeclaration | undefined {
  if (expression.kind !== 'Identifier') return undefined;
  const reference = context.bindings.referenceOf(expression);
  return reference?.kind === 'VariableDeclaration' && reference.role !== 'state' ? reference : undefined;
}

/** The locals that may change in a loop, and so need a phi in its header. */
export function assignedLocals(
  context: Context,
  parts: (Statement | Expression | YulStatement | undefined)[],
): Set<Local> {
  const locals = new Set<Local>();
  const add = (target: Expression | undefined): void => {
    if (target?.kind === 'Tuple') target.components.forEach(add);
    const local = target && localOf(context, target);
    if (local) locals.add(local);
  };
  for (const part of parts) {
    if (!part) continue;
    walk(part, (node) => {
      if (node.kind === 'Assignment') add(node.target);
      else if (
        node.kind === 'Unary' &&
        (node.operator === '++' || node.operator === '--' || node.operator === 'delete')
      )
        add(node.operand);
      else if (node.kind === 'VariableDeclaration') locals.add(node);
      else if (node.kind === 'YulAssignment') {
        for (const name of node.targets) {
          const target = context.bindings.yulReferenceOf(name)?.target;
          if (target && target.kind !== 'YulFunction') locals.add(target);
        }
      }
    });
  }
  return locals;
}
