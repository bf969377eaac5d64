import type { Span } from '../core/source-file.ts';

export interface YulBlock extends Span {
  kind: 'YulBlock';
  statements: YulStatement[];
}

export interface YulVariable extends Span {
  kind: 'YulVariable';
  name: string;
}

export interface YulLet extends Span {
  kind: 'YulLet';
  variables: YulVariable[];
  value: YulExpression | undefined;
}

export interface YulAssignment extends Span {
  kind: 'YulAssignment';
  targets: YulIdentifier[];
  /** Undefined for the old `=: x`, which takes the top of the stack. */
  value: YulExpression | undefined;
}

export interface YulIf extends Span {
  kind: 'YulIf';
  condition: YulExpression;
  body: YulBlock;
}

export interface YulSwitch extends Span {
  kind: 'YulSwitch';
  subject: YulExpression;
  /** `value` is undefined for `default`. */
  cases: { value: YulLiteral | undefined; body: YulBlock }[];
}

export interface YulFor extends Span {
  kind: 'YulFor';
  initial: YulBlock;
  condition: YulExpression;
  step: YulBlock;
  body: YulBlock;
}

export interface YulFunction extends Span {
  kind: 'YulFunction';
  name: string;
  parameters: YulVariable[];
  returns: YulVariable[];
  body: YulBlock;
}

export interface YulKeyword extends Span {
  kind: 'YulBreak' | 'YulContinue' | 'YulLeave';
}

/** A jump label of Solidity 0.4. */
export interface YulLabel extends Span {
  kind: 'YulLabel';
  name: string;
}

export interface YulIdentifier extends Span {
  kind: 'YulIdentifier';
  id: number;
  /** With any dots, as in `x.slot`. */
  name: string;
}

export interface YulLiteral extends Span {
  kind: 'YulLiteral';
  form: 'number' | 'boolean' | 'string' | 'hexString';
  text: string;
}

export interface YulCall extends Span {
  kind: 'YulCall';
  callee: YulIdentifier;
  arguments: YulExpression[];
}

export type YulExpression = YulIdentifier | YulLiteral | YulCall;

export type YulStatement =
  YulBlock | YulLet | YulAssignment | YulIf | YulSwitch | YulFor | YulFunction | YulKeyword | YulLabel | YulExpression;
