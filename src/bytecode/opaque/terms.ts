import { type BasicBlock, immediateOf } from '../disassemble.ts';
import { DUP1, hasResult, isOperation, opcodeName, operandCount, PUSH0, PUSH32, SWAP1, SWAP16 } from '../opcodes.ts';
import { fold } from '../words.ts';

/** An exact expression, unlike a `Value`: one term is one word. A term without operands or a constant is unknown. */
export interface Term {
  /** Its place among the terms of its block, after its operands. */
  index: number;
  name: string;
  operands: Term[];
  constant: bigint | undefined;
}

const MOST_TERMS = 200;
/** These give the same word each time within a call. */
const STEADY = new Set(
  (
    'ADDRESS ORIGIN CALLER CALLVALUE CALLDATALOAD CALLDATASIZE CODESIZE GASPRICE ' +
    'BLOCKHASH COINBASE TIMESTAMP NUMBER PREVRANDAO GASLIMIT CHAINID BASEFEE'
  ).split(' '),
);

export const isComputed = ({ name, operands }: Term) => operands.length > 0 && !STEADY.has(name);

/** What the `JUMPI` at the end of a block tests, whatever is on the stack before. Undefined if the block is too long. */
export function conditionOf(bytes: Uint8Array, block: BasicBlock): Term | undefined {
  return beforeJump(bytes, block)?.condition;
}

/** Whether the word that the block's `JUMPI` leaves on top is the one that it tests, negations apart. */
export function leavesCopy(bytes: Uint8Array, block: BasicBlock): boolean {
  const bare = (term: Term): Term => (term.name === 'ISZERO' ? bare(term.operands[0] as Term) : term);
  const words = beforeJump(bytes, block);
  return words !== undefined && bare(words.condition) === bare(words.under);
}

function beforeJump(bytes: Uint8Array, { instructions }: BasicBlock): { condition: Term; under: Term } | undefined {
  const terms: Term[] = [];
  const stack: Term[] = [];
  const fresh = (name: string, operands: Term[] = [], constant?: bigint) => {
    const term = { index: terms.length, name, operands, constant };
    terms.push(term);
    return term;
  };
  const shared = (name: string, operands: Term[], constant?: bigint) =>
    terms.find(
      (term) =>
        term.name === name && term.constant === constant && term.operands.every((one, at) => one === operands[at]),
    ) ?? fresh(name, operands, constant);
  const placeOf = (depth: number) => {
    while (stack.length <= depth) stack.unshift(fresh(''));
    return stack.length - 1 - depth;
  };

  for (const instruction of instructions.slice(0, -1)) {
    const { opcode } = instruction;
    if (terms.length > MOST_TERMS) return undefined;
    if (opcode >= PUSH0 && opcode <= PUSH32) {
      const constant = immediateOf(bytes, instruction);
      // An artifact has zeros where immutables and the addresses of libraries go.
      stack.push(constant === 0n && opcode >= PUSH0 + 20 ? fresh('') : shared('PUSH', [], constant));
    } else if (opcode >= DUP1 && opcode < SWAP1) stack.push(stack[placeOf(opcode - DUP1)] as Term);
    else if (opcode >= SWAP1 && opcode <= SWAP16) {
      const other = placeOf(opcode - SWAP1 + 1);
      stack.push(...stack.splice(other, 1, stack.pop() as Term));
    } else {
      const name = opcodeName(opcode);
      const operands = stack.splice(placeOf(operandCount(opcode) - 1)).reverse();
      const [first, second = first] = operands.map(({ constant }) => constant);
      const isKnown = operands.every(({ constant }) => constant !== undefined);
      const folded = isKnown ? fold(name, first ?? 0n, second ?? 0n) : undefined;
      if (folded !== undefined) stack.push(shared('PUSH', [], folded));
      else if (isOperation(opcode) || STEADY.has(name)) stack.push(shared(name, operands));
      else if (hasResult(opcode)) stack.push(fresh(name));
    }
  }
  return { condition: stack[placeOf(1)] as Term, under: stack[placeOf(2)] as Term };
}
