import type { Span } from '../core/source-file.ts';
import type { Semantics } from '../semantics/model.ts';
import type { Type } from '../semantics/types.ts';
import type { VariableDeclaration, YulVariable } from '../syntax/tree.ts';
import {
  type BasicBlock,
  type BranchForm,
  Instruction,
  type IrFunction,
  type IrLoop,
  type Opcode,
  type Owner,
  type Terminator,
  WORD_TYPE,
} from './instructions.ts';

export type Local = VariableDeclaration | YulVariable;

/** A block that is not placed yet, with the edges that lead to it and the locals that each of them changed. */
export interface Join {
  mark: number;
  edges: number[];
  changes: (Map<Local, Instruction> | undefined)[];
}

export interface LoopParts {
  form: IrLoop['form'];
  inAssembly: boolean;
  span: Span;
  assigned: Iterable<Local>;
  condition: (() => Instruction) | undefined;
  body(): void;
  step?(): void;
}

export const NO_OPERANDS: Instruction[] = [];

/** A callee that changes state may end the whole call successfully, as a proxy's does. */
function mayEndCall({ opcode, callee }: Instruction): boolean {
  if (!callee) return opcode === 'placeholder';
  return (
    !('definition' in callee) || (callee.definition.mutability !== 'pure' && callee.definition.mutability !== 'view')
  );
}

/**
 * Builds blocks and SSA in one pass. Both languages are structured, so an undo log of assignments
 * tells which locals differ between the edges of a join, and no dominance frontier is needed.
 */
export class Builder {
  readonly result: IrFunction;
  /** Undefined in unreachable code, whose instructions belong to no block. */
  private block: BasicBlock | undefined;
  private readonly values = new Map<Local, Instruction | undefined>();
  private readonly loggedLocals: Local[] = [];
  private readonly loggedValues: (Instruction | undefined)[] = [];
  private loop: IrLoop | undefined;
  private loopCount = 0;
  private readonly exits: { next: Join; exit: Join }[] = [];

  constructor(
    owner: Owner,
    name: string,
    private readonly semantics: Semantics,
  ) {
    this.result = { owner, unit: owner.unit, name, blocks: [], instructions: [], fatalEdges: [], kept: undefined };
    this.place([]);
  }

  emit(opcode: Opcode, operands: Instruction[], type: Type, span: Span, name = ''): Instruction {
    const instruction = new Instruction(this.result.instructions.length, opcode, operands, type, span);
    instruction.name = name;
    this.result.instructions.push(instruction);
    this.block?.instructions.push(instruction);
    return instruction;
  }

  constant(value: bigint, span: Span, type: Type = WORD_TYPE): Instruction {
    const instruction = this.emit('constant', NO_OPERANDS, type, span);
    instruction.value = value;
    return instruction;
  }

  extract(from: Instruction, position: number, type: Type, span: Span): Instruction {
    const instruction = this.emit('extract', [from], type, span);
    instruction.position = position;
    return instruction;
  }

  parameter(local: Local, position: number, type: Type): void {
    const instruction = this.emit('parameter', NO_OPERANDS, type, local);
    instruction.position = position;
    if (local.kind === 'VariableDeclaration') instruction.declaration = local;
    this.write(local, instruction);
  }

  read(local: Local): Instruction | undefined {
    return this.values.get(local);
  }

  write(local: Local, value: Instruction): void {
    this.loggedLocals.push(local);
    this.loggedValues.push(this.values.get(local));
    this.values.set(local, value);
  }

  terminate(terminator: Terminator): void {
    const { block } = this;
    if (!block) return;
    block.terminator = terminator;
    if (terminator.kind === 'revert' && !block.instructions.some(mayEndCall)) {
      for (const edge of block.incoming) this.result.fatalEdges[edge] = true;
    }
    this.block = undefined;
  }

  join(): Join {
    return { mark: this.loggedLocals.length, edges: [], changes: [] };
  }

  jump(join: Join): void {
    if (this.block) this.terminate({ kind: 'jump', edge: this.connect(join) });
  }

  /** Lowers `body` where the condition is `expected` and then leaves for `join`; goes on where it is not. */
  when(condition: Instruction, expected: boolean, form: BranchForm, span: Span, join: Join, body: () => void): void {
    const otherwise = this.join();
    this.continueIf(condition, expected, form, span, otherwise);
    body();
    this.jump(join);
    this.enter(otherwise);
  }

