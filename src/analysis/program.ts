import { faultOf } from '../core/errors.ts';
import type { Keeper } from '../core/once.ts';
import type { Problem } from '../core/result.ts';
import type { IrFunction, Owner } from '../ir/instructions.ts';
import { Lowering } from '../ir/lower.ts';
import { importersOf } from '../project/import-graph.ts';
import type { Semantics } from '../semantics/model.ts';
import { constructorOf } from '../semantics/semantics.ts';
import type { ContractDefinition, FunctionDefinition, SourceUnit, VariableDeclaration } from '../syntax/tree.ts';
import { Algebra } from './algebra.ts';
import { Budget } from './budget.ts';
import { Calculations } from './calculations.ts';
import { ContractAnalysis, ownersIn } from './contract.ts';
import type { Term } from './term.ts';
import { Terms } from './terms.ts';
import type { Exposure, Trace } from './trace.ts';
import { Tracer, type TracerSetting } from './tracer.ts';

/** Traces of one function kept for heirs to share. More rarely match, and searching them would cost time. */
const VARIANTS_KEPT = 8;
/** Libraries that call each other have no order that puts every caller first. */
const MOST_ROUNDS = 8;

/**
 * Of findings with one cause the first is shown, so the order of subjects must not be that of their files.
 * Contracts come before libraries, whose code they show in use, and simple ones before the rest.
 */
const bySubstance = ({ model: first }: ContractAnalysis, { model: second }: ContractAnalysis) =>
  Number(first.definition.form === 'library') - Number(second.definition.form === 'library') ||
  first.linearization.length - second.linearization.length ||
  first.functions.length - second.functions.length ||
  first.stateVariables.length - second.stateVariables.length;

/** Knows functions that hold nothing to report. */
export interface Sparing {
  /** For such a function: itself and all that it runs. */
  ownersRunBy(definition: FunctionDefinition, program: Program): Owner[] | undefined;
}

/** The analyses of one set of sources. */
export class Program implements TracerSetting, Keeper {
  kept: Keeper['kept'] = undefined;
  readonly problems: Problem[] = [];
  readonly terms = new Terms();
  readonly algebra = new Algebra(this.terms);
  readonly userUnits: SourceUnit[];
  readonly lowering: Lowering;
  readonly calculations: Calculations;
  readonly budget: Budget;
  /** The user's contracts and libraries, without interfaces. */
  readonly contracts: ContractAnalysis[] = [];
  readonly constants = {
    valueOf: (variable: VariableDeclaration) => this.constantValue(variable),
    nameOf: (term: Term) => this.constantNames.get(term),
  };
  private readonly spared = new Set<Owner>();
  private readonly constantValues = new Map<VariableDeclaration, Term>();
  private readonly constantNames = new Map<Term, string>();
  private readonly traces = new Map<FunctionDefinition, Trace[]>();
  private readonly analyses = new Map<ContractDefinition, ContractAnalysis>();
  private readonly heirs = new Map<ContractDefinition, ContractDefinition[]>();
  private readonly nameless = new Map<SourceUnit, ContractAnalysis>();
  private readonly unreached = new Map<ContractAnalysis, Trace[]>();

  constructor(
    readonly semantics: Semantics,
    private readonly sparing?: Sparing,
  ) {
    this.userUnits = semantics.sources.units.filter((unit) => this.isUsers(unit));
    this.lowering = new Lowering(semantics, this.problems);
    this.budget = new Budget(semantics.sources.units);
    this.calculations = new Calculations(this.lowering);
    for (const unit of this.userUnits) {
      for (const member of unit.members) {
        if (member.kind !== 'ContractDefinition' || member.form === 'interface') continue;
        const model = semantics.contract(member);
        const analysis = new ContractAnalysis(this, model);
        this.contracts.push(analysis);
        this.analyses.set(member, analysis);
        for (const base of model.linearization.slice(1)) {
          const heirs = this.heirs.get(base);
          if (heirs) heirs.push(member);
          else this.heirs.set(base, [member]);
        }
      }
    }
  }

