import type { BasicBlock, Instruction, IrFunction, Terminator } from '../ir/instructions.ts';
import type { Values } from './evaluator.ts';
import type { LoopEvent } from './events.ts';
import { boundOf } from './loop-bounds.ts';
import { NO_FACTS, type Point } from './point.ts';
import type { Recorder } from './recorder.ts';
import { Source, type Term } from './term.ts';

export type Step = (instruction: Instruction, values: Values) => Term;

/** One pass over the blocks of a function. Branches on constants are followed one way; loops are passed once. */
export class Flow {
  private readonly values: Values;
  /** The point at which each edge was taken. */
  private readonly edges: (Point | undefined)[];
  private readonly loops: LoopEvent[] = [];
  private readonly returns: Point[] = [];
  private readonly results: Term[][] = [];

  constructor(
    private readonly recorder: Recorder,
    private readonly code: IrFunction,
    private readonly parameters: readonly Term[],
    private readonly step: Step,
  ) {
    this.values = new Array(code.instructions.length);
    this.edges = new Array(code.fatalEdges.length);
  }

  /** Leaves the recorder where the function's returns meet, and gives what it returns. */
  run(): Term[] {
    const { recorder, values, code } = this;
    const outerLoop = recorder.loop;
    // Counted loops, because this runs long before it is compiled and iterators are slow until then.
    for (let number = 0; number < code.blocks.length; number++) {
      const block = code.blocks[number] as BasicBlock;
      if (number > 0 && !this.enter(block, outerLoop)) continue;
      const { instructions, terminator } = block;
      for (let at = 0; at < instructions.length && recorder.alive; at++) {
        const instruction = instructions[at] as Instruction;
        const { id, opcode } = instruction;
        if (opcode === 'parameter') values[id] = this.parameters[instruction.position];
        else if (opcode === 'constant') values[id] = recorder.terms.constant(instruction.value);
        else values[id] = opcode === 'phi' ? this.phi(block, instruction) : this.step(instruction, values);
      }
      if (recorder.alive && terminator) this.leave(terminator);
    }
    recorder.loop = outerLoop;
    recorder.meet(this.returns);
    const { results, returns } = this;
    const first = results[0] ?? [];
    return results.length <= 1
      ? first
      : first.map((value, at) =>
          recorder.choose(
            results.map((result) => result[at] ?? value),
            returns,
          ),
        );
  }

  private valueOf(instruction: Instruction | undefined): Term {
    return (instruction && this.values[instruction.id]) ?? this.recorder.terms.zero;
  }

  private enter(block: BasicBlock, outerLoop: LoopEvent | undefined): boolean {
    const { recorder } = this;
    const { incoming } = block;
    const first = incoming[0] ?? 0;
    // What happens on the way to a revert is undone, so it is not worth following.
    if (this.code.fatalEdges[first]) return false;
    if (incoming.length === 1) recorder.moveTo(this.edges[first]);
    else recorder.meet(incoming.map((edge) => this.edges[edge]).filter((point) => point !== undefined));
    if (!recorder.alive) return false;
    const source = block.loop;
    const around = block.isHeader ? source?.parent : source;
    recorder.loop = around ? this.loops[around.index] : outerLoop;
    if (source && block.isHeader) {
      const { frame, loop, events, terms } = recorder;
      const point = recorder.newPoint([recorder.point], NO_FACTS);
      const event: LoopEvent = {
        kind: 'loop',
        index: events.length,
        point,
        frame,
        loop,
        unit: frame.owner.unit,
        span: source.span,
        source,
        lastTerm: terms.count,
        condition: undefined,
        bound: undefined,
      };
      events.push(event);
      this.loops[source.index] = event;
      recorder.point = point;
      recorder.loop = event;
    }
    return true;
  }

  private phi(block: BasicBlock, phi: Instruction): Term {
    const { recorder } = this;
    if (block.isHeader) {
      const term = recorder.terms.fresh('loop', phi.name, [this.valueOf(phi.operands[0])], phi.type, Source.Varying);
      term.loop = recorder.loop;
      return term;
    }
    const values: Term[] = [];
    const points: Point[] = [];
    block.incoming.forEach((edge, at) => {
      const point = this.edges[edge];
      if (!point) return;
      points.push(point);
      values.push(this.valueOf(phi.operands[at]));
    });
    return recorder.choose(values, points);
  }

  private leave(terminator: Terminator): void {
    const { recorder, edges } = this;
    switch (terminator.kind) {
      case 'jump':
        edges[terminator.edge] = recorder.point;
        break;
      case 'branch': {
        const condition = recorder.algebra.truth(this.valueOf(terminator.condition));
        if (condition.kind === 'constant') {
          edges[condition.value === 0n ? terminator.whenFalse : terminator.whenTrue] = recorder.point;
          break;
        }
        const { fatalEdges } = this.code;
        const event = recorder.split(
          condition,
          terminator.form,
          terminator.span,
          !fatalEdges[terminator.whenTrue],
          !fatalEdges[terminator.whenFalse],
        );
        edges[terminator.whenTrue] = event.whenTrue;
        edges[terminator.whenFalse] = event.whenFalse;
        if (terminator.form === 'loop' && recorder.loop) recorder.loop.condition = condition;
        break;
      }
      case 'repeat':
        this.repeat(this.loops[terminator.loop.index] as LoopEvent);
        break;
      case 'return':
        this.returns.push(recorder.point);
        this.results.push(terminator.values.map((value) => this.valueOf(value)));
        break;
      case 'halt':
        recorder.trace.exits.push(recorder.point);
        break;
    }
  }

  private repeat(loop: LoopEvent): void {
    const { point, algebra } = this.recorder;
    point.leadTo(loop.point);
    loop.point.latch = point;
    const carried = loop.source.phis.map((phi) => {
      const term = this.valueOf(phi);
      term.next = this.valueOf(phi.operands[1]);
      return term;
    });
    // What a local gathers in the loop is only known now, and matters to the code after it.
    for (const term of carried) {
      for (const part of term.parts('data')) {
        term.sources |= part.isPlace ? 0 : part.sources;
        term.influences |= part.influences;
      }
    }
    loop.bound = boundOf(loop, algebra);
  }
}
