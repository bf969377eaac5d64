import type { Span } from '../core/source-file.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import type { Instruction, IrFunction } from './instructions.ts';
import type { Lowering } from './lower.ts';

/** Who takes each value of one function. Unreachable code is left out. */
export class Uses {
  private readonly users = new Map<Instruction, Instruction[]>();
  private readonly returned = new Set<Instruction>();
  private readonly tested = new Set<Instruction>();

  constructor(code: IrFunction) {
    for (const { instructions, terminator } of code.blocks) {
      for (const user of instructions) {
        const { call, operands } = user;
        for (const input of call ? [...operands, call.target, call.value, call.gas, call.salt] : operands) {
          if (!input) continue;
          const earlier = this.users.get(input);
          if (earlier) earlier.push(user);
          else this.users.set(input, [user]);
        }
      }
      if (terminator?.kind === 'branch') this.tested.add(terminator.condition);
      else if (terminator?.kind === 'return') for (const value of terminator.values) this.returned.add(value);
    }
  }

  of(value: Instruction): readonly Instruction[] {
    return this.users.get(value) ?? [];
  }

  isReturned(value: Instruction): boolean {
    return this.returned.has(value);
  }

  isUsed(value: Instruction): boolean {
    return this.users.has(value) || this.returned.has(value) || this.tested.has(value);
  }
}

export function isPart({ opcode }: Instruction): boolean {
  return opcode === 'field' || opcode === 'index' || opcode === 'length';
}

/** The variable or value that a place such as `users[id].debt` is a part of. */
export function wholeOf(place: Instruction): Instruction {
  let whole = place;
  while (isPart(whole) && whole.operands[0]) whole = whole.operands[0];
  return whole;
}

/** Whether an operand is written inside its user, and so did not come through a local variable. */
export function isWithin(inner: Span, outer: Span): boolean {
  return inner.start >= outer.start && inner.end <= outer.end;
}

/** The code that a contract itself declares. */
export function codeIn(contract: ContractDefinition, lowering: Lowering): IrFunction[] {
  return contract.members.flatMap((member) =>
    member.kind === 'FunctionDefinition' && member.body ? lowering.of(member).parts : [],
  );
}
