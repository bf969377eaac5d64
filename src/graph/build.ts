import type { ContractAnalysis } from '../analysis/contract.ts';
import type { ConditionEvent, Event, Frame, LoopEvent } from '../analysis/events.ts';
import type { Point } from '../analysis/point.ts';
import type { Trace } from '../analysis/trace.ts';
import type { Span } from '../core/source-file.ts';
import type { SourceUnit, VariableDeclaration } from '../syntax/tree.ts';
import { type AdviceIndex, chargeAdvice, type NodeFinder } from './advice.ts';
import { entryFeatures, surePerItem } from './entry-features.ts';
import { type DescribedNode, FEATURE, nodeFeatures } from './features.ts';
import { growsWithData } from './frequency.ts';
import { Meter } from './meter.ts';
import { Slots } from './slots.ts';
import { type Charge, EDGE_TYPES, type SemanticGraph } from './types.ts';

const CALL = EDGE_TYPES.indexOf('call');
const CONTROL_FLOW = EDGE_TYPES.indexOf('control-flow');
const STATE_ACCESS = EDGE_TYPES.indexOf('state-access');
const OPERATION = EDGE_TYPES.indexOf('operation');
const NO_CONTEXT = new Float32Array(0);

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
  /** One span can be both a read and a write, as in `list.push(x)`. */
  private readonly reads = new Map<Span, number>();
  private readonly effects = new Map<Span, number>();
  private readonly seenEdges = new Set<number>();
  private readonly sources: number[] = [];
  private readonly targets: number[] = [];
  private readonly types: number[] = [];
  /** For each point of the current trace, the innermost branch that it depends on. */
  private branches: (ConditionEvent | undefined)[] = [];
  private readonly entries: SemanticGraph['entries'] = [];
  private readonly charges: Charge[] = [];
  private readonly slots: Slots;
  private readonly finder: NodeFinder = {
    ofFrame: (frame) => this.function(frame),
    ofEvent: (event) =>
      event.kind === 'loop' ? this.numbers.get(event.span) : this.operationsLike(event).get(event.span),
    ofVariable: (variable) => this.numbers.get(variable) ?? 0,
  };

  constructor(
    private readonly contract: ContractAnalysis,
    private readonly advice: AdviceIndex,
  ) {
    this.slots = new Slots(contract);
  }

  variable(variable: VariableDeclaration): number {
    return (
      this.numbers.get(variable) ??
      this.add(variable, 'state-variable', 'variable', variable.name, variable.unit, variable, 0)
    );
  }

  addTrace(trace: Trace): void {
    const { points, frames, calculations, events } = trace;
    this.branches = new Array(points.length);
    for (let at = 0; at < points.length; at++) {
      const { cause, dominator } = points[at] as Point;
      this.branches[at] = isBranch(cause) ? cause : dominator && this.branches[dominator.index];
    }
    for (let at = 0; at < frames.length; at++) this.addFrame(frames[at] as Frame);
    for (let at = 0; at < calculations.length; at++) this.addFrame(calculations[at] as Frame);
    if (events.length === 0 && !trace.definition) return;
    const { charges } = this;
    const { program } = this.contract;
    const first = charges.length;
    const root = { entry: this.enter(trace), node: this.function(trace.root) };
    const meter = new Meter(trace, this.slots, (loop) => program.isUsers(loop.unit), root, charges);
    for (let at = 0; at < events.length; at++) {
      const event = events[at] as Event;
      if (event.kind === 'loop' || (event.kind === 'condition' && event.form === 'if')) this.control(event);
      const opcode = opcodeOf(event);
      if (opcode) meter.operation(event, this.operation(event, opcode, trace), this.function(event.frame));
      else meter.step(event);
    }
    if (root.entry >= 0 && this.advice.size > 0)
      chargeAdvice(trace, this.advice, meter, this.finder, charges.slice(first));
  }

  finish(): SemanticGraph {
    const { nodes, entries, charges } = this;
    return {
      nodes,
      entries,
      charges,
      nodeCount: nodes.length,
      features: nodeFeatures(nodes, this.sources, this.targets, charges),
      edgeSources: new Int32Array(this.sources),
      edgeTargets: new Int32Array(this.targets),
      edgeTypes: new Uint8Array(this.types),
      entryNodes: new Int32Array(entries.map(({ trace }) => this.function(trace.root))),
      entryFeatures: entryFeatures(entries, charges),
      surePerItem: surePerItem(entries.length, charges),
      context: NO_CONTEXT,
    };
  }

  private addFrame(frame: Frame): void {
    const { parent, point } = frame;
    // Initial values belong to the deployment's node, which a contract that sets nothing does not get.
    if (frame.owner.kind !== 'FunctionDefinition' || (point && !point.succeeds)) return;
    const callee = this.function(frame);
    if (!parent || !point) return;
    this.connect(this.function(parent), callee, CALL);
    this.connectControl(parent, point, frame.loop, callee);
  }

  /** A library has no entry points, so its functions stand in for them. A function that always reverts is left out. */
  private enter(trace: Trace): number {
    const { definition, exposure, exits } = trace;
    const isEntry = exposure === 'entry' || this.contract.definition.form === 'library';
    if (!definition || definition.form === 'modifier' || !isEntry || exits.length === 0) return -1;
    const known = this.contract.program.semantics.signatureOf(definition);
    const signature = known ?? (definition.form === 'function' ? `${definition.name}(…)` : `${definition.form}()`);
    return this.entries.push({ trace, signature }) - 1;
  }

  private flag(node: number, column: number): void {
    const flags = this.nodes[node]?.flags;
    if (flags && !flags.includes(column)) flags.push(column);
  }

  private operationsLike({ kind }: Event): Map<Span, number> {
    return kind === 'read' ? this.reads : this.effects;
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
        span,
        loopDepth,
        definition: undefined,
        flags: kind === 'loop' || kind === 'modifier' ? [FEATURE[kind]] : [],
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
    if (isLoop && growsWithData(event)) this.flag(number, FEATURE.growing);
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

  private operation(event: Event, opcode: string, { exposure }: Trace): number {
    const owner = this.function(event.frame);
    if (event.kind === 'read' || event.kind === 'write') {
      const { root, variable } = event.cell;
      const stored = variable
        ? this.variable(variable)
        : (this.numbers.get(root) ??
          this.add(root, 'state-variable', 'variable', root.name, event.unit, event.span, 0));
      this.connect(owner, stored, STATE_ACCESS);
      const set = exposure === 'deployment' ? FEATURE.setAtDeployment : FEATURE.setLater;
      this.flag(stored, event.kind === 'read' ? FEATURE.read : set);
      if (event.cell.keyed) this.flag(stored, FEATURE.keyed);
    }
    const known = this.operationsLike(event).get(event.span);
    if (known !== undefined) return known;
    const number = this.add(event, 'operation', 'operation', opcode, event.unit, event.span, depthOf(event));
    this.connect(owner, number, OPERATION);
    this.connectControl(event.frame, event.point, event.loop, number);
    this.operationsLike(event).set(event.span, number);
    const { flags } = this.nodes[number] as DescribedNode;
    if (event.kind === 'call') flags.push(event.isQuery ? FEATURE.query : FEATURE.CALL);
    if (event.kind === 'emit') flags.push(FEATURE.LOG);
    if (event.kind === 'read' || event.kind === 'write') {
      flags.push(event.kind === 'read' ? FEATURE.SLOAD : FEATURE.SSTORE);
      if (event.cell.keyed) flags.push(FEATURE.keyed);
      if (this.slots.isFilled(event)) flags.push(FEATURE.setAtDeployment);
    }
    return number;
  }
}

function depthOf({ loop, frame }: Event): number {
  let depth = 0;
  for (let around = loop; around?.frame === frame; around = around.loop) depth++;
  return depth;
}

/** GasGAT's graph of a contract as it is linearised, with the library code that it reaches. */
export function buildGraph(contract: ContractAnalysis, advice: AdviceIndex = new Map()): SemanticGraph {
  const builder = new GraphBuilder(contract, advice);
  for (const variable of contract.model.stateVariables) {
    if (variable.mutability === 'mutable' || variable.mutability === 'transient') builder.variable(variable);
  }
  for (const trace of contract.ownTraces) builder.addTrace(trace);
  return builder.finish();
}