  isUsers(unit: SourceUnit): boolean {
    return this.semantics.sources.userUnits.has(unit);
  }

  /** Undefined for an interface or a dependency. */
  analysisOf(contract: ContractDefinition): ContractAnalysis | undefined {
    return this.analyses.get(contract);
  }

  /** The user's contracts that inherit from it, directly or not. */
  heirsOf(contract: ContractDefinition): readonly ContractDefinition[] {
    return this.heirs.get(contract) ?? [];
  }

  /**
   * What rules run on. Together their traces hold all of the user's code: each function is seen through the
   * entry points that reach it, or else alone. Free functions come as a library without a name.
   */
  get subjects(): ContractAnalysis[] {
    return this.subjectsIn(this.userUnits);
  }

  /** The only subjects that can run or name something of these files. */
  subjectsAround(units: Iterable<SourceUnit>): ContractAnalysis[] {
    return this.subjectsIn(importersOf(this.semantics.sources, units).filter((unit) => this.isUsers(unit)));
  }

  /** The IR of the user's functions and initial values. */
  get code(): IrFunction[] {
    return this.codeIn(this.userUnits);
  }

  /** Whether the function is known to hold nothing to report, so that it need not be lowered. */
  isSpared(owner: Owner): boolean {
    return this.spared.has(owner);
  }

  codeIn(units: readonly SourceUnit[]): IrFunction[] {
    if (this.sparing) this.traceLeftovers(this.userUnits);
    const code: IrFunction[] = [];
    for (const unit of units) {
      for (const outer of unit.members) {
        for (const member of outer.kind === 'ContractDefinition' ? outer.members : [outer]) {
          if (member.kind !== 'FunctionDefinition' && (member.kind !== 'VariableDeclaration' || !member.value))
            continue;
          if (!this.spared.has(member)) for (const part of this.lowering.of(member).parts) code.push(part);
        }
      }
    }
    return code;
  }

  /** A base whose entry points all stand unchanged in one heir has nothing to show that the heir does not. */
  private isRepeatedByHeir({ definition, entries }: ContractAnalysis): boolean {
    return this.heirsOf(definition).some((heir) => {
      const analysis = this.analysisOf(heir);
      const inherited = new Set(analysis?.isWhole ? analysis.entries : []);
      return analysis?.isWhole && entries.every((entry) => inherited.has(entry));
    });
  }

  unreachedIn(contract: ContractAnalysis): Trace[] {
    if (!this.unreached.has(contract)) this.subjectsAround([contract.definition.unit]);
    return this.unreached.get(contract) ?? [];
  }

  private subjectsIn(units: readonly SourceUnit[]): ContractAnalysis[] {
    return this.traceLeftovers(units)
      .filter(
        (contract) => this.unreachedIn(contract).length > 0 || (contract.isWhole && !this.isRepeatedByHeir(contract)),
      )
      .sort(bySubstance);
  }

  /** Returns the contracts of `units`, which must hold every file of the user's that imports one of them. */
  private traceLeftovers(units: readonly SourceUnit[]): ContractAnalysis[] {
    const within = new Set(units);
    const all = [
      ...this.contracts.filter(({ definition }) => within.has(definition.unit)),
      ...units.flatMap((unit) => this.freeFunctions(unit) ?? []),
    ];
    const fresh = new Set(all.filter((contract) => !this.unreached.has(contract)));
    if (fresh.size === 0) return all;
    const entered = new Set<Owner>();
    for (const contract of all) if (contract.isWhole) ownersIn(contract.outerTraces, entered);
    for (const contract of fresh) this.unreached.set(contract, []);
    const isSpared = this.sparing && this.spare.bind(this);
    // Callers tend to come after what they use, and heirs always do, so going backward finds the most context.
    const order = all.toReversed();
    let reached: Set<Owner>;
    let rounds = 0;
    do {
      reached = new Set(entered);
      for (const contract of order) {
        if (!fresh.has(contract)) ownersIn(this.unreachedIn(contract), reached);
        else this.unreached.set(contract, contract.traceRemaining(reached, isSpared));
      }
    } while (++rounds < MOST_ROUNDS && this.putCallersFirst(order));
    if (this.spared.size > 0) for (const owner of reached) this.spared.delete(owner);
    return all;
  }

