import type { ContractAnalysis } from '../analysis/contract.ts';
import type { ConditionEvent, Event, Frame, LoopEvent } from '../analysis/events.ts';
import type { Point } from '../analysis/point.ts';
import type { Trace } from '../analysis/trace.ts';
import type { Span } from '../core/source-file.ts';
import type { SourceUnit, VariableDeclaration } from '../syntax/tree.ts';
import { type DescribedNode, nodeFeatures } from './features.ts';
import { EDGE_TYPES, type SemanticGraph } from './types.ts';

const CALL = EDGE_TYPES.indexOf('call');
const CONTROL_FLOW = EDGE_TYPES.indexOf('control-flow');
const STATE_ACCESS = EDGE_TYPES.indexOf('state-access');
const OPERATION = EDGE_TYPES.indexOf('operation');

/** The opcode that makes an event costly, if it has one. */
function opcodeOf(event: Event): string | undefined {
  switch (event.kind) {
    case 'read':
      return event.cell.transient ? 'TLOAD' : 'SLOAD';
    case 'write':
      return event.cell.immutable ? undefined : event.cell.transient ? 'TSTORE' : 'SSTORE';
    case 'call':
      return event.form === 'send' || event.form === 'transfer' ? 'CALL' : event.form.toUpperCase();
    case 'emit':
      return 'LOG';
    case 'selfdestruct':
      return 'SELFDESTRUCT';
    default:
      return undefined;
  }
}

/** Only a branch that can go either way without reverting decides whether later code runs. */
const isBranch = (event: Event | undefined): event is ConditionEvent =>
  event?.kind === 'condition' && event.form === 'if' && !event.required;

class GraphBuilder {
  private readonly nodes: DescribedNode[] = [];
  private readonly numbers = new Map<object, number>();
  private readonly reads = new Set<Span>();
  private readonly effects = new Set<Span>();
  private readonly seenEdges = new Set<number>();
  private readonly sources: number[] = [];
  private readonly targets: number[] = [];
  private readonly types: number[] = [];
  /** For each point of the current trace, the innermost branch that it depends on. */
  private branches: (ConditionEvent | undefined)[] = [];

  variable(variable: VariableDeclaration): number {
    return (
      this.numbers.get(variable) ??
      this.add(variable, 'state-variable', 'variable', variable.name, variable.unit, variable, 0)
    );
  }

  addTrace(trace: Trace): void {
    this.branches = [];
    for (const { cause, dominator } of trace.points)
      this.branches.push(isBranch(cause) ? cause : dominator && this.branches[dominator.index]);
    for (const frame of trace.calculations.length > 0 ? [...trace.frames, ...trace.calculations] : trace.frames) {
      const { parent, point } = frame;
      // Initial values belong to the deployment's node, which a contract that sets nothing does not get.
      if (frame.owner.kind !== 'FunctionDefinition' || (point && !point.succeeds)) continue;
      const callee = this.function(frame);
      if (!parent || !point) continue;
      this.connect(this.function(parent), callee, CALL);
      this.connectControl(parent, point, frame.loop, callee);
    }
    for (const event of trace.events) {
      if (event.kind === 'loop' || (event.kind === 'condition' && event.form === 'if')) this.control(event);
      else this.operation(event);
    }
  }

  finish(): SemanticGraph {
    const { nodes } = this;
    const edgeSources = Int32Array.from(this.sources);
    return {
      nodes,
      nodeCount: nodes.length,
      features: nodeFeatures(nodes, edgeSources),
      edgeSources,
      edgeTargets: Int32Array.from(this.targets),
      edgeTypes: Uint8Array.from(this.types),
    };
  }

  private add(
    key: object,
    type: DescribedNode['type'],
    kind: string,
    name: string,
    unit: SourceUnit,
    span: Span,
    loopDepth: number,
  ): number {
    this.numbers.set(key, this.nodes.length);
    return (
      this.nodes.push({
        type,
        kind,
        name,
        file: unit.file,
        span: { start: span.start, end: span.end },
        loopDepth,
        definition: undefined,
      }) - 1
    );
  }

