import type { Span } from '../core/source-file.ts';
import type { VariableDeclaration } from './declarations.ts';
import type { Call, Expression } from './expressions.ts';
import type { YulBlock } from './yul.ts';

export interface Block extends Span {
  kind: 'Block';
  unchecked: boolean;
  statements: Statement[];
}

export interface VariableStatement extends Span {
  kind: 'VariableStatement';
  variables: (VariableDeclaration | undefined)[];
  value: Expression | undefined;
}

export interface ExpressionStatement extends Span {
  kind: 'ExpressionStatement';
  expression: Expression;
}

/** An `else if` chain nests through `whenFalse` without limit, so walk it in a loop. */
export interface If extends Span {
  kind: 'If';
  condition: Expression;
  whenTrue: Statement;
  whenFalse: Statement | undefined;
}

export interface Loop extends Span {
  kind: 'Loop';
  form: 'for' | 'while' | 'do';
  /** From the keyword to the closing parenthesis; for `do`, the trailing `while (...)`. */
  header: Span;
  initial: Statement | undefined;
  condition: Expression | undefined;
  step: Expression | undefined;
  body: Statement;
}

export interface Return extends Span {
  kind: 'Return';
  value: Expression | undefined;
}

/** `Placeholder` is the `_` of a modifier. */
export interface KeywordStatement extends Span {
  kind: 'Break' | 'Continue' | 'Throw' | 'Placeholder';
}

/** `emit E(...)` and `revert E(...)`. A plain `revert(...)` is an ordinary call. */
export interface SignalStatement extends Span {
  kind: 'Emit' | 'Revert';
  call: Call;
}

export interface Try extends Span {
  kind: 'Try';
  call: Expression;
  /** The first is the success clause, whose parameters are the `returns` list. */
  clauses: TryClause[];
}

export interface TryClause extends Span {
  /** `Error`, `Panic` or empty. */
  name: string;
  parameters: VariableDeclaration[];
  body: Block;
}

export interface Assembly extends Span {
  kind: 'Assembly';
  flags: string[];
  body: YulBlock;
}

export type Statement =
  | Block
  | VariableStatement
  | ExpressionStatement
  | If
  | Loop
  | Return
  | KeywordStatement
  | SignalStatement
  | Try
  | Assembly;