  /** Goes on where the condition is `expected`, and leaves for `join` where it is not. */
  continueIf(condition: Instruction, expected: boolean, form: BranchForm, span: Span, join: Join): void {
    if (!this.block) return;
    const staying = this.newEdge();
    const leaving = this.connect(join);
    const [whenTrue, whenFalse] = expected ? [staying, leaving] : [leaving, staying];
    this.terminate({ kind: 'branch', form, condition, whenTrue, whenFalse, span });
    this.place([staying]);
  }

  /** Places `join` after the code so far, which falls through to it. */
  enter(join: Join): void {
    this.jump(join);
    while (this.loggedLocals.length > join.mark)
      this.values.set(this.loggedLocals.pop() as Local, this.loggedValues.pop());
    if (join.edges.length === 0) return;
    this.place(join.edges);
    let merged: Set<Local> | undefined;
    for (const changes of join.changes) {
      if (!changes) continue;
      merged ??= new Set();
      for (const local of changes.keys()) {
        const before = this.values.get(local);
        // A local with no earlier value was declared inside, and is out of scope here.
        if (!before || merged.has(local)) continue;
        merged.add(local);
        const operands = join.changes.map((other) => other?.get(local) ?? before);
        const first = operands[0] ?? before;
        this.write(
          local,
          operands.every((operand) => operand === first)
            ? first
            : this.emit('phi', operands, this.typeOf(local, before), local),
        );
      }
    }
  }

  /** The value of whichever of `values` was on the edge taken into the join just entered. */
  merge(values: Instruction[], type: Type, span: Span): Instruction {
    return values.length === 1 && values[0] ? values[0] : this.emit('phi', values, type, span);
  }

  /** A number may have been given a literal or a narrower value, whose type says nothing of its later ones. */
  private typeOf(local: Local, value: Instruction): Type {
    const declared = local.kind === 'VariableDeclaration' ? this.semantics.typeOfVariable(local) : undefined;
    return declared?.kind === 'integer' ? declared : value.type;
  }

  get reachable(): boolean {
    return this.block !== undefined;
  }

  repeat(parts: LoopParts): void {
    const { form, inAssembly, span } = parts;
    const loop: IrLoop = { index: this.loopCount++, form, inAssembly, span, parent: this.loop, phis: [] };
    const entry = this.join();
    this.jump(entry);
    this.loop = loop;
    if (entry.edges.length > 0) this.place(entry.edges).isHeader = true;
    const carried: [Local, Instruction][] = [];
    for (const local of parts.assigned) {
      const initial = this.values.get(local);
      if (!initial) continue;
      const phi = this.emit('phi', [initial], this.typeOf(local, initial), local, local.name);
      loop.phis.push(phi);
      carried.push([local, phi]);
      this.write(local, phi);
    }
    const exit = this.join();
    const test = () => parts.condition && this.continueIf(parts.condition(), true, 'loop', span, exit);
    if (form !== 'do') test();
    const next = this.join();
    this.exits.push({ next, exit });
    parts.body();
    this.exits.pop();
    this.enter(next);
    parts.step?.();
    if (form === 'do') test();
    if (this.block) for (const [local, phi] of carried) phi.operands.push(this.values.get(local) ?? phi);
    this.terminate({ kind: 'repeat', loop });
    this.loop = loop.parent;
    this.enter(exit);
  }

  leaveIteration(toward: 'next' | 'exit'): void {
    const joins = this.exits.at(-1);
    if (joins) this.jump(joins[toward]);
  }

  private connect(join: Join): number {
    let changes: Map<Local, Instruction> | undefined;
    for (let at = join.mark; at < this.loggedLocals.length; at++) {
      const local = this.loggedLocals[at] as Local;
      changes ??= new Map();
      changes.set(local, this.values.get(local) as Instruction);
    }
    join.changes.push(changes);
    const edge = this.newEdge();
    join.edges.push(edge);
    return edge;
  }

  private newEdge(): number {
    return this.result.fatalEdges.push(false) - 1;
  }

  private place(incoming: number[]): BasicBlock {
    this.block = { incoming, instructions: [], terminator: undefined, loop: this.loop, isHeader: false };
    this.result.blocks.push(this.block);
    return this.block;
  }
}
