import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Location } from '../analysis/events.ts';
import type { Program } from '../analysis/program.ts';
import type { Build } from '../chain/artifact.ts';
import { withChain } from '../chain/evm/chain.ts';
import type { Hardfork } from '../chain/evm/hardforks.ts';
import { failureOf } from '../chain/runnable.ts';
import { describeError } from '../core/errors.ts';
import type { AssertionResult, Evidence, Problem, SourceFinding } from '../core/result.ts';
import { type Assertion, assertionsOf } from './assertions.ts';
import { judgeAssertion, judgeFinding, reasonAgainst, type Seed, type Verdict } from './solver/questions.ts';
import type { Solver } from './solver/z3.ts';
import { type Suspect, suspectsOf } from './suspects.ts';
import { type Confirmation, isOpenIn, sitesToTry, Trial } from './trial.ts';

export interface ExamineOptions {
  seed: number;
  hardfork: Hardfork;
  wantsTests: boolean;
  /** Whether the compiler took every contract. If not, our reading of them is unchecked, and proves nothing. */
  isCompiled: boolean;
  /** Called only if there is something to ask. It gives undefined where Z3 is not installed. */
  loadSolver(): Promise<Solver | undefined>;
}

export interface Examination {
  confirmed: Map<SourceFinding, Confirmation>;
  /** With the reason. */
  refuted: Map<SourceFinding, string>;
  assertions: AssertionResult[];
  problems: Problem[];
  skipped: string[];
}

const NO_SOLVER = 'Z3 (the optional package z3-solver) is not installed';
const NOT_COMPILED = 'Some contracts could not be compiled';
const WITHOUT_SOLVER = 'no finding was refuted, no assertion was proved, and no search was seeded';

const placeOf = ({ unit, span }: Location) => unit.file.place(span.start);

/** Runs findings and assertions on the built contracts, and puts to the solver what does not show there. */
export async function examine(
  program: Program,
  findings: readonly SourceFinding[],
  builds: ReadonlyMap<ContractAnalysis, Build>,
  options: ExamineOptions,
): Promise<Examination> {
  const result: Examination = { confirmed: new Map(), refuted: new Map(), assertions: [], problems: [], skipped: [] };
  const suspects = suspectsOf(program, findings);
  const assertions = assertionsOf(program);
  const verdicts = new Map<Suspect | Assertion, Verdict>();
  const broken = new Map<Assertion, Evidence>();

  const ask = async (subject: Suspect | Assertion): Promise<Verdict> => {
    const known = verdicts.get(subject);
    if (known) return known;
    const place =
      'finding' in subject
        ? { file: subject.finding.file, line: subject.finding.line }
        : placeOf(subject.sites[0].event);
    let verdict: Verdict = { kind: 'unknown' };
    try {
      const solver = options.isCompiled ? await options.loadSolver() : undefined;
      if (!solver) result.skipped = [`${options.isCompiled ? NO_SOLVER : NOT_COMPILED}, so ${WITHOUT_SOLVER}.`];
      else
        verdict = await ('finding' in subject ? judgeFinding(solver, subject) : judgeAssertion(solver, subject.sites));
    } catch (error) {
      result.problems.push({ kind: 'internal', message: `the solver failed: ${describeError(error)}`, ...place });
    }
    if (verdict.kind === 'timed-out')
      result.problems.push({ kind: 'limit', message: 'the solver ran out of time', ...place });
    verdicts.set(subject, verdict);
    return verdict;
  };
  const seedFor = async (subject: Suspect | Assertion): Promise<Seed | undefined> => {
    const verdict = await ask(subject);
    return verdict.kind === 'possible' && verdict.seed.inputs.size > 0 ? verdict.seed : undefined;
  };

  const assertionsToTry = async (contract: ContractAnalysis) => {
    const open = assertions.filter(
      (assertion) => !broken.has(assertion) && assertion.sites.some((site) => isOpenIn(contract, site)),
    );
    for (const assertion of open) await ask(assertion);
    return open.filter((assertion) => verdicts.get(assertion)?.kind !== 'impossible');
  };

  for (const [contract, build] of builds) {
    const pending = suspects.filter(
      (suspect) => !result.confirmed.has(suspect.finding) && sitesToTry(suspect, contract).length > 0,
    );
    const doubtful = await assertionsToTry(contract);
    if (pending.length + doubtful.length === 0) continue;
    await withChain(options.hardfork, async (chain) => {
      const trial = await Trial.open(chain, contract, build, options.seed);
      for (const suspect of pending) {
        // A run that shows the harm settles the question, and most take less than the solver does.
        let confirmation = await trial.confirm(suspect, options.wantsTests);
        const seed = confirmation ? undefined : await seedFor(suspect);
        if (seed) confirmation = await trial.confirm(suspect, options.wantsTests, seed);
        if (confirmation) result.confirmed.set(suspect.finding, confirmation);
      }
      for (const assertion of doubtful) {
        const evidence = await trial.breakAssertion(assertion, await seedFor(assertion));
        if (evidence) broken.set(assertion, evidence);
      }
      const { unit, name, nameStart } = contract.definition;
      if (trial.timedOut)
        result.problems.push(unit.file.problem('limit', nameStart, `the search in ${name} ran out of time`));
    }).catch((error) => result.problems.push(...failureOf(contract, 'deploy', error)));
  }

  for (const suspect of suspects) {
    if (!result.confirmed.has(suspect.finding) && (await ask(suspect)).kind === 'impossible')
      result.refuted.set(suspect.finding, reasonAgainst(suspect));
  }
  for (const assertion of assertions) {
    const evidence = broken.get(assertion);
    const holds = assertion.isComplete && (await ask(assertion)).kind === 'impossible';
    const verdict = evidence ? 'fails' : holds ? 'holds' : 'unknown';
    result.assertions.push({ ...placeOf(assertion.sites[0].event), verdict, ...(evidence && { evidence }) });
  }
  return result;
}
