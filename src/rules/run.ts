import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import type { Trace } from '../analysis/trace.ts';
import { faultOf } from '../core/errors.ts';
import { CONFIDENCES, SEVERITIES } from '../core/result.ts';
import type { IrFunction } from '../ir/instructions.ts';
import { append } from '../semantics/collections.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Observation, Report, Rule } from './rule.ts';
import { type Survey, surveyOf, traitsOfCode } from './traits.ts';

export interface RuleObservation extends Observation {
  rule: Rule;
  /** All the observations that this one stands for, if there are several. */
  merged?: RuleObservation[];
}

/** What rules of each scope run on. By default, all of the user's code. */
export interface Scope {
  subjects: readonly ContractAnalysis[];
  units: readonly SourceUnit[];
}

/** The lower, the worse. */
export const rank = ({ rule, severity, confidence }: RuleObservation) =>
  SEVERITIES.indexOf(severity ?? rule.severity) * CONFIDENCES.length + CONFIDENCES.indexOf(confidence ?? 'likely');

function mergeBy(observations: RuleObservation[], keyOf: (observation: RuleObservation) => unknown): RuleObservation[] {
  const groups = new Map<unknown, RuleObservation[]>();
  for (const observation of observations) append(groups, keyOf(observation), observation);
  return [...groups.values()].map((group) => {
    const worst = group.reduce((kept, other) => (rank(other) < rank(kept) ? other : kept));
    return group.length === 1 ? worst : { ...worst, merged: group.flatMap((one) => one.merged ?? one) };
  });
}

/** One root cause is one finding, however many heirs or callers show it. */
export function merge(observations: RuleObservation[]): RuleObservation[] {
  if (observations.length < 2) return observations;
  const byCause = mergeBy(observations, (observation) => observation.cause ?? observation);
  return mergeBy(byCause, ({ at: { unit, span } }) => `${span.start}:${span.end}:${unit.file.path}`);
}

/** One observation for each finding. */
export function runRules(program: Program, rules: readonly Rule[], scope?: Scope): RuleObservation[] {
  return observeByRule(program, rules, scope).flatMap(merge);
}

/** Every site that a rule reports, before those with one cause are merged. Heirs may repeat a site. */
export function observe(program: Program, rules: readonly Rule[], scope?: Scope): RuleObservation[] {
  return observeByRule(program, rules, scope).flat();
}

/** Collects what one rule finds. A failure costs only its findings in that one contract, trace, function or file. */
class Observer {
  readonly found: RuleObservation[] = [];
  readonly needs: number;
  private readonly report: Report;
  private contract: ContractAnalysis | undefined = undefined;

  constructor(
    private readonly program: Program,
    private readonly rule: Rule,
  ) {
    this.needs = rule.needs ?? 0;
    this.report = this.add.bind(this);
  }

  visitContract(contract: ContractAnalysis, { traces, traits }: Survey): void {
    const { rule, needs, report } = this;
    this.contract = contract;
    if (rule.scope === 'contract') {
      try {
        rule.check(contract, report);
      } catch (error) {
        this.fail(contract.definition.unit, contract.definition.nameStart, error);
      }
    } else if (rule.scope === 'trace') {
      for (let at = 0; at < traces.length; at++) {
        if (((traits[at] as number) & needs) !== needs) continue;
        try {
          rule.check(traces[at] as Trace, report, contract);
        } catch (error) {
          this.fail(contract.definition.unit, contract.definition.nameStart, error);
        }
      }
    }
  }

  visitFunction(code: IrFunction): void {
    try {
      if (this.rule.scope === 'function') this.rule.check(code, this.report, this.program);
    } catch (error) {
      this.fail(code.unit, code.owner.nameStart, error);
    }
  }

  visitUnit(unit: SourceUnit): void {
    try {
      if (this.rule.scope === 'unit') this.rule.check(unit, this.report, this.program);
    } catch (error) {
      this.fail(unit, 0, error);
    }
  }

  private add(observation: Observation): void {
    const { rule, contract } = this;
    if (!this.program.isUsers(observation.at.unit)) return;
    // Each rule writes its observations in another shape, and all that reads them is faster with one.
    const { at, message, severity, confidence, steps, subjects, cause, weight, saving, rewrite } =
      contract && rule.review ? rule.review(observation, contract) : observation;
    this.found.push({
      rule,
      at,
      message,
      severity,
      confidence,
      steps,
      subjects,
      cause,
      weight,
      saving,
      rewrite,
      merged: undefined,
    });
  }

  private fail(unit: SourceUnit, offset: number, error: unknown): void {
    const { kind, cause } = faultOf(error);
    const message = `the rule ${this.rule.id} failed here: ${cause}`;
    this.program.problems.push(unit.file.problem(kind, offset, message));
  }
}

export const readsTraces = ({ scope }: Rule) => scope === 'contract' || scope === 'trace';

/** All rules see one subject before the next, while it is in the processor's cache. */
function observeByRule(
  program: Program,
  rules: readonly Rule[],
  { subjects, units }: Scope = { subjects: program.subjects, units: program.userUnits },
): RuleObservation[][] {
  const ofContracts: Observer[] = [];
  const ofFunctions: Observer[] = [];
  const ofUnits: Observer[] = [];
  const found = rules.map((rule) => {
    const observer = new Observer(program, rule);
    (readsTraces(rule) ? ofContracts : rule.scope === 'function' ? ofFunctions : ofUnits).push(observer);
    return observer.found;
  });
  for (const contract of ofContracts.length > 0 ? subjects : []) {
    const survey = contract.once(surveyOf);
    for (const observer of ofContracts)
      if ((survey.all & observer.needs) === observer.needs) observer.visitContract(contract, survey);
  }
  for (const code of ofFunctions.length > 0 ? program.codeIn(units) : []) {
    const traits = traitsOfCode(code);
    for (const observer of ofFunctions) if ((traits & observer.needs) === observer.needs) observer.visitFunction(code);
  }
  for (const unit of units) for (const observer of ofUnits) observer.visitUnit(unit);
  return found.filter((observations) => observations.length > 0);
}
