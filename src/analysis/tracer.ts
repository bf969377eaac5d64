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
import type { Semantics } from '../semantics/model.ts';
import { constructorOf } from '../semantics/semantics.ts';
import type { ContractDefinition, FunctionDefinition, VariableDeclaration } from '../syntax/tree.ts';
import type { Algebra } from './algebra.ts';
import type { Calculations } from './calculations.ts';
import { type Constants, Evaluator, type Values } from './evaluator.ts';
import type { Event, Frame } from './events.ts';
import { Flow } from './flow.ts';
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
const DEEPEST_CALL = 400;

export interface TracerSetting {
  semantics: Semantics;
  lowering: Lowering;
  calculations: Calculations;
  terms: Terms;
  algebra: Algebra;
  constants: Constants;
  problems: Problem[];
}

interface Expansion {
  events: [from: number, to: number];
  entry: Point;
  exit: Point | undefined;
}

const titleOf = (owner: Owner) => owner.name || (owner.kind === 'FunctionDefinition' ? owner.form : '');

/** Expands one root into a trace: follows calls, modifiers and constructors as `contract` links them. */
export class Tracer {
  readonly trace: Trace;
  private readonly recorder: Recorder;
  private readonly store: Store;
  private readonly evaluator: Evaluator;
  private readonly active = new Set<FunctionDefinition | IrFunction>();
  private readonly expansions = new Map<FunctionDefinition | IrFunction, Expansion>();
  private readonly overrides = new Map<FunctionDefinition, FunctionDefinition>();
  private placeholder: (() => void) | undefined;
  private steps = 0;
  private readonly step = this.evaluateStep.bind(this);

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
    this.active.add(definition);
    return this.finish(this.runModified(definition, this.trace.parameters, 0));
  }

  /** The value of a `constant`. */
  evaluate(variable: VariableDeclaration): Term {
    const { body } = this.setting.lowering.of(variable);
    return (body && this.run(body, [])[0]) ?? this.setting.terms.unknownName(variable.name);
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

  private inputs(definition: FunctionDefinition | undefined, source: number): Term[] {
    const { terms, semantics } = this.setting;
    return (definition?.parameters ?? []).map((parameter) => {
      const type = semantics.typeOfVariable(parameter);
      const term = terms.fresh('parameter', parameter.name, [], type, source);
      term.declaration = parameter;
      return parameter.location === 'storage' ? terms.slot(term, term, parameter.name, false, type) : term;
    });
  }

  private initialize(variable: VariableDeclaration): void {
    const { lowering, semantics, terms } = this.setting;
    const { body } = lowering.of(variable);
    this.inRoot(variable, [], () => {
      const [value] = body ? this.run(body, []) : [];
      const type = semantics.typeOfVariable(variable);
      if (value) this.store.write(terms.variable(variable, type), value, 'assign', type, variable);
      return [];
    });
  }

  private finish(results: Term[]): Trace {
    const { trace, recorder } = this;
    if (recorder.alive) trace.exits.push(recorder.point);
    for (const result of results) trace.returned.push(this.store.snapshot(result));
    trace.finish(recorder.events);
    return trace;
  }

  private inRoot(owner: Owner, values: readonly Term[], body: () => Term[]): Term[] {
    const { root } = this.trace;
    if (owner === root.owner) return body();
    return this.inFrame(
      owner,
      titleOf(owner),
      { start: root.owner.nameStart, end: root.owner.nameStart },
      values,
      body,
    );
  }

  private inFrame(owner: Owner, name: string, site: Span, values: readonly Term[], body: () => Term[]): Term[] {
    const { recorder } = this;
    const parent = recorder.frame;
    recorder.frame = { owner, name, parent, site, arguments: values, point: recorder.point, loop: recorder.loop };
    this.trace.frames.push(recorder.frame);
    const results = body();
    recorder.frame = parent;
    return results;
  }

  private run(code: IrFunction, parameters: readonly Term[]): Term[] {
    if (!this.recorder.alive) return [];
    this.steps += code.instructions.length;
    return new Flow(this.recorder, code, parameters, this.step).run();
  }

  private evaluateStep(instruction: Instruction, values: Values): Term {
    if (instruction.opcode === 'invoke') return this.invoke(instruction, this.evaluator.operands(instruction, values));
    if (instruction.opcode !== 'placeholder') return this.evaluator.evaluate(instruction, values);
    this.placeholder?.();
    return this.setting.terms.zero;
  }

  private dispatch(definition: FunctionDefinition, after?: ContractDefinition): FunctionDefinition {
    if (!this.contract || definition.container?.form === 'library') return definition;
    let target = after ? undefined : this.overrides.get(definition);
    if (target) return target;
    target = this.setting.semantics.dispatch(this.contract, definition, after);
    this.trace.dispatches.push({ definition, after, target });
    if (!after) this.overrides.set(definition, target);
    return target;
  }

  /** Runs a function from its modifier number `from` inward. */
  private runModified(definition: FunctionDefinition, values: readonly Term[], from: number): Term[] {
    const { body, invocations } = this.setting.lowering.of(definition);
    if (definition.damaged) this.trace.damaged = true;
    for (let at = from; at < invocations.length; at++) {
      const lowered = invocations[at] as LoweredInvocation;
      const { invocation, target } = lowered;
      if (target?.kind === 'ContractDefinition') continue;
      const given = lowered.arguments ? this.run(lowered.arguments, values) : [];
      const declared = target?.kind === 'FunctionDefinition' ? target : undefined;
      const modifier = declared && invocation.path.names.length === 1 ? this.dispatch(declared) : declared;
      const code = modifier && this.setting.lowering.of(modifier).body;
      if (modifier?.damaged) this.trace.damaged = true;
      if (code) return this.runModifier(code, invocation, given, () => this.runModified(definition, values, at + 1));
      // In a constructor an unknown name is a missing base.
      if (definition.form !== 'constructor')
        this.recorder.unknown('modifier', invocation.path.names.join('.'), given, invocation);
    }
    return body ? this.run(body, values) : [];
  }

  private runModifier(code: IrFunction, site: Span, values: Term[], inner: () => Term[]): Term[] {
    const { recorder } = this;
    const outer = this.placeholder;
    const functionFrame = recorder.frame;
    let results: Term[] = [];
    let runs = 0;
    const placeholder = () => {
      // Modifiers with several placeholders multiply, so they answer to the budget too.
      if (runs++ > 0 && this.steps > EXPANSION_BUDGET) {
        this.trace.isCut = true;
        return;
      }
      const modifierFrame = recorder.frame;
      recorder.frame = functionFrame;
      results = inner();
      recorder.frame = modifierFrame;
      this.placeholder = placeholder;
    };
    this.placeholder = placeholder;
    this.inFrame(code.owner, code.name, site, values, () => this.run(code, values));
    this.placeholder = outer;
    return results;
  }

  private invoke(instruction: Instruction, values: Term[]): Term {
    const { callee, span } = instruction;
    if (!callee || callee.lookup === 'pointer') return this.invokePointer(instruction, values);
    if (callee.lookup === 'yul') {
      const { body } = callee;
      return this.expand(instruction, body, values, () =>
        this.inFrame(body.owner, body.name, span, values, () => this.run(body, values)),
      );
    }
    const after = callee.lookup === 'super' ? this.recorder.frame.owner.container : undefined;
    return this.call(
      instruction,
      callee.lookup === 'static' ? callee.definition : this.dispatch(callee.definition, after),
      values,
    );
  }

  private call(instruction: Instruction, target: FunctionDefinition, values: Term[]): Term {
    const { span } = instruction;
    if (this.setting.calculations.includes(target)) return this.calculate(instruction, target, values);
    if (!target.body)
      return this.recorder.unknown(
        'call',
        target.name,
        values.map((value) => this.store.snapshot(value)),
        span,
      );
    return this.expand(instruction, target, values, () =>
      this.inFrame(target, target.name, span, values, () => this.runModified(target, values, 0)),
    );
  }

  private calculate({ span, type }: Instruction, target: FunctionDefinition, values: Term[]): Term {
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
    const inputs = values.map((value) => this.store.snapshot(value));
    for (const value of values) if (value.kind === 'object') this.store.expose(value);
    return this.setting.terms.operation('calculated', inputs, type, this.setting.calculations.numberOf(target));
  }

  private invokePointer(instruction: Instruction, [pointer, ...values]: Term[]): Term {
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

  private expand(
    instruction: Instruction,
    callee: FunctionDefinition | IrFunction,
    values: Term[],
    body: () => Term[],
  ): Term {
    const { recorder, active } = this;
    const { terms, problems } = this.setting;
    const earlier = this.expansions.get(callee);
    if (active.size >= DEEPEST_CALL) {
      this.trace.isCut = true;
      const message = `calls nest more than ${DEEPEST_CALL} deep here, so what lies beyond is analysed without its callers`;
      problems.push(recorder.frame.owner.unit.file.problem('limit', instruction.span.start, message));
    } else if (earlier && this.steps > EXPANSION_BUDGET) this.repeat(earlier);
    else if (!active.has(callee)) {
      const entry = recorder.point;
      const from = recorder.events.length;
      active.add(callee);
      const results = body();
      active.delete(callee);
      if (!earlier)
        this.expansions.set(callee, {
          events: [from, recorder.events.length],
          entry,
          exit: recorder.alive ? recorder.point : undefined,
        });
      return results.length === 1 && results[0]
        ? results[0]
        : results.length === 0
          ? terms.zero
          : terms.fresh('tuple', '', results, UNKNOWN_TYPE, 0);
    }
    return terms.mixed(
      values.map((value) => this.store.snapshot(value)),
      instruction.type,
    );
  }

  /** Stands in for another expansion with the effects and the checks of the first. */
  private repeat({ events: [from, to], entry, exit }: Expansion): void {
    const { recorder, trace } = this;
    const { events, point, loop } = recorder;
    trace.isCut = true;
    if (events.length > REPEAT_BUDGET || to - from > REPEAT_BUDGET) return;
    const seen = new Set<Span>();
    for (const event of events.slice(from, to)) {
      if ((event.kind !== 'write' && event.kind !== 'call') || seen.has(event.span)) continue;
      seen.add(event.span);
      const copy: Event = { ...event, index: events.length, point, loop };
      trace.originals.set(copy, event);
      events.push(copy);
    }
    const facts: Term[] = [];
    for (let known = exit; known && known.index > entry.index; known = known.dominator) facts.push(...known.facts);
    recorder.point = recorder.newPoint([point], facts);
    recorder.actions++;
  }
}
