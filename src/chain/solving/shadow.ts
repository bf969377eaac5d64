import { isDoomed } from '../../bytecode/doomed.ts';
import { OPERATIONS } from '../../bytecode/words.ts';
import type { Code, SourceSpan } from '../artifact.ts';
import { CONTRACT } from '../evm/accounts.ts';
import type { CallFrame, Step } from '../evm/chain.ts';
import { isCreation, startsCall } from '../evm/outcome.ts';
import { toAddress, wordAt } from '../evm/words.ts';
import { constant, type Expression, hash, type Input, type Leaf, leaf, operation } from './expression.ts';

/** A decision of a run that depends on an input. */
export interface Branch {
  /** Undefined in a stand-in. */
  code: Code | undefined;
  pc: number;
  condition: Expression;
  /** Whether the other way reverts at once. */
  isRequired: boolean;
}

/** What is known of a frame's stack, memory and calldata. Undefined stands for a value that no input affects. */
interface Frame {
  call: CallFrame;
  code: Code | undefined;
  stack: (Expression | undefined)[];
  memory: Map<number, Expression>;
  /** `value` is the word that is there, where that is known. */
  argument(offset: number, value?: bigint): Expression | undefined;
  answer?(offset: number): Expression | undefined;
  /** Of the last instruction that had one. */
  span?: SourceSpan;
  returnedAt?: number;
}

const NO_RESULT = /^(POP|MSTORE8?|[ST]STORE|JUMP\w*|LOG\d|\w*COPY|STOP|RETURN|REVERT|INVALID|SELFDESTRUCT)$/;
const ENVIRONMENT: Record<string, 'time' | 'block' | 'sender'> = {
  TIMESTAMP: 'time',
  NUMBER: 'block',
  ORIGIN: 'sender',
};
const MOST_COPIED = 4096;
const LAST_PRECOMPILE = 0x100n;

/**
 * Follows a run that the EVM has traced with stacks, and gives each branch as an expression over the run's inputs.
 * `argumentsAt` is where the arguments begin in the calldata, or in a creation's code, and `fields` has the offsets from there
 * that can be changed.
 */
export function branchesOf(
  root: CallFrame,
  steps: Step[],
  argumentsAt: number,
  fields: ReadonlyMap<number, unknown>,
  codeOf: (call: CallFrame) => Code | undefined,
): Branch[] {
  const shadow = new Shadow(root, steps, codeOf);
  shadow.run(root, 1, (at) => {
    const offset = at - argumentsAt;
    if (!fields.has(offset)) return undefined;
    return shadow.leaf(`argument ${offset}`, { kind: 'argument', offset }, wordAt(root.input, at));
  });
  return shadow.branches;
}

class Shadow {
  readonly branches: Branch[] = [];
  private at = 0;
  private readonly leaves = new Map<string, Leaf>();
  /** What the run has written to the contract's storage. */
  private readonly written = new Map<bigint, Expression | undefined>();

  constructor(
    private readonly root: CallFrame,
    private readonly steps: Step[],
    private readonly codeOf: (call: CallFrame) => Code | undefined,
  ) {}

  /** The same input is the same object. */
  leaf(key: string, input: Input, value: bigint): Leaf {
    const known = this.leaves.get(key) ?? leaf(input, value);
    this.leaves.set(key, known);
    return known;
  }

  run(call: CallFrame, depth: number, argument: Frame['argument']): Frame {
    const { steps } = this;
    const frame: Frame = { call, code: this.codeOf(call), stack: [], memory: new Map(), argument };
    const { stack } = frame;
    let started = 0;
    for (let step = steps[this.at]; step?.depth === depth; step = steps[this.at]) {
      this.at++;
      const { op } = step;
      const top = stack.length - 1;
      if (op.startsWith('PUSH')) stack.push(undefined);
      else if (op.startsWith('DUP')) stack.push(stack[top + 1 - Number(op.slice(3))]);
      else if (op.startsWith('SWAP')) {
        const other = top - Number(op.slice(4));
        if (other >= 0) [stack[top], stack[other]] = [stack[other], stack[top]];
      } else {
        const callee = startsCall(step) && call.calls?.[started++];
        const result = callee ? this.call(frame, step, callee) : this.execute(frame, step);
        const next = steps[this.at];
        if (next?.depth !== depth) break;
        stack.length = next.stack?.length ?? 0;
        if (!NO_RESULT.test(op)) stack[stack.length - 1] = result;
      }
    }
    return frame;
  }

