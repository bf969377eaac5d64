import type { Program } from '../analysis/program.ts';
import type { FunctionGas, Problem, SourceFinding } from '../core/result.ts';
import { importClosure, importersOf } from '../project/import-graph.ts';
import type { SourceSet } from '../project/source-set.ts';
import { type Origins, toFindings } from '../rules/findings.ts';
import type { Rule } from '../rules/rule.ts';
import { merge, observe, type RuleObservation, readsTraces, runRules, type Scope } from '../rules/run.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { GasJudge } from './gas.ts';
import { problemsOf, programOf } from './program.ts';

/** What a check says of one file, before comments and configuration apply. */
export interface FileCheck {
  findings: SourceFinding[];
  origins: Origins;
  problems: Problem[];
}

export interface FullFileCheck extends FileCheck {
  /** Every site that a gas rule offers to mend. Several may stand behind one finding. */
  mendable: RuleObservation[];
  /** The entry points that the file defines. */
  functions: FunctionGas[];
}

/** Work that can be paused or dropped at each `yield`. */
export type Steps<Result> = Generator<void, Result>;

function fileCheck(program: Program, unit: SourceUnit, observations: RuleObservation[]): FileCheck {
  const origins: Origins = new Map();
  const own = observations.filter(({ at }) => at.unit === unit);
  return {
    findings: toFindings(own, undefined, origins),
    origins,
    problems: problemsOf(program).filter(({ file }) => file === unit.file.path),
  };
}

/** Judges a file as if nothing imported it, so the cost does not grow with the project. */
export function checkAlone(sources: SourceSet, unit: SourceUnit, rules: readonly Rule[]): FileCheck {
  const program = programOf({ ...sources, units: importClosure(sources, [unit]) });
  return fileCheck(
    program,
    unit,
    runRules(program, rules, { subjects: program.subjectsAround([unit]), units: [unit] }),
  );
}

/** The file's part of a check of the whole program. Only contracts that import it are analysed. */
export function* checkInProgram(program: Program, unit: SourceUnit, rules: readonly Rule[]): Steps<FullFileCheck> {
  const subjects = yield* subjectsAround(program, [unit]);
  const observations: RuleObservation[] = [];
  const mendable: RuleObservation[] = [];
  for (const rule of rules) {
    let sites = yield* sitesOf(program, rule, { subjects, units: [unit] });
    const units = filesOfCauses(program, unit, sites);
    if (units.length > 1)
      sites = yield* sitesOf(program, rule, { subjects: yield* subjectsAround(program, units), units });
    observations.push(...merge(sites));
    mendable.push(...sites.filter(({ rewrite }) => rewrite));
    yield;
  }

  const judge = new GasJudge(observations);
  const functions = new Map<string, FunctionGas>();
  // An heir in the same file repeats its base's functions.
  for (const contract of program.contracts.filter(({ definition }) => definition.unit === unit).toReversed()) {
    for (const entry of program.contained(contract.definition, () => judge.grade(contract))?.functions ?? [])
      if (entry.file === unit.file.path) functions.set(`${entry.line} ${entry.signature}`, entry);
    yield;
  }
  return { ...fileCheck(program, unit, observations), mendable, functions: [...functions.values()] };
}

function* sitesOf(program: Program, rule: Rule, scope: Scope): Steps<RuleObservation[]> {
  if (!readsTraces(rule)) return observe(program, [rule], scope);
  const sites: RuleObservation[][] = [];
  for (const subject of scope.subjects) {
    sites.push(observe(program, [rule], { subjects: [subject], units: [] }));
    yield;
  }
  return sites.flat();
}

/** Tracing is most of the work, and is kept, so it is done here a contract at a time. */
function* subjectsAround(program: Program, units: SourceUnit[]): Steps<Program['subjects']> {
  const importers = new Set(importersOf(program.semantics.sources, units));
  const contracts = program.contracts.filter(({ definition }) => importers.has(definition.unit));
  for (const contract of contracts) if (contract.isWhole && contract.outerTraces.length > 0) yield;
  // A library waits for all its users, so the steps are shortest if those that import most go first.
  const libraries = contracts.filter(({ definition }) => definition.form === 'library');
  libraries.sort((first, second) => second.definition.unit.imports.length - first.definition.unit.imports.length);
  for (const library of libraries) if (library.unreached.length > 0) yield;
  return program.subjectsAround(units);
}

/** A cause in another file, such as a base, may show in that file's other users too, and is still one finding. */
function filesOfCauses(program: Program, unit: SourceUnit, sites: RuleObservation[]): SourceUnit[] {
  const found = new Set([unit]);
  for (const { at, cause, steps = [] } of sites) {
    if (at.unit !== unit || cause === undefined) continue;
    if (typeof cause === 'object' && 'unit' in cause) found.add(cause.unit as SourceUnit);
    else for (const step of steps) found.add(step.at.unit);
  }
  return found.size > 1 ? program.userUnits.filter((other) => found.has(other)) : [unit];
}
