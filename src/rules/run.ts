import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import { CONFIDENCES, SEVERITIES } from '../core/result.ts';
import type { Instruction, IrFunction } from '../ir/instructions.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Observation, Report, Rule } from './rule.ts';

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
  for (const observation of observations) {
    const key = keyOf(observation);
    const group = groups.get(key);
    if (group) group.push(observation);
    else groups.set(key, [observation]);
  }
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

/** One pass over all instructions serves every rule that looks for a few kinds. */
function indexByName(functions: IrFunction[], rules: readonly Rule[]): Map<string, IrFunction[]> {
  const names = rules.flatMap((rule) => (rule.scope === 'function' && rule.needs) || []);
  const index = new Map<string, IrFunction[]>(names.map((name) => [name, []]));
  for (const code of functions) {
    const { instructions } = code;
    for (let at = 0; at < instructions.length; at++) {
      const { name } = instructions[at] as Instruction;
      const users = name === '' ? undefined : index.get(name);
      if (users && users.at(-1) !== code) users.push(code);
    }
  }
  return index;
}

/** One observation for each finding. */
export function runRules(program: Program, rules: readonly Rule[], scope?: Scope): RuleObservation[] {
  return observeByRule(program, rules, scope).flatMap(merge);
}

/** Every site that a rule reports, before those with one cause are merged. Heirs may repeat a site. */
export function observe(program: Program, rules: readonly Rule[], scope?: Scope): RuleObservation[] {
  return observeByRule(program, rules, scope).flat();
}

/** A rule that fails costs only its findings in that one contract, function or file. */
function observeByRule(
  program: Program,
  rules: readonly Rule[],
  { subjects, units }: Scope = { subjects: program.subjects, units: program.userUnits },
): RuleObservation[][] {
  const functions = rules.some((rule) => rule.scope === 'function') ? program.codeIn(units) : [];
  const byName = indexByName(functions, rules);
  return rules.map((rule) => {
    const found: RuleObservation[] = [];
    const report: Report = (observation) => {
      if (program.isUsers(observation.at.unit)) found.push({ ...observation, rule });
    };
    const fail = (unit: SourceUnit, offset: number, error: unknown) =>
      program.problems.push(
        unit.file.problem('internal', offset, `the rule ${rule.id} failed here: ${(error as Error).message}`),
      );
    if (rule.scope === 'contract') {
      for (const contract of subjects) {
        try {
          rule.check(contract, report);
        } catch (error) {
          fail(contract.definition.unit, contract.definition.nameStart, error);
        }
      }
    } else if (rule.scope === 'function') {
      for (const code of rule.needs ? new Set(rule.needs.flatMap((name) => byName.get(name) ?? [])) : functions) {
        try {
          rule.check(code, report, program);
        } catch (error) {
          fail(code.unit, code.owner.nameStart, error);
        }
      }
    } else {
      for (const unit of units) {
        try {
          rule.check(unit, report, program);
        } catch (error) {
          fail(unit, 0, error);
        }
      }
    }
    return found;
  });
}
