import type { Instruction, IrFunction, Owner } from '../ir/instructions.ts';
import type { Declaration, VariableDeclaration } from '../syntax/tree.ts';
import type { ContractAnalysis } from './contract.ts';

export interface VariableUse {
  code: IrFunction;
  /** The store, or undefined when the variable is passed on by reference or its slot is taken. */
  store: Instruction | undefined;
  /** Whether it runs once in every run of its function. */
  isUnconditional: boolean;
}

export interface VariableUses {
  changes: Map<VariableDeclaration, VariableUse[]>;
  /** The functions and initial values that read each variable. */
  readers: Map<VariableDeclaration, Set<Owner>>;
}

const stateVariable = (declaration: Declaration | undefined) =>
  declaration?.kind === 'VariableDeclaration' ? declaration : undefined;

/**
 * Every mention of a state variable in the contract's own code and its heirs'. It reads the IR and not the traces,
 * because code that can never run still stops a variable from being declared constant.
 */
export function variableUses({ program, definition }: ContractAnalysis): VariableUses {
  const uses: VariableUses = { changes: new Map(), readers: new Map() };
  for (const contract of [definition, ...program.heirsOf(definition)]) {
    for (const owner of [contract, ...contract.members]) {
      if (
        owner.kind !== 'ContractDefinition' &&
        owner.kind !== 'FunctionDefinition' &&
        owner.kind !== 'VariableDeclaration'
      )
        continue;
      for (const code of program.lowering.of(owner).parts) collect(code, uses);
    }
  }
  return uses;
}

function collect(code: IrFunction, { changes, readers }: VariableUses): void {
  for (const instruction of code.instructions) {
    const { operands, opcode } = instruction;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at];
      const variable = operand?.opcode === 'variable' && stateVariable(operand.declaration);
      if (!variable) continue;
      if (opcode === 'load') readers.set(variable, (readers.get(variable) ?? new Set()).add(code.owner));
      else {
        const store = opcode === 'store' && at === 0 ? instruction : undefined;
        const known = changes.get(variable) ?? [];
        // Two changes already tell that it is not set just once.
        if (known.length < 2)
          changes.set(variable, [
            ...known,
            { code, store, isUnconditional: store !== undefined && runsOnce(code, store) },
          ]);
      }
    }
  }
}

/** Whether the instruction lies outside every branch and loop. */
function runsOnce(code: IrFunction, instruction: Instruction): boolean {
  let openEdges = 0;
  for (const { incoming, instructions, terminator, loop } of code.blocks) {
    openEdges -= incoming.length;
    if (instructions.includes(instruction)) return openEdges === 0 && !loop;
    if (terminator?.kind === 'return') return false;
    openEdges += terminator?.kind === 'branch' ? 2 : Number(terminator?.kind === 'jump');
  }
  return false;
}
