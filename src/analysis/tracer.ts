import type { Problem } from '../core/result.ts';
import type { Span } from '../core/source-file.ts';
import {
  type Instruction,
  type IrFunction,
  type LoweredInvocation,
  type Owner,
  UNKNOWN_TYPE,
} from '../ir/instructions.ts';
import type { Lowering } from '../ir/lower.ts';
import { NONE } from '../semantics/collections.ts';
import type { Semantics } from '../semantics/model.ts';
import { constructorOf } from '../semantics/semantics.ts';
import type { ContractDefinition, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { Algebra } from './algebra.ts';
import type { Budget } from './budget.ts';
import type { Calculations } from './calculations.ts';
import { type Constants, Evaluator, type Values } from './evaluator.ts';
import type { Event, Frame } from './events.ts';
import { type Caller, Flow } from './flow.ts';
import type { Point } from './point.ts';
import { Recorder } from './recorder.ts';
import { Store } from './store.ts';
import { Source, type Term } from './term.ts';
import type { Terms } from './terms.ts';
import { type Exposure, Trace } from './trace.ts';

/** Past this many instructions, a function that the trace has already expanded is repeated, not expanded again. */
const EXPANSION_BUDGET = 12_000;
/** Past this many events, effects that the trace already has are not repeated either. */
const REPEAT_BUDGET = 30_000;
/** Once the program's budget is tight: a trace repeats effects only until it has looked through this many events. */
const TIGHT_REPEATS = 64;
const DEEPEST_CALL = 400;

export interface TracerSetting {
  semantics: Semantics;
  lowering: Lowering;
  calculations: Calculations;
  budget: Budget;
  terms: Terms;
  algebra: Algebra;
  constants: Constants;
  problems: Problem[];
}

/** The first expansion of a function in a trace. */
interface Expansion {
  /** Its events. `to` is undefined until it has ended. */
  from: number;
  to: number | undefined;
  entry: Point;
  exit: Point | undefined;
  /** Whether this expansion of the function, or a later one, is under way. */
  isActive: boolean;
}

/** What the `_` of a modifier runs: `definition` from its modifier number `from` inward. */
interface Placeholder {
  definition: FunctionDefinition;
  values: readonly Term[];
  from: number;
  frame: Frame;
  runs: number;
  results: readonly Term[];
}

const titleOf = (owner: Owner) => owner.name || (owner.kind === 'FunctionDefinition' ? owner.form : '');

/** Expands one root into a trace: follows calls, modifiers and constructors as `contract` links them. */
export class Tracer implements Caller {
  readonly trace: Trace;
  private readonly recorder: Recorder;
  private readonly store: Store;
  private readonly evaluator: Evaluator;
  private expansions: Map<FunctionDefinition | IrFunction, Expansion> | undefined = undefined;
  private overrides: Map<FunctionDefinition, FunctionDefinition> | undefined = undefined;
  private placeholder: Placeholder | undefined = undefined;
  /** How many functions are being expanded. */
  private depth = 0;
  private steps = 0;
  private repeated = 0;

  constructor(
    private readonly setting: TracerSetting,
    private readonly contract: ContractDefinition | undefined,
    owner: Owner,
    exposure: Exposure,
  ) {
    const { terms, algebra, semantics } = setting;
    const definition = owner.kind === 'FunctionDefinition' ? owner : undefined;
    const parameters = this.inputs(definition, exposure === 'entry' ? Source.Argument : Source.Input);
    const root: Frame = {
      owner,
      name: titleOf(owner),
      parent: undefined,
      site: owner,
      arguments: parameters,
      point: undefined,
      loop: undefined,
    };
    this.trace = new Trace(definition, exposure, root, algebra);
    this.trace.frames.push(root);
    this.recorder = new Recorder(this.trace, terms, algebra);
    this.store = new Store(this.recorder, semantics);
    this.evaluator = new Evaluator(this.recorder, this.store, setting.constants);
  }

  traceFunction(definition: FunctionDefinition): Trace {
    this.depth++;
    return this.finish(this.runModified(definition, this.trace.parameters, 0));
  }

  /** The value of a `constant`. */
  evaluate(variable: VariableDeclaration): Term {
    const { body } = this.setting.lowering.of(variable);
    return (body && this.run(body, NONE)[0]) ?? this.setting.terms.unknownName(variable.name);
  }

  /** Base arguments are worked out from the heir down, and then each contract is set up from the base up. */
  traceDeployment(linearization: readonly ContractDefinition[]): Trace {
    const { lowering } = this.setting;
    const given = new Map<ContractDefinition, readonly Term[]>();
    for (const contract of linearization) {
      const builder = constructorOf(contract);
      const values =
        given.get(contract) ??
        (builder === this.trace.definition ? this.trace.parameters : this.inputs(builder, Source.Input));
      given.set(contract, values);
      for (const owner of builder ? [contract, builder] : [contract]) {
        for (const { target, arguments: code } of lowering.of(owner).invocations) {
          if (target?.kind === 'ContractDefinition' && code)
            given.set(
              target,
              this.inRoot(owner, values, () => this.run(code, values)),
            );
        }
      }
    }
    for (const contract of linearization.toReversed()) {
      for (const member of contract.members) {
        if (member.kind === 'VariableDeclaration' && member.value && member.mutability !== 'constant')
          this.initialize(member);
      }
      const builder = constructorOf(contract);
      const values = given.get(contract) ?? [];
      if (builder) this.inRoot(builder, values, () => this.runModified(builder, values, 0));
    }
    return this.finish([]);
  }

  follow(instruction: Instruction, values: Values): Term {
    if (instruction.opcode === 'invoke')
      return this.invoke(instruction, this.evaluator.termsOf(instruction.operands, values));
    if (this.placeholder) this.runPlaceholder(this.placeholder);
    return this.setting.terms.zero;
  }

  private get isOverBudget(): boolean {
    return this.steps > EXPANSION_BUDGET || this.setting.budget.isTight;
  }

  private inputs(definition: FunctionDefinition | undefined, source: number): readonly Term[] {
    if (!definition?.parameters.length) return NONE;
    const { terms, semantics } = this.setting;
    return definition.parameters.map((parameter) => {
      const type = semantics.typeOfVariable(parameter);
      const term = terms.fresh('parameter', parameter.name, NONE, type, source);
      term.declaration = parameter;
      return parameter.location === 'storage' ? terms.slot(term, term, parameter.name, false, type) : term;
    });
  }

  private initialize(variable: VariableDeclaration): void {
    const { lowering, semantics, terms } = this.setting;
    const { body } = lowering.of(variable);
    this.inRoot(variable, [], () => {
      const [value] = body ? this.run(body, NONE) : [];
      const type = semantics.typeOfVariable(variable);
      if (value) this.store.write(terms.variable(variable, type), value, 'assign', type, variable);
      return [];
    });
  }

  private finish(results: readonly Term[]): Trace {
    const { trace, recorder } = this;
    if (recorder.alive) trace.exits.push(recorder.point);
    trace.returned.push(...this.store.snapshots(results));
    trace.finish(recorder.events);
    return trace;
  }

  private inRoot(owner: Owner, values: readonly Term[], body: () => readonly Term[]): readonly Term[] {
    const { root } = this.trace;
    if (owner === root.owner) return body();
    const { nameStart } = root.owner;
    const outer = this.enter(owner, titleOf(owner), { start: nameStart, end: nameStart }, values);
    const results = body();
    this.recorder.frame = outer;
    return results;
  }

  /** Opens a frame, and gives the one to go back to. */
  private enter(owner: Owner, name: string, site: Span, values: readonly Term[]): Frame {
    const { recorder } = this;
    const parent = recorder.frame;
    recorder.frame = { owner, name, parent, site, arguments: values, point: recorder.point, loop: recorder.loop };
    this.trace.frames.push(recorder.frame);
    return parent;
  }

  private run(code: IrFunction, parameters: readonly Term[]): readonly Term[] {
    if (!this.recorder.alive) return NONE;
    this.steps += code.instructions.length;
    this.setting.budget.spent += code.instructions.length;
    return new Flow(this.recorder, this.evaluator, this, code, parameters).run();
  }

  private dispatch(definition: FunctionDefinition, after?: ContractDefinition): FunctionDefinition {
    if (!this.contract || definition.container?.form === 'library') return definition;
    let target = after ? undefined : this.overrides?.get(definition);
    if (target) return target;
    target = this.setting.semantics.dispatch(this.contract, definition, after);
    this.trace.dispatches.push({ definition, after, target });
    this.overrides ??= new Map();
    if (!after) this.overrides.set(definition, target);
    return target;
  }

  /** Runs a function from its modifier number `from` inward. */
  private runModified(definition: FunctionDefinition, values: readonly Term[], from: number): readonly Term[] {
    const { body, invocations } = this.setting.lowering.of(definition);
    if (definition.damaged) this.trace.damaged = true;
    for (let at = from; at < invocations.length; at++) {
      const lowered = invocations[at] as LoweredInvocation;
      const { invocation, target } = lowered;
      if (target?.kind === 'ContractDefinition') continue;
      const given = lowered.arguments ? this.run(lowered.arguments, values) : NONE;
      const declared = target?.kind === 'FunctionDefinition' ? target : undefined;
      const modifier = declared && invocation.path.names.length === 1 ? this.dispatch(declared) : declared;
      const code = modifier && this.setting.lowering.of(modifier).body;
      if (modifier?.damaged) this.trace.damaged = true;
      if (code) {
        const { frame } = this.recorder;
        return this.runModifier(code, invocation, given, {
          definition,
          values,
          from: at + 1,
          frame,
          runs: 0,
          results: NONE,
        });
      }
      // In a constructor an unknown name is a missing base.
      if (definition.form !== 'constructor')
        this.recorder.unknown('modifier', invocation.path.names.join('.'), given, invocation);
    }
    return body ? this.run(body, values) : NONE;
  }

  private runModifier(code: IrFunction, site: Span, values: readonly Term[], inner: Placeholder): readonly Term[] {
    const outer = this.placeholder;
    this.placeholder = inner;
    this.enter(code.owner, code.name, site, values);
    this.run(code, values);
    this.recorder.frame = inner.frame;
    this.placeholder = outer;
    return inner.results;
  }

  private runPlaceholder(inner: Placeholder): void {
    const { recorder } = this;
    // Modifiers with several placeholders multiply, so they answer to the budget too.
    if (inner.runs++ > 0 && this.isOverBudget) {
      this.trace.isCut = true;
      return;
    }
    const modifierFrame = recorder.frame;
    recorder.frame = inner.frame;
    inner.results = this.runModified(inner.definition, inner.values, inner.from);
    recorder.frame = modifierFrame;
  }

  private invoke(instruction: Instruction, values: readonly Term[]): Term {
    const { callee } = instruction;
    if (!callee || callee.lookup === 'pointer') return this.invokePointer(instruction, values);
    if (callee.lookup === 'yul') return this.expand(instruction, callee.body, values);
    const after = callee.lookup === 'super' ? this.recorder.frame.owner.container : undefined;
    return this.call(
      instruction,
      callee.lookup === 'static' ? callee.definition : this.dispatch(callee.definition, after),
      values,
    );
  }

  private call(instruction: Instruction, target: FunctionDefinition, values: readonly Term[]): Term {
    if (this.setting.calculations.includes(target)) return this.calculate(instruction, target, values);
    if (!target.body) return this.recorder.unknown('call', target.name, this.store.snapshots(values), instruction.span);
    return this.expand(instruction, target, values);
  }

  private calculate({ span, type }: Instruction, target: FunctionDefinition, values: readonly Term[]): Term {
    const { frame: parent, point, loop } = this.recorder;
    this.trace.calculations.push({
      owner: target,
      name: target.name,
      parent,
      site: span,
      arguments: values,
      point,
      loop,
    });
    const inputs = this.store.snapshots(values);
    for (const value of values) if (value.kind === 'object') this.store.expose(value);
    return this.setting.terms.operation('calculated', inputs, type, this.setting.calculations.numberOf(target));
  }

  private invokePointer(instruction: Instruction, [pointer, ...values]: readonly Term[]): Term {
    const { recorder } = this;
    const options = pointer?.alternatives() ?? [];
    const start = recorder.point;
    const ends: Point[] = [];
    const results: Term[] = [];
    for (const { kind, declaration } of options) {
      recorder.alive = true;
      recorder.point = options.length > 1 ? recorder.newPoint([start], []) : start;
      const isKnown = kind === 'function' && declaration?.kind === 'FunctionDefinition';
      const result = isKnown
        ? this.call(instruction, this.dispatch(declaration), values)
        : recorder.unknown('call', 'a function pointer', values, instruction.span);
      if (!recorder.alive) continue;
      ends.push(recorder.point);
      results.push(result);
    }
    recorder.meet(ends);
    return recorder.choose(results, ends);
  }

  private expand(instruction: Instruction, callee: FunctionDefinition | IrFunction, values: readonly Term[]): Term {
    const { recorder, trace } = this;
    const { terms, problems, budget } = this.setting;
    const earlier = this.expansions?.get(callee);
    const isRoot = callee === trace.definition && trace.exposure !== 'deployment';
    if (this.depth >= DEEPEST_CALL) {
      trace.isCut = true;
      const message = `calls nest more than ${DEEPEST_CALL} deep here, so what lies beyond is analysed without its callers`;
      problems.push(recorder.frame.owner.unit.file.problem('limit', instruction.span.start, message));
    } else if (budget.isGone) this.leaveOut(instruction.span);
    else if (earlier?.to !== undefined && this.isOverBudget) this.repeat(earlier, earlier.to);
    else if (!earlier?.isActive && !isRoot) {
      const results = this.runCallee(callee, instruction.span, values, earlier ?? this.beginExpansion(callee));
      return results.length > 1 ? terms.fresh('tuple', '', results, UNKNOWN_TYPE, 0) : (results[0] ?? terms.zero);
    }
    return terms.mixed(this.store.snapshots(values), instruction.type);
  }

  private beginExpansion(callee: FunctionDefinition | IrFunction): Expansion {
    const { events, point } = this.recorder;
    const expansion: Expansion = { from: events.length, to: undefined, entry: point, exit: undefined, isActive: false };
    this.expansions ??= new Map();
    this.expansions.set(callee, expansion);
    return expansion;
  }

  private runCallee(
    callee: FunctionDefinition | IrFunction,
    site: Span,
    values: readonly Term[],
    first: Expansion,
  ): readonly Term[] {
    const { recorder } = this;
    const isYul = 'blocks' in callee;
    const outer = this.enter(isYul ? callee.owner : callee, callee.name, site, values);
    first.isActive = true;
    this.depth++;
    const results = isYul ? this.run(callee, values) : this.runModified(callee, values, 0);
    this.depth--;
    first.isActive = false;
    recorder.frame = outer;
    if (first.to === undefined) {
      first.to = recorder.events.length;
      first.exit = recorder.alive ? recorder.point : undefined;
    }
    return results;
  }

  /** The callee may hold the trace's checks, so their absence proves nothing. */
  private leaveOut(site: Span): void {
    const { trace, setting } = this;
    trace.isCut = true;
    trace.damaged = true;
    if (setting.budget.isReported) return;
    setting.budget.isReported = true;
    const message = 'the functions call each other too densely, so from here on each is analysed without its callees';
    setting.problems.push(this.recorder.frame.owner.unit.file.problem('limit', site.start, message));
  }

  /** Stands in for another expansion with the effects and the checks of the first. */
  private repeat({ from, entry, exit }: Expansion, to: number): void {
    const { recorder } = this;
    const { events, point } = recorder;
    const { isTight } = this.setting.budget;
    this.trace.isCut = true;
    if (events.length > REPEAT_BUDGET || to - from > REPEAT_BUDGET) return;
    recorder.actions++;
    if (!isTight || this.repeated < TIGHT_REPEATS) this.repeatEffects(events.slice(from, to));
    if (isTight && exit?.dominates(point)) return;
    const facts: Term[] = [];
    for (let known = exit; known && known.index > entry.index; known = known.dominator) facts.push(...known.facts);
    this.setting.budget.spent += facts.length;
    recorder.point = recorder.newPoint([point], [...new Set(facts)]);
  }

  private repeatEffects(originals: Event[]): void {
    const { trace } = this;
    const { events, point, loop } = this.recorder;
    const seen = new Set<Span>();
    this.repeated += originals.length;
    this.setting.budget.spent += originals.length;
    for (const event of originals) {
      if ((event.kind !== 'write' && event.kind !== 'call') || seen.has(event.span)) continue;
      seen.add(event.span);
      const copy: Event = { ...event, index: events.length, point, loop };
      trace.originals ??= new Map();
      trace.originals.set(copy, event);
      events.push(copy);
    }
  }
}
