export type * from './declarations.ts';
export type * from './expressions.ts';
export type * from './statements.ts';
export type * from './yul.ts';
