import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import { runnableContracts } from '../chain/runnable.ts';
import type { Dependents } from '../project/dependents.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import { Draft } from './draft.ts';
import { type GroupOptions, type GroupResult, optimizeGroup } from './group.ts';
import { groupsOf, pinnedFiles, unitsIn } from './plan.ts';

export interface ProgramOptions extends GroupOptions {
  /** The one contract to run. */
  contract?: string;
  dependents?: Dependents;
}

/** The user's files that were named, as against those loaded because they import them. */
export function editableUnits({ userUnits }: Program, dependents: Dependents | undefined): SourceUnit[] {
  return userUnits.filter((unit) => !dependents?.code.has(unit) && !dependents?.tests.has(unit));
}

/** One result for each set of contracts that share code. */
export async function optimizeContracts(program: Program, options: ProgramOptions): Promise<GroupResult[]> {
  const { contract, dependents } = options;
  const editable = new Set(editableUnits(program, dependents));
  const shipped = program.userUnits.filter((unit) => !dependents?.tests.has(unit));
  const kept = new Map([...pinnedFiles(program, shipped), ...options.kept]);
  const subjects =
    contract === undefined ? subjectsOf(program, editable, shipped) : runnableContracts(program, contract);
  const draft = Draft.of(program);
  const results: GroupResult[] = [];
  for (const group of groupsOf(subjects, editable))
    results.push(await optimizeGroup(draft, group, { ...options, kept }));
  return results;
}

/** Every shipped contract that holds the code, and for an abstract one that none does, the tests' plain mocks of it. */
function subjectsOf(program: Program, editable: ReadonlySet<SourceUnit>, shipped: SourceUnit[]): ContractAnalysis[] {
  const isShipped = ({ unit }: { unit: SourceUnit }) => shipped.includes(unit);
  const holders = runnableContracts(program, undefined, isShipped).filter((contract) =>
    [...unitsIn(contract)].some((unit) => editable.has(unit)),
  );
  const tested = new Set(holders.flatMap(({ model }) => model.linearization));
  const mocks = program.contracts.filter(({ definition, model }) => {
    const bases = model.linearization.slice(1);
    const isPlainMock = model.deployable && !model.hasMissingBase && !isShipped(definition) && bases.every(isShipped);
    if (!isPlainMock || !bases.some((base) => base.form === 'contract' && editable.has(base.unit) && !tested.has(base)))
      return false;
    for (const base of bases) tested.add(base);
    return true;
  });
  return [...holders, ...mocks];
}
