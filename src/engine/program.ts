import type { ContractAnalysis } from '../analysis/contract.ts';
import { Program } from '../analysis/program.ts';
import type { Problem } from '../core/result.ts';
import type { SourceSet } from '../project/source-set.ts';
import { createSemantics } from '../semantics/semantics.ts';
import type { QuietLibraries } from './quiet-libraries.ts';
import { distinct } from './results.ts';

export function programOf(sources: SourceSet, libraries?: QuietLibraries): Program {
  return new Program(createSemantics(sources), libraries);
}

const sizeOf = ({ model }: ContractAnalysis) =>
  model.linearization.reduce((sum, { start, end }) => sum + end - start, 0);

/** The named contract, or else the largest one that nothing inherits from, in `file` if that is given. */
export function mainContract(
  { contracts }: Program,
  name: string | undefined,
  file?: string,
): ContractAnalysis | undefined {
  const named = contracts.filter(({ definition }) => definition.name === name);
  const candidates =
    named.length > 0
      ? named
      : contracts.filter(({ definition }) => file === undefined || definition.unit.file.path === file);
  const whole = candidates.filter((contract) => contract.isLeaf && contract.isWhole);
  return (whole.length > 0 ? whole : candidates).toSorted((first, second) => sizeOf(second) - sizeOf(first))[0];
}

/** All that has gone wrong so far. Analyses are lazy, so ask last. */
export function problemsOf({ semantics, problems }: Program): Problem[] {
  return distinct([...semantics.sources.problems, ...semantics.problems, ...problems]);
}
