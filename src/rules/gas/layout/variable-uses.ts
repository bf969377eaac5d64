import type { ContractAnalysis } from '../../../analysis/contract.ts';
import type { Instruction, IrFunction } from '../../../ir/instructions.ts';
import { append } from '../../../semantics/collections.ts';
import type { Declaration, VariableDeclaration } from '../../../syntax/tree.ts';

interface Change {
  code: IrFunction;
  /** The store, or undefined when the variable is passed on by reference or its slot is taken. */
  store: Instruction | undefined;
}

interface VariableUses {
  changes: Map<Declaration, Change[]>;
  read: Set<Declaration>;
}

/** It reads the IR and not the traces, because code that can never run still stops a variable from being constant. */
function usesInOwnCode({ program, definition }: ContractAnalysis): VariableUses {
  const uses: VariableUses = { changes: new Map(), read: new Set() };
  for (const owner of [definition, ...definition.members]) {
    const { kind } = owner;
    if (
      kind === 'ContractDefinition' ||
      kind === 'FunctionDefinition' ||
      (kind === 'VariableDeclaration' && owner.value)
    )
      for (const code of program.lowering.of(owner).parts) collect(code, uses);
  }
  return uses;
}

function collect(code: IrFunction, { changes, read }: VariableUses): void {
  if (!code.instructions.some(({ opcode }) => opcode === 'variable')) return;
  for (const instruction of code.instructions) {
    const { operands, opcode } = instruction;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at] as Instruction;
      const variable = operand.opcode === 'variable' && operand.declaration;
      if (!variable) continue;
      if (opcode === 'load') read.add(variable);
      else append(changes, variable, { code, store: opcode === 'store' && at === 0 ? instruction : undefined });
    }
  }
}

/** The first two changes of a state variable, which tell whether it is set just once, and whether anything reads it. */
export function usesOfVariable(home: ContractAnalysis, variable: VariableDeclaration) {
  const { program, definition } = home;
  const changes: Change[] = [];
  let isRead = false;
  const heirs = variable.visibility === 'private' ? [] : program.heirsOf(definition);
  for (const contract of [definition, ...heirs]) {
    const uses = program.analysisOf(contract)?.once(usesInOwnCode);
    changes.push(...(uses?.changes.get(variable)?.slice(0, 2 - changes.length) ?? []));
    isRead ||= uses?.read.has(variable) ?? false;
    if (isRead && changes.length === 2) break;
  }
  return { changes, isRead };
}

/** Whether the instruction lies outside every branch and loop. */
export function runsOnce(code: IrFunction, instruction: Instruction): boolean {
  let openEdges = 0;
  for (const { incoming, instructions, terminator, loop } of code.blocks) {
    openEdges -= incoming.length;
    if (instructions.includes(instruction)) return openEdges === 0 && !loop;
    if (terminator?.kind === 'return') return false;
    openEdges += terminator?.kind === 'branch' ? 2 : Number(terminator?.kind === 'jump');
  }
  return false;
}
