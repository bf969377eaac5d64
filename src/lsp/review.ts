import { describeError } from '../core/errors.ts';
import { type Problem, RESULT_VERSION, type SourceFinding, type Warning } from '../core/result.ts';
import { checkAlone, checkInProgram, type FileCheck, type FullFileCheck, type Steps } from '../engine/check-file.ts';
import { Triage } from '../engine/triage/triage.ts';
import { importClosure } from '../project/import-graph.ts';
import { ALL_RULES, RULES } from '../rules/index.ts';
import type { Rule } from '../rules/rule.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { Correction } from './correction.ts';
import type { Subject } from './workspace.ts';

export interface ReviewOptions {
  /** Also shows findings of severity `info`. */
  info: boolean;
  /** The user's own rules. */
  rules: readonly Rule[];
}

/** What the editor shows for one version of a file. */
export interface Verdict extends FullFileCheck {
  subject: Subject;
  warnings: Warning[];
}

const NOTHING: FullFileCheck = { findings: [], origins: new Map(), problems: [], mendable: [], functions: [] };

/** The analyses of one open file. */
export class Review {
  private correction: Correction | undefined;
  /** Of the findings that `correction` carries along. */
  private origins = NOTHING.origins;
  private alone: { inputs: unknown[]; check: FileCheck } | undefined;

  constructor(private readonly options: ReviewOptions) {}

  /** Quick in any project, and right unless the edit changed what other files make of this one. */
  glance(subject: Subject): Verdict | undefined {
    const { unit } = subject;
    if (!unit || !this.correction) return undefined;
    const triage = this.triageOf(subject);
    const alone = this.checkAlone(subject, unit, this.rulesFor(subject, unit, triage));
    const findings = this.correction.apply(unit.file, alone.findings);
    const origins = new Map([...this.origins, ...alone.origins]);
    return verdictOf(subject, triage, { ...NOTHING, problems: alone.problems, findings, origins });
  }

  /** What `check` says. */
  *settle(subject: Subject): Steps<Verdict> {
    const { unit, name, sources } = subject;
    const triage = this.triageOf(subject);
    if (!unit) {
      const problems = sources.problems.filter(({ file }) => file === name || sources.units.length === 0);
      return verdictOf(subject, triage, { ...NOTHING, problems });
    }
    try {
      const rules = this.rulesFor(subject, unit, triage);
      const alone = this.checkAlone(subject, unit, rules);
      yield;
      const check = yield* checkInProgram(subject.program(), unit, rules);
      this.correction = new Correction(unit.file, alone.findings, check.findings);
      this.origins = check.origins;
      return verdictOf(subject, triage, check);
    } catch (error) {
      const failure: Problem = {
        kind: 'internal',
        message: `the analysis failed: ${describeError(error)}`,
        file: name,
      };
      return verdictOf(subject, triage, { ...NOTHING, problems: [...unit.problems, failure] });
    }
  }

  private checkAlone({ sources }: Subject, unit: SourceUnit, rules: readonly Rule[]): FileCheck {
    const inputs = [sources.settings, sources.compiler, rules.length, ...importClosure(sources, [unit])];
    const isSame = (known: unknown[]) => known.length === inputs.length && known.every((one, at) => one === inputs[at]);
    if (!this.alone || !isSame(this.alone.inputs)) this.alone = { inputs, check: checkAlone(sources, unit, rules) };
    return this.alone.check;
  }

  private triageOf({ cwd }: Subject): Triage {
    return new Triage([...ALL_RULES, ...this.options.rules], { cwd, info: this.options.info });
  }

  private rulesFor({ sources }: Subject, unit: SourceUnit, triage: Triage): Rule[] {
    const info = this.options.info || triage.needsInfo({ ...sources, userUnits: new Set([unit]) });
    return [...RULES, ...this.options.rules].filter(({ severity }) => info || severity !== 'info');
  }
}

/** Applies comments, configuration and baselines. A fault in the project's settings is told in each of its files. */
function verdictOf(subject: Subject, triage: Triage, check: FullFileCheck): Verdict {
  const { sources, name } = subject;
  const named = new Set([name, ...check.findings.flatMap(({ trace }) => trace.map(({ file }) => file))]);
  const userUnits = new Set([...sources.userUnits].filter(({ file }) => named.has(file.path)));
  const { findings, problems, warnings } = triage.finish(
    triage.apply(
      { ...sources, userUnits },
      {
        version: RESULT_VERSION,
        status: 'ok',
        files: [name],
        findings: check.findings,
        problems: [...sources.problems.filter(({ kind }) => kind === 'configuration'), ...check.problems],
        contracts: [],
      },
      check.origins,
    ),
  );
  return {
    ...check,
    subject,
    findings: findings.filter((finding): finding is SourceFinding => finding.file === name),
    problems,
    warnings: warnings?.filter(({ file }) => file === name) ?? [],
  };
}
