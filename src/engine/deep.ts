import type { ContractAnalysis } from '../analysis/contract.ts';
import { artifactId, type Build } from '../chain/artifact.ts';
import type { CompilerOptions } from '../chain/compile.ts';
import { DEFAULT_HARDFORK, type Hardfork } from '../chain/evm/hardforks.ts';
import { buildEach, runnableContracts } from '../chain/runnable.ts';
import { examine } from '../confirm/examine.ts';
import type { FoundryTest } from '../confirm/foundry/test.ts';
import { loadSolver } from '../confirm/solver/z3.ts';
import { describeError } from '../core/errors.ts';
import type { CheckResult, Finding, Problem, SourceFinding } from '../core/result.ts';
import type { CorpusRecord } from '../project/corpus-record.ts';
import type { LoadOptions, Program } from '../project/targets.ts';
import type { AnalysisInput } from './analyse.ts';
import { type CheckOptions, type CheckRun, planCheck } from './check.ts';
import { type AnalysisOptions, checkProgram, loadRecord } from './check-record.ts';
import { writeTests } from './deep-tests.ts';
import { programOf } from './program.ts';
import { distinct, withProblems } from './results.ts';

export interface DeepOptions extends CompilerOptions {
  /** Of the generated calls. The same seed gives the same result. */
  seed?: number;
  hardfork?: Hardfork;
  /** A folder to write a Foundry test into for each confirmed finding. */
  emitTests?: string;
}

/** By the fingerprint of their finding. */
type Tests = Map<string, FoundryTest>;

const DEFAULT_SEED = 1;

export async function deepCheckWithSources(
  targets: string | readonly string[],
  options: CheckOptions & LoadOptions & DeepOptions,
): Promise<CheckRun> {
  const { jobs, finish } = planCheck(targets, options);
  const tests: Tests = new Map();
  const results: CheckResult[] = [];
  for (const job of jobs) results.push(await deepen(job.program, { ...options, ...job.options }, tests));
  const run = finish(results);
  // Only now is it known which findings are suppressed, and those get no test.
  return { ...run, result: writeTests(run.result, tests, options) };
}

export async function deepCheckOfRecord(
  record: Partial<CorpusRecord>,
  options: AnalysisOptions & DeepOptions,
): Promise<CheckResult> {
  const program = loadRecord(record);
  const tests: Tests = new Map();
  return 'status' in program ? program : writeTests(await deepen(program, options, tests), tests, options);
}

/** A fault in the deep part costs none of what the plain check finds. */
async function deepen(input: Program, options: AnalysisOptions & DeepOptions, tests: Tests): Promise<CheckResult> {
  try {
    return await examineProgram(input, options, tests);
  } catch (error) {
    return withProblems(checkProgram(input, options), [
      { kind: 'internal', message: `the deep check failed: ${describeError(error)}` },
    ]);
  }
}

async function examineProgram(
  input: Program,
  options: AnalysisOptions & DeepOptions,
  tests: Tests,
): Promise<CheckResult> {
  const { seed = DEFAULT_SEED, hardfork = DEFAULT_HARDFORK, models = true } = options;
  const program = programOf(input.sources);
  const named = (name: string | undefined) => (name === undefined ? [] : runnableContracts(program, name));
  const toRun = [...new Set([...named(input.contract), ...runnableContracts(program)])];
  const toScore =
    models && input.contract === undefined ? program.contracts.flatMap(({ definition }) => named(definition.name)) : [];
  const problems: Problem[] = [];
  const builds = new Map<ContractAnalysis, Build>();
  for await (const built of buildEach([...new Set([...toRun, ...toScore])], options, problems)) builds.set(...built);

  const byDefinition = new Map(
    [...builds].map(([{ definition }, { artifacts }]) => [definition, artifacts.get(artifactId(definition))]),
  );
  const compiled: AnalysisInput['compiled'] = (definition) => byDefinition.get(definition)?.runtime;
  const result = checkProgram({ ...input, compiled }, options);
  const inSource = result.findings.filter((finding): finding is SourceFinding => finding.pc === undefined);
  const { confirmed, refuted, assertions, skipped, ...examination } = await examine(
    program,
    inSource,
    new Map([...builds].filter(([contract]) => toRun.includes(contract))),
    { seed, hardfork, wantsTests: options.emitTests !== undefined, isCompiled: problems.length === 0, loadSolver },
  );
  if (inSource.length < result.findings.length) skipped.push('Findings in bytecode without source were not run.');

  const findings = result.findings.flatMap((finding): Finding | never[] => {
    if (finding.pc !== undefined) return finding;
    const { evidence, test } = confirmed.get(finding) ?? {};
    if (test) tests.set(finding.fingerprint, test);
    return evidence ? { ...finding, confidence: 'confirmed', evidence } : refuted.has(finding) ? [] : finding;
  });
  const deep = {
    seed,
    refuted: [...refuted].map(([finding, reason]) => ({ ...finding, reason })),
    assertions,
    skipped,
  };
  return withProblems({ ...result, findings, deep }, distinct([...problems, ...examination.problems]));
}