  private execute(frame: Frame, step: Step): Expression | undefined {
    const { call, code, stack, memory } = frame;
    const { op, pc } = step;
    const number = (position: number) => Number(step.stack?.at(-1 - position));
    const operand = (position: number) => operandOf(frame, step, position);
    const result = () => BigInt(this.steps[this.at]?.stack?.at(-1) ?? 0);
    // Memory is written in ways that are not followed, so what is remembered counts only if its value is right.
    const checked = (known: Expression | undefined) => (known && known.value === result() ? known : undefined);
    const copy = (source: Frame['answer']) => {
      const count = Math.min(number(2), MOST_COPIED);
      const words = Array.from({ length: Math.ceil(count / 32) }, (_, word) => source?.(number(1) + 32 * word));
      for (const [position, word] of words.entries()) if (word) memory.set(number(0) + 32 * position, word);
      return undefined;
    };
    const isOwnStorage = code !== undefined && (call.to === CONTRACT || call === this.root || call.from === CONTRACT);
    frame.span = code?.spanAt(pc) ?? frame.span;

    const compute = OPERATIONS[op];
    if (compute) {
      const isUnary = op === 'ISZERO' || op === 'NOT';
      if (!stack.at(-1) && (isUnary || !stack.at(-2))) return undefined;
      const operands = isUnary ? [operand(0)] : [operand(0), operand(1)];
      return this.unpacked(frame, op, operands, result()) ?? operation(op, operands, result());
    }
    const environment = ENVIRONMENT[op];
    if (environment) return this.leaf(environment, { kind: environment }, result());
    switch (op) {
      case 'JUMPI': {
        const condition = stack.at(-2);
        if (!condition || condition.leaves.length === 0 || !(code || call.error)) return undefined;
        // These check the encoding, which stays sound whatever the search changes.
        if (condition.leaves.some(({ input }) => input.kind === 'size')) return undefined;
        const isRequired = code !== undefined && isDoomed(code.bytes, condition.value ? pc + 1 : number(0));
        this.branches.push({ code, pc, condition, isRequired });
        return undefined;
      }
      case 'CALLER':
        return call.from === this.root.from ? this.leaf('sender', { kind: 'sender' }, result()) : undefined;
      case 'CALLVALUE':
        return call === this.root ? this.leaf('value', { kind: 'value' }, result()) : undefined;
      case 'CALLDATASIZE':
      case 'CODESIZE':
        return call === this.root ? this.leaf(op, { kind: 'size' }, result()) : undefined;
      case 'RETURN':
        frame.returnedAt = number(0);
        return undefined;
      case 'CALLDATALOAD':
        return checked(frame.argument(number(0), result()));
      case 'CALLDATACOPY':
        return copy(frame.argument);
      case 'CODECOPY':
        return isCreation(call) ? copy(frame.argument) : undefined;
      case 'RETURNDATACOPY':
        return copy(frame.answer);
      case 'MCOPY':
        return copy((offset) => memory.get(offset));
      case 'MSTORE':
        memory.set(number(0), operand(1));
        return undefined;
      case 'MLOAD': {
        const known = checked(memory.get(number(0)));
        return known?.op === '' && !known.input ? undefined : known;
      }
      case 'KECCAK256':
      case 'SHA3': {
        const offsets = number(1) === 32 ? [0] : [0, number(1) - 32];
        return hash(
          offsets.map((offset) => memory.get(number(0) + offset) ?? constant(0n)),
          result(),
        );
      }
      case 'SSTORE':
        if (isOwnStorage) this.written.set(operand(0).value, stack.at(-2));
        return undefined;
      case 'SLOAD': {
        const slot = operand(0);
        if (!isOwnStorage) return undefined;
        if (this.written.has(slot.value)) return checked(this.written.get(slot.value));
        return this.leaf(
          `state ${slot.value}`,
          { kind: 'state', slot, shift: 0, isAddress: false, span: frame.span },
          result(),
        );
      }
      case 'EXTCODESIZE':
        return leaf({ kind: 'code', at: operand(0) }, result());
      case 'SELFBALANCE':
        return leaf({ kind: 'balance', of: call.to ?? CONTRACT }, result());
      case 'BALANCE':
        return leaf({ kind: 'balance', of: toAddress(operand(0).value) }, result());
      default:
        return undefined;
    }
  }

