import type { ContractAnalysis } from '../analysis/contract.ts';
import { decodeBytecode } from '../bytecode/hex.ts';
import type { Code } from '../chain/artifact.ts';
import { InputError } from '../core/errors.ts';
import type { ContractGraph } from '../core/graph-result.ts';
import { type CheckResult, type ContractResult, type Finding, type Problem, RESULT_VERSION } from '../core/result.ts';
import type { SourceSet } from '../project/source-set.ts';
import { type Origins, toFindings } from '../rules/findings.ts';
import { RULES } from '../rules/index.ts';
import type { Rule } from '../rules/rule.ts';
import { runRules } from '../rules/run.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import { checkBytecode } from './bytecode.ts';
import { describeGraph } from './describe-graph.ts';
import { GasJudge } from './gas.ts';
import { mainContract, problemsOf, programOf } from './program.ts';
import { QuietLibraries } from './quiet-libraries.ts';
import { distinct } from './results.ts';
import { assessRisk } from './risk.ts';
import { bytecodeStream, sourceStreams } from './risk-streams.ts';

export interface AnalysisInput {
  sources: SourceSet;
  /** The one contract to score. */
  contract?: string;
  /** Deployed bytecode, as hex. */
  runtime?: string;
  /** The deployed code that a build gave for a contract. It feeds only GD-SAN. */
  compiled?: (definition: ContractDefinition) => Code | undefined;
}

export interface AnalysisOptions {
  models: boolean;
  /** Also keep the findings of severity `info`. */
  info: boolean;
  /** The user's own rules, to run beside ours. */
  rules?: readonly Rule[];
  onGraph?: (graph: ContractGraph) => void;
  riskWeights?: string;
  gasWeights?: string;
  origins?: Origins;
  /** Whether to remember, for later programs, which library functions hold nothing to report. */
  isOneOfMany?: boolean;
}

/** Sources in, result out. */
export function analyse(
  { sources, contract: name, runtime: hex, compiled }: AnalysisInput,
  options: AnalysisOptions,
): CheckResult {
  const allRules = [...RULES, ...(options.rules ?? [])];
  // A library that is quiet under our rules need not be under others.
  const libraries = options.isOneOfMany && !options.info && !options.rules?.length ? new QuietLibraries() : undefined;
  const program = programOf(sources, libraries);
  const files = program.userUnits.map((unit) => unit.file.path);
  const runtime = hex ? decodeBytecode(hex) : undefined;
  const rules = options.info ? allRules : allRules.filter((rule) => rule.severity !== 'info');
  const observed = runRules(program, rules);
  const observations = observed.filter(({ severity }) => options.info || severity !== 'info');
  libraries?.learn(program, observed);
  const judge = new GasJudge(observations, options.gasWeights);

  const problems: Problem[] = [];
  const verdicts = (job: () => Pick<ContractResult, 'risk' | 'gas'>) => {
    try {
      return options.models ? job() : {};
    } catch (error) {
      problems.push({
        kind: error instanceof InputError ? 'input' : 'internal',
        message: `the models gave no score: ${(error as Error).message}`,
      });
      return {};
    }
  };
  const named = program.contracts.filter(({ definition }) => definition.name === name);
  if (name !== undefined && named.length === 0 && files.length > 0) {
    problems.push({
      kind: 'input',
      message: `there is no contract or library named ${JSON.stringify(name)}, so all are reported`,
    });
  }
  const deployed = runtime && mainContract(program, name);
  const streamOf = sourceStreams(options.models ? observed : []);
  const bytecodeOf = (contract: ContractAnalysis) => {
    const code: Partial<Code> | undefined =
      contract === deployed ? { bytes: runtime } : compiled?.(contract.definition);
    if (!code?.bytes?.length) return undefined;
    // The findings come from the source, so code that is followed only in part leaves nothing out of them.
    const checked = checkBytecode(code.bytes, contract.definition.name);
    if ('analysis' in checked) return { stream: bytecodeStream(checked), spanAt: code.spanAt };
    // What was compiled here is no bad input: a contract without functions does fail on every call.
    if (contract === deployed) problems.push(checked);
    return undefined;
  };
  const known = new Map<ContractAnalysis, Pick<ContractResult, 'risk' | 'gas'>>();
  const describe = (described: ContractAnalysis): ContractResult => {
    const contract = named.length > 0 ? described : described.representative;
    const scores =
      known.get(contract) ??
      verdicts(() => ({
        risk: assessRisk(
          { source: { contract, stream: streamOf(contract) }, bytecode: bytecodeOf(contract) },
          options.riskWeights,
        ),
        gas: judge.grade(contract),
      }));
    known.set(contract, scores);
    return { name: described.definition.name, file: described.definition.unit.file.path, ...scores };
  };
  const scored = named.length > 0 ? named : program.contracts;
  const contracts = scored.map(describe);
  // Where the models have failed, and `problems` says so, the graph goes without attention.
  for (const [at, contract] of scored.entries())
    options.onGraph?.(describeGraph(contract, judge, !!contracts[at]?.gas));
  const findings: Finding[] = toFindings(observations, judge.callGas, options.origins);
  if (runtime && !deployed) {
    const checked = checkBytecode(runtime, name ?? 'bytecode');
    if ('message' in checked) problems.push(checked);
    else {
      problems.push(...checked.problems);
      findings.push(...checked.findings.filter(({ severity }) => options.info || severity !== 'info'));
      contracts.push({
        name: name ?? 'bytecode',
        ...checked.facts,
        ...verdicts(() => ({
          risk: assessRisk({ bytecode: { stream: bytecodeStream(checked) } }, options.riskWeights),
        })),
      });
    }
  }

  const all = [...problemsOf(program), ...distinct(problems)];
  const hasCode = contracts.length > 0 || program.userUnits.some((unit) => unit.members.length > 0);
  const status = all.length === 0 && (hasCode || files.length > 0) ? 'ok' : hasCode ? 'partial' : 'failed';
  return { version: RESULT_VERSION, status, files, problems: all, findings, contracts };
}
