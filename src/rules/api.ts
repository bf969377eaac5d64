// What users write their own rules with. The built-in rules use the same functions.
export type { Reach } from '../analysis/access.ts';
export type { ContractAnalysis } from '../analysis/contract.ts';
export type { Event, Location } from '../analysis/events.ts';
export { guardOf } from '../analysis/guards.ts';
export { printTrace } from '../analysis/print.ts';
export type { Program } from '../analysis/program.ts';
export { Source, type Term } from '../analysis/term.ts';
export type { Trace } from '../analysis/trace.ts';
export type { Instruction, IrFunction } from '../ir/instructions.ts';
export type { SourceUnit } from '../syntax/tree.ts';
export { type Node, walk } from '../syntax/walk.ts';
export { defineRule, type RuleDefinition } from './custom.ts';
export { locate, locateUse, nameLocation, pathTo, quote, stepAt } from './evidence.ts';
export type { Observation, Report, Rule, Step } from './rule.ts';
