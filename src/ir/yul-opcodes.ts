import type { Span } from '../core/source-file.ts';
import { NO_OPERANDS } from './builder.ts';
import { type Context, operation } from './context.ts';
import {
  ADDRESS_TYPE,
  BOOL_TYPE,
  type CallForm,
  type Instruction,
  SIGNED_WORD_TYPE,
  WORD_TYPE,
} from './instructions.ts';

const table = (entries: Record<string, string>) => new Map(Object.entries(entries));

const OPERATORS = table({
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  mod: '%',
  exp: '**',
  and: '&',
  or: '|',
  xor: '^',
  not: '~',
  extcodehash: 'codehash',
});
const SIGNED_OPERATORS = table({ sdiv: '/', smod: '%' });
const COMPARISONS = table({ lt: '<', gt: '>', eq: '==', slt: '<', sgt: '>' });
const SHIFTS = table({ shl: '<<', shr: '>>', sar: '>>' });
const ENVIRONMENT = table({
  caller: 'msg.sender',
  origin: 'tx.origin',
  callvalue: 'msg.value',
  address: 'this',
  gas: 'msg.gas',
  gasprice: 'tx.gasprice',
  timestamp: 'block.timestamp',
  number: 'block.number',
  coinbase: 'block.coinbase',
  difficulty: 'block.difficulty',
  prevrandao: 'block.prevrandao',
  gaslimit: 'block.gaslimit',
  chainid: 'block.chainid',
  basefee: 'block.basefee',
  blobbasefee: 'block.blobbasefee',
});
const ADDRESSES = new Set(['msg.sender', 'tx.origin', 'this', 'block.coinbase']);

/** Gives each EVM opcode the instructions that the same thing has when written in Solidity. */
export function lowerOpcode(context: Context, name: string, operands: Instruction[], span: Span): Instruction {
  const operator = OPERATORS.get(name) ?? SIGNED_OPERATORS.get(name);
  if (operator)
    return operation(context, operator, operands, SIGNED_OPERATORS.has(name) ? SIGNED_WORD_TYPE : WORD_TYPE, span);
  const comparison = COMPARISONS.get(name);
  if (comparison) {
    const instruction = operation(context, comparison, operands, BOOL_TYPE, span);
    instruction.operandType = name.startsWith('s') ? SIGNED_WORD_TYPE : WORD_TYPE;
    return instruction;
  }
  const shift = SHIFTS.get(name);
  if (shift)
    return operation(context, shift, operands.toReversed(), name === 'sar' ? SIGNED_WORD_TYPE : WORD_TYPE, span);
  const known = ENVIRONMENT.get(name);
  if (known) return environment(context, known, span);
  return lowerEffect(context, name, operands, span);
}

function environment({ builder }: Context, name: string, span: Span): Instruction {
  return builder.emit('environment', NO_OPERANDS, ADDRESSES.has(name) ? ADDRESS_TYPE : WORD_TYPE, span, name);
}

function lowerEffect(context: Context, name: string, operands: Instruction[], span: Span): Instruction {
  const { builder } = context;
  // Solidity 0.4 allows opcodes that take their operands from the stack.
  const at = (position: number) => operands[position] ?? builder.emit('unknown', NO_OPERANDS, WORD_TYPE, span);
  const word = (operator: string, ...values: Instruction[]) => operation(context, operator, values, WORD_TYPE, span);
  const range = (position: number) => builder.emit('memory-range', [at(position), at(position + 1)], WORD_TYPE, span);
  const slot = () => builder.emit('slot', [at(0)], WORD_TYPE, span, name.startsWith('t') ? 'transient' : '');
  const copy = (address: Instruction, value: Instruction, size: Instruction) =>
    builder.emit('memory-store', [address, value, size], WORD_TYPE, span);
  const call = (
    form: CallForm,
    values: Instruction[],
    parts: Partial<Record<'target' | 'value' | 'gas' | 'salt', Instruction>>,
  ) => {
    const instruction = builder.emit('call', values, WORD_TYPE, span);
    instruction.overflow = 'assembly';
    instruction.call = {
      form,
      style: 'assembly',
      target: parts.target,
      value: parts.value,
      gas: parts.gas,
      salt: parts.salt,
      caught: false,
    };
    return instruction;
  };
  switch (name) {
    case 'iszero':
      return operation(context, '!', [at(0)], BOOL_TYPE, span);
    case 'mload':
      return builder.emit('memory-load', [at(0)], WORD_TYPE, span);
    case 'mstore':
      return builder.emit('memory-store', [at(0), at(1)], WORD_TYPE, span);
    case 'mstore8':
      return copy(at(0), at(1), builder.constant(1n, span));
    case 'mcopy':
      return copy(at(0), range(1), at(2));
    case 'calldatacopy':
      return copy(at(0), word('slice', environment(context, 'msg.data', span), at(1)), at(2));
    case 'returndatacopy':
      return copy(at(0), word('returndata'), at(2));
    case 'codecopy':
      return copy(at(0), word('code', environment(context, 'this', span)), at(2));
    case 'extcodecopy':
      return copy(at(1), word('code', at(0)), at(3));
    case 'sload':
    case 'tload':
      return builder.emit('load', [slot()], WORD_TYPE, span);
    case 'sstore':
    case 'tstore':
      return builder.emit('store', [slot(), at(1)], WORD_TYPE, span, 'assign');
    case 'keccak256':
    case 'sha3':
      return word('keccak256', range(0));
    case 'selfbalance':
      return word('balance', environment(context, 'this', span));
    case 'calldataload':
      return word('slice', environment(context, 'msg.data', span), at(0));
    case 'calldatasize':
    case 'extcodesize': {
      const bytes = name === 'calldatasize' ? environment(context, 'msg.data', span) : word('code', at(0));
      return builder.emit('load', [builder.emit('length', [bytes], WORD_TYPE, span)], WORD_TYPE, span);
    }
    case 'call':
    case 'callcode':
      return call(name, [range(3), at(5), at(6)], { gas: at(0), target: at(1), value: at(2) });
    case 'delegatecall':
    case 'staticcall':
      return call(name, [range(2), at(4), at(5)], { gas: at(0), target: at(1) });
    case 'create':
    case 'create2':
      return call('create', [range(1)], { value: at(0), salt: operands[3] });
    case 'log0':
    case 'log1':
    case 'log2':
    case 'log3':
    case 'log4':
      return builder.emit('emit', [range(0), ...operands.slice(2)], WORD_TYPE, span);
    case 'selfdestruct':
    case 'suicide': {
      const instruction = builder.emit('selfdestruct', [at(0)], WORD_TYPE, span);
      builder.terminate({ kind: 'halt', span });
      return instruction;
    }
    case 'return':
    case 'stop':
    case 'revert':
    case 'invalid': {
      const instruction = word(name, ...(name === 'return' ? [range(0)] : []));
      builder.terminate({ kind: name === 'return' || name === 'stop' ? 'halt' : 'revert', span });
      return instruction;
    }
    default:
      return word(name, ...operands);
  }
}