  /** Moves to the end each contract with a function that was traced alone before its caller. False if there is none. */
  private putCallersFirst(order: ContractAnalysis[]): boolean {
    const called = new Set<Owner>();
    const early = new Set<ContractAnalysis>();
    for (const contract of order.toReversed()) {
      const traces = this.unreachedIn(contract);
      if (traces.some(({ root }) => called.has(root.owner))) early.add(contract);
      ownersIn(traces, called);
    }
    order.sort((first, second) => Number(early.has(first)) - Number(early.has(second)));
    return early.size > 0;
  }

  private spare(definition: FunctionDefinition): boolean {
    if (this.spared.has(definition)) return true;
    const owners = this.sparing?.ownersRunBy(definition, this);
    for (const owner of owners ?? []) this.spared.add(owner);
    return owners !== undefined;
  }

  /** Undefined if the expansion failed, which is listed in `problems`. */
  trace(definition: FunctionDefinition, contract: ContractDefinition, exposure: Exposure): Trace | undefined {
    const variants = this.traces.get(definition) ?? [];
    const shared = variants.find(
      (trace) =>
        trace.exposure === exposure &&
        trace.dispatches.every(
          (call) => this.semantics.dispatch(contract, call.definition, call.after) === call.target,
        ),
    );
    if (shared) return shared;
    const trace = this.contained(definition, () =>
      new Tracer(this, contract.form === 'library' ? undefined : contract, definition, exposure).traceFunction(
        definition,
      ),
    );
    if (trace) this.traces.set(definition, [trace, ...variants.slice(0, VARIANTS_KEPT - 1)]);
    return trace;
  }

  traceDeployment(contract: ContractDefinition): Trace | undefined {
    const owner = constructorOf(contract) ?? contract;
    return this.contained(owner, () =>
      new Tracer(this, contract, owner, 'deployment').traceDeployment(this.semantics.contract(contract).linearization),
    );
  }

  /** A failure costs one function or contract, not the run. */
  contained<Result>(owner: Owner, job: () => Result): Result | undefined {
    try {
      return job();
    } catch (error) {
      const { kind, cause } = faultOf(error);
      const message = `${owner.name || 'this function'} could not be analysed: ${cause}`;
      this.problems.push(owner.unit.file.problem(kind, owner.nameStart, message));
      return undefined;
    }
  }

  private constantValue(variable: VariableDeclaration): Term {
    let value = this.constantValues.get(variable);
    if (value) return value;
    // A constant that refers to itself finds this.
    this.constantValues.set(variable, this.terms.unknownName(variable.name));
    value = new Tracer(this, undefined, variable, 'internal').evaluate(variable);
    this.constantValues.set(variable, value);
    if (value.kind !== 'constant' || value.value > 0xffffn) this.constantNames.set(value, variable.name);
    return value;
  }

  private freeFunctions(unit: SourceUnit): ContractAnalysis | undefined {
    const functions = unit.members.filter((member) => member.kind === 'FunctionDefinition');
    if (functions.length === 0 || this.nameless.has(unit)) return this.nameless.get(unit);
    const definition: ContractDefinition = {
      kind: 'ContractDefinition',
      form: 'library',
      name: '',
      nameStart: 0,
      start: 0,
      end: 0,
      unit,
      container: undefined,
      abstract: false,
      damaged: false,
      bases: [],
      layoutBase: undefined,
      members: functions,
    };
    const analysis = new ContractAnalysis(this, {
      definition,
      linearization: [definition],
      hasMissingBase: false,
      deployable: false,
      functions,
      stateVariables: [],
    });
    this.nameless.set(unit, analysis);
    return analysis;
  }
}
