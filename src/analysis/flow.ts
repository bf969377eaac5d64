import type { BasicBlock, Instruction, IrFunction, Terminator } from '../ir/instructions.ts';
import { NONE } from '../semantics/collections.ts';
import type { Evaluator, Values } from './evaluator.ts';
import type { LoopEvent } from './events.ts';
import { boundOf } from './loop-bounds.ts';
import { NO_FACTS, type Point } from './point.ts';
import type { Recorder } from './recorder.ts';
import { Source, type Term } from './term.ts';

/** Follows the instructions that leave their function: `invoke` and `placeholder`. */
export interface Caller {
  follow(instruction: Instruction, values: Values): Term;
}

/** The first `push` reserves room for 17, and most of these lists stay at one. */
function extended<Item>(list: Item[] | undefined, item: Item): Item[] {
  list?.push(item);
  return list ?? [item];
}

/** One pass over the blocks of a function. Branches on constants are followed one way; loops are passed once. */
export class Flow {
  private readonly values: Values;
  /** The point at which each edge was taken. */
  private readonly edges: (Point | undefined)[];
  private loops: LoopEvent[] | undefined = undefined;
  private returns: Point[] | undefined = undefined;
  private results: (readonly Term[])[] | undefined = undefined;

  constructor(
    private readonly recorder: Recorder,
    private readonly evaluator: Evaluator,
    private readonly caller: Caller,
    private readonly code: IrFunction,
    private readonly parameters: readonly Term[],
  ) {
    this.values = new Array(code.instructions.length);
    this.edges = new Array(code.fatalEdges.length);
  }

  /** Leaves the recorder where the function's returns meet, and gives what it returns. */
  run(): readonly Term[] {
    const { recorder, evaluator, values, code } = this;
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
        else if (opcode === 'phi') values[id] = this.phi(block, instruction);
        else if (opcode === 'invoke' || opcode === 'placeholder') values[id] = this.caller.follow(instruction, values);
        else values[id] = evaluator.evaluate(instruction, values);
      }
      if (recorder.alive && terminator) this.leave(terminator);
    }
    recorder.loop = outerLoop;
    const { results, returns } = this;
    recorder.meet(returns ?? NONE);
    return results && returns && returns.length > 1 ? this.merge(results, returns) : (results?.[0] ?? NONE);
  }

  private merge(results: (readonly Term[])[], returns: Point[]): Term[] {
    return (results[0] ?? NONE).map((value, at) =>
      this.recorder.choose(
        results.map((result) => result[at] ?? value),
        returns,
      ),
    );
  }

  /** Where each edge that some run takes was taken. */
  private arrivals({ incoming }: BasicBlock): Point[] {
    const points = incoming.map(this.pointOf, this);
    return points.includes(undefined) ? points.filter((point) => point !== undefined) : (points as Point[]);
  }

  private pointOf(edge: number): Point | undefined {
    return this.edges[edge];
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
    else recorder.meet(this.arrivals(block));
    if (!recorder.alive) return false;
    const source = block.loop;
    const around = block.isHeader ? source?.parent : source;
    recorder.loop = around ? this.loops?.[around.index] : outerLoop;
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
      this.loops ??= [];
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
    const { incoming } = block;
    const values: Term[] = [];
    for (let at = 0; at < incoming.length; at++)
      if (this.edges[incoming[at] as number]) values.push(this.valueOf(phi.operands[at]));
    return recorder.choose(values, this.arrivals(block));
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
        this.repeat(this.loops?.[terminator.loop.index] as LoopEvent);
        break;
      case 'return':
        this.returns = extended(this.returns, recorder.point);
        this.results = extended(this.results, this.evaluator.termsOf(terminator.values, this.values));
        break;
      case 'halt':
        recorder.trace.exits.push(recorder.point);
        break;
    }
  }

  private repeat(loop: LoopEvent): void {
    const { point, algebra } = this.recorder;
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
