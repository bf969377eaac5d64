import { once } from '../core/once.ts';
import { append } from '../semantics/collections.ts';
import type { ContractDefinition, Declaration } from '../syntax/tree.ts';
import type { Instruction, IrFunction, IrLoop } from './instructions.ts';
import type { Lowering } from './lower.ts';

/** Who takes each value of one function. Unreachable code is left out. */
export class Uses {
  private readonly users = new Map<Instruction, Instruction[]>();
  private readonly returned = new Set<Instruction>();
  private readonly tested = new Set<Instruction>();

  private readonly loops = new Map<Instruction, IrLoop>();
  private readonly declared = new Map<Declaration, Instruction[]>();

  constructor(code: IrFunction) {
    for (const { instructions, terminator, loop } of code.blocks) {
      for (const user of instructions) {
        if (loop) this.loops.set(user, loop);
        if (user.declaration) append(this.declared, user.declaration, user);
        const { call, operands } = user;
        for (const input of call ? [...operands, call.target, call.value, call.gas, call.salt] : operands) {
          if (input) append(this.users, input, user);
        }
      }
      if (terminator?.kind === 'branch') this.tested.add(terminator.condition);
      else if (terminator?.kind === 'return') for (const value of terminator.values) this.returned.add(value);
    }
  }

  of(value: Instruction): readonly Instruction[] {
    return this.users.get(value) ?? [];
  }

  /** The instructions that name a variable or function. */
  naming(declaration: Declaration): readonly Instruction[] {
    return this.declared.get(declaration) ?? [];
  }

  loopOf(instruction: Instruction): IrLoop | undefined {
    return this.loops.get(instruction);
  }

  isReturned(value: Instruction): boolean {
    return this.returned.has(value);
  }

  isUsed(value: Instruction): boolean {
    return this.users.has(value) || this.returned.has(value) || this.tested.has(value);
  }
}

const findUses = (code: IrFunction) => new Uses(code);

export function usesIn(code: IrFunction): Uses {
  return once(code, findUses);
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

/** The code that a contract itself declares. */
export function codeIn(contract: ContractDefinition, lowering: Lowering): IrFunction[] {
  return contract.members.flatMap((member) =>
    member.kind === 'FunctionDefinition' && member.body ? lowering.of(member).parts : [],
  );
}