  /** A variable that is shifted and masked out of a packed slot is an input of its own. */
  private unpacked(frame: Frame, op: string, operands: Expression[], value: bigint): Leaf | undefined {
    const position = operands.findIndex((operand) => operand.input?.kind === 'state');
    const input = operands[position]?.input;
    const other = operands[1 - position];
    if (input?.kind !== 'state' || !other || other.leaves.length > 0) return undefined;
    const bits = other.value.toString(2);
    let { shift } = input;
    if (op === 'DIV' && position === 0 && /^1(0{8})*$/.test(bits)) shift += bits.length - 1;
    else if (op === 'SHR' && position === 1 && other.value % 8n === 0n) shift += Number(other.value);
    else if (op !== 'AND' || !/^(1{8})+$/.test(bits)) return undefined;
    const isAddress = op === 'AND' && bits.length === 160;
    const key = `state ${input.slot.value} ${shift} ${isAddress} ${value}`;
    return this.leaf(key, { ...input, shift, isAddress, span: frame.span }, value);
  }

  private call(frame: Frame, step: Step, callee: CallFrame): Expression | undefined {
    const { code, memory } = frame;
    const operand = (position: number) => operandOf(frame, step, position);
    const hasSteps = this.steps[this.at]?.depth === step.depth + 1;
    if (isCreation(callee)) {
      if (hasSteps) this.run(callee, step.depth + 1, () => undefined);
      return undefined;
    }
    const hasValue = step.op === 'CALL' || step.op === 'CALLCODE';
    const [start = 0, , answerAt = 0, answerSize = 0] = [2, 3, 4, 5].map((at) => Number(operand(at + +hasValue).value));
    const target = operand(1);
    const decide = (condition: Expression) => this.branches.push({ code, pc: step.pc, condition, isRequired: false });
    // Encoded data is often copied four bytes out of step, and then only its value tells what a word was.
    const argument: Frame['argument'] = (offset, value) => {
      const known = memory.get(start + offset);
      if (value === undefined || known?.value === value) return known;
      return [...memory.values()].findLast((word) => word.value === value && word.leaves.length > 0);
    };
    const inner = hasSteps ? this.run(callee, step.depth + 1, argument) : undefined;
    if (!inner && callee.error && hasValue) {
      // Nothing ran, so the caller lacked the ether. It has at least some.
      const balance = leaf({ kind: 'balance', of: callee.from }, 10n ** 15n);
      decide(operation('GT', [operand(2), balance], 1n));
    } else if (!inner && callee.input.length >= 10 && (target.value === 0n || target.value > LAST_PRECOMPILE))
      decide(leaf({ kind: 'code', at: target }, 0n));

    const { to: from = CONTRACT, input: request, output = '0x' } = callee;

    frame.answer = (offset) => {
      if (callee.error || 2 + 2 * offset >= output.length) return undefined;
      if (inner?.code) return inner.memory.get((inner.returnedAt ?? 0) + offset);
      const key = `answer ${from} ${request} ${output} ${offset}`;
      return this.leaf(key, { kind: 'answer', from, request, output, offset }, wordAt(output, offset));
    };
    for (let offset = 0; offset < Math.min(answerSize, MOST_COPIED); offset += 32) {
      const word = frame.answer(offset);
      if (word) memory.set(answerAt + offset, word);
    }
    return undefined;
  }
}

function operandOf({ stack }: Frame, step: Step, position: number): Expression {
  return stack.at(-1 - position) ?? constant(BigInt(step.stack?.at(-1 - position) ?? 0));
}