  private connect(source: number, target: number, type: number): void {
    // Pairs are numbered densely, so that keys stay small integers.
    const larger = Math.max(source, target);
    const key = (larger * larger + larger + source - target) * EDGE_TYPES.length + type;
    if (source === target || this.seenEdges.has(key)) return;
    this.seenEdges.add(key);
    this.sources.push(source);
    this.targets.push(target);
    this.types.push(type);
  }

  /** A Yul function counts as part of the function that it is written in. */
  private function(frame: Frame): number {
    const { owner } = frame;
    if (owner.kind !== 'FunctionDefinition' && frame.parent) return this.function(frame.parent);
    const known = this.numbers.get(owner);
    if (known !== undefined) return known;
    const definition = owner.kind === 'FunctionDefinition' ? owner : undefined;
    const name = definition ? definition.name || definition.form : 'constructor';
    const number = this.add(
      owner,
      'function',
      definition?.form === 'modifier' ? 'modifier' : 'function',
      name,
      owner.unit,
      owner,
      0,
    );
    (this.nodes[number] as DescribedNode).definition = definition;
    return number;
  }

  private control(event: ConditionEvent | LoopEvent): number {
    const known = this.numbers.get(event.span);
    if (known !== undefined) return known;
    const isLoop = event.kind === 'loop';
    const number = this.add(
      event.span,
      'control-flow',
      isLoop ? 'loop' : 'branch',
      isLoop ? event.source.form : 'if',
      event.unit,
      event.span,
      depthOf(event) + Number(isLoop),
    );
    if (!this.connectControl(event.frame, event.point, event.loop, number))
      this.connect(this.function(event.frame), number, CONTROL_FLOW);
    return number;
  }

  /** Links the innermost loop and branch of the same function to what they govern. */
  private connectControl(frame: Frame, point: Point, loop: LoopEvent | undefined, target: number): boolean {
    const inLoop = loop?.frame === frame;
    const branch = this.branches[point.index];
    const inBranch = branch?.frame === frame && (!inLoop || branch.index > loop.index);
    if (inLoop) this.connect(this.control(loop), target, CONTROL_FLOW);
    if (inBranch) this.connect(this.control(branch), target, CONTROL_FLOW);
    return inLoop || inBranch;
  }

  private operation(event: Event): void {
    const opcode = opcodeOf(event);
    if (!opcode) return;
    const owner = this.function(event.frame);
    if (event.kind === 'read' || event.kind === 'write') {
      const { root, variable } = event.cell;
      const stored = variable
        ? this.variable(variable)
        : (this.numbers.get(root) ??
          this.add(root, 'state-variable', 'variable', root.name, event.unit, event.span, 0));
      this.connect(owner, stored, STATE_ACCESS);
    }
    // One span can be both a read and a write, as in `list.push(x)`.
    const seen = event.kind === 'read' ? this.reads : this.effects;
    if (seen.has(event.span)) return;
    seen.add(event.span);
    const number = this.add(event, 'operation', 'operation', opcode, event.unit, event.span, depthOf(event));
    this.connect(owner, number, OPERATION);
    this.connectControl(event.frame, event.point, event.loop, number);
  }
}

function depthOf({ loop, frame }: Event): number {
  let depth = 0;
  for (let around = loop; around?.frame === frame; around = around.loop) depth++;
  return depth;
}

/** GasGAT's graph of a contract as it is linearised, with the library code that it reaches. */
export function buildGraph(contract: ContractAnalysis): SemanticGraph {
  const builder = new GraphBuilder();
  for (const variable of contract.model.stateVariables) {
    if (variable.mutability === 'mutable' || variable.mutability === 'transient') builder.variable(variable);
  }
  for (const trace of contract.ownTraces) builder.addTrace(trace);
  return builder.finish();
}
