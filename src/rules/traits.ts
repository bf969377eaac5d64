import type { ContractAnalysis } from '../analysis/contract.ts';
import type { CallEvent, OperationEvent } from '../analysis/events.ts';
import { delegates } from '../analysis/implementations.ts';
import { Source } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import { transfersIn } from '../analysis/transfers.ts';
import type { Instruction, IrFunction } from '../ir/instructions.ts';
import { locationOf } from '../semantics/semantics.ts';

/**
 * What a trace does, as bits. One pass finds them for all rules, and a rule runs only where all that it `needs` is there.
 * A bit too many costs time and a bit too few hides a finding, so missing code has each one that it may stand for.
 */
export enum Does {
  /** It is an entry point. */
  Enter = 1 << 0,
  Write = 1 << 1,
  /** A write, a call that is no query, or `selfdestruct`. */
  Change = 1 << 2,
  Call = 1 << 3,
  /** A call whose failure does not revert by itself. */
  TryCall = 1 << 4,
  Delegate = 1 << 5,
  Transfer = 1 << 6,
  Loop = 1 << 7,
  Divide = 1 << 8,
  Cast = 1 << 9,
  /** Arithmetic without an overflow check. */
  Wrap = 1 << 10,
  /** An operation on constants, or in a type of less than 256 bits. */
  Narrow = 1 << 11,
  Hash = 1 << 12,
  RecoverSigner = 1 << 13,
  /** A remainder, or an operation on block data. */
  Draw = 1 << 14,
  ReadBalance = 1 << 15,
  /** `msg.value` is stored, sent or tested. */
  UseValue = 1 << 16,
  TestOrigin = 1 << 17,
  TestTime = 1 << 18,
  /** A condition holds another contract's answer or a balance. */
  TestAnswer = 1 << 19,
}

/** The same for the instructions of a function. */
export enum Has {
  Comparison = 1 << 0,
  BoolLiteral = 1 << 1,
  /** The value of a local that nothing has assigned. */
  UnsetLocal = 1 << 2,
  /** A `delete` or a `pop`. */
  Removal = 1 << 3,
  LoadIntoMemory = 1 << 4,
  /** Text that is hashed or encoded as the signature of a function. */
  Signature = 1 << 5,
  AssemblyShift = 1 << 6,
}

export const HASHES = new Set(['keccak256', 'sha256', 'ripemd160']);
export const BLOCK_DATA = Source.Time | Source.BlockNumber | Source.Entropy;

const OF_MISSING_CODE = Does.Change | Does.Call | Does.RecoverSigner | Does.Draw;

function traitsOfCall(call: CallEvent): number {
  let traits = call.isQuery ? Does.Call : Does.Call | Does.Change;
  if (call.success) traits |= Does.TryCall;
  if (delegates(call)) traits |= Does.Delegate;
  if (call.name === 'balanceOf') traits |= Does.ReadBalance;
  if (call.value && call.value.sources & Source.Value) traits |= Does.UseValue;
  return traits;
}

function traitsOfOperation({ name, term, type, overflow }: OperationEvent): number {
  let traits = overflow === 'checked' ? 0 : Does.Wrap;
  if (term.kind === 'constant' || (type.kind === 'integer' && type.bits < 256)) traits |= Does.Narrow;
  if (term.sources & BLOCK_DATA || name === 'blockhash') traits |= Does.Draw;
  if (name === '/' || term.name === '/') traits |= Does.Divide;
  if (name === '%' || term.name === '%') traits |= Does.Divide | Does.Draw;
  if (name === 'cast') return traits | Does.Cast;
  if (name === 'balance') return traits | Does.ReadBalance;
  if (name === 'ecrecover') return traits | Does.RecoverSigner;
  return HASHES.has(name) ? traits | Does.Hash : traits;
}

function traitsOfTrace(trace: Trace): number {
  const { exposure, writes, calls, operations, conditions, loops, selfdestructs, unknowns } = trace;
  let traits = exposure === 'entry' ? Does.Enter : 0;
  if (writes.length > 0) traits |= Does.Write | Does.Change;
  if (selfdestructs.length > 0) traits |= Does.Change;
  if (loops.length > 0) traits |= Does.Loop;
  if (unknowns.length > 0) traits |= OF_MISSING_CODE;
  if (transfersIn(trace).length > 0) traits |= Does.Transfer;
  for (const call of calls) traits |= traitsOfCall(call);
  for (const operation of operations) traits |= traitsOfOperation(operation);
  for (const { value } of writes) if (value.sources & Source.Value) traits |= Does.UseValue;
  let tested = 0;
  for (const { term } of conditions) tested |= term.sources | term.influences;
  if (tested & Source.Value) traits |= Does.UseValue;
  if (tested & Source.Origin) traits |= Does.TestOrigin;
  if (tested & Source.Time) traits |= Does.TestTime;
  if (tested & (Source.Result | Source.Balance)) traits |= Does.TestAnswer;
  return traits;
}

export interface Survey {
  traces: readonly Trace[];
  /** The bits of `Does` for each of `traces`, and for all of them together. */
  traits: readonly number[];
  all: number;
}

export function surveyOf({ traces }: ContractAnalysis): Survey {
  const traits = traces.map(traitsOfTrace);
  return { traces, traits, all: traits.reduce((all, own) => all | own, 0) };
}

function traitsOfInstruction(instruction: Instruction): number {
  const { opcode, name } = instruction;
  switch (opcode) {
    case 'constant':
      return instruction.type.kind === 'bool' ? Has.BoolLiteral : 0;
    case 'default': {
      const { declaration } = instruction;
      return declaration?.kind === 'VariableDeclaration' && declaration.role === 'local' ? Has.UnsetLocal : 0;
    }
    case 'store':
      return name === 'delete' || name === 'pop' ? Has.Removal : 0;
    case 'load':
      return locationOf(instruction.type) === 'memory' ? Has.LoadIntoMemory : 0;
    case 'operation':
      if (name === 'keccak256' || name === 'abi.encodeWithSignature') return Has.Signature;
      if (instruction.overflow === 'assembly') return name === '<<' || name === '>>' ? Has.AssemblyShift : 0;
      return instruction.operandType && name !== 'cast' ? Has.Comparison : 0;
    default:
      return 0;
  }
}

export function traitsOfCode({ instructions }: IrFunction): number {
  let traits = 0;
  for (let at = 0; at < instructions.length; at++) traits |= traitsOfInstruction(instructions[at] as Instruction);
  return traits;
}
