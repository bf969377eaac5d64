import { hash } from 'node:crypto';
import type { ContractAnalysis } from '../analysis/contract.ts';
import type { Program } from '../analysis/program.ts';
import type { Owner } from '../ir/instructions.ts';
import type { Observation } from '../rules/rule.ts';
import { builtinsOf } from '../semantics/builtins.ts';
import type { ContractDefinition } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';

const MOST_REMEMBERED = 100_000;

/** Kept for the life of the thread, since the same libraries stand in most records of a corpus. */
const quiet = new Set<string>();

/**
 * Spares the unused functions of a library that has been analysed before, with the same text, compilers and used
 * functions, and gave nothing to report. Only a library that names nothing outside itself counts, so no result changes.
 */
export class QuietLibraries {
  private readonly candidates = new Map<ContractDefinition, string>();
  private outerNames: Set<string> | undefined;

  isKnown({ definition, program }: ContractAnalysis, reached: ReadonlySet<Owner>): boolean {
    const { semantics } = program;
    if (definition.form !== 'library' || definition.name === '' || semantics.sources.problems.length > 0) return false;
    const { lowest, highest } = semantics.releasesOf(definition.unit);
    // A file may give a name of the language, such as `assert`, a meaning of its own.
    const { globals } = builtinsOf(highest);
    if ([...this.outerNamesIn(program)].some((name) => globals.has(name))) return false;
    const pragmas = definition.unit.pragmas.flatMap(({ name, value }) => (name === 'solidity' ? [] : value));
    const used = definition.members.map((member) => Number(reached.has(member as Owner))).join('');
    const key = hash(
      'sha256',
      `${lowest} ${highest} ${[...new Set(pragmas)]} ${used} ${definition.unit.file.slice(definition)}`,
      'base64',
    );
    if (quiet.has(key)) return true;
    this.candidates.set(definition, key);
    return false;
  }

  /** `observations` must be all that a run shows by default. */
  learn(program: Program, observations: readonly Observation[]): void {
    if (this.candidates.size === 0 || program.problems.length + program.semantics.problems.length > 0) return;
    // Functions attached at file level can be called without being named by their library.
    const { units } = program.semantics.sources;
    if (units.some(({ members }) => members.some(({ kind }) => kind === 'UsingDirective'))) return;
    const outerNames = this.outerNamesIn(program);
    for (const [library, key] of this.candidates) {
      const isReported = observations.some(
        ({ at }) => at.unit === library.unit && at.span.start < library.end && at.span.end > library.start,
      );
      if (!isReported && quiet.size < MOST_REMEMBERED && standsAlone(library, outerNames)) quiet.add(key);
    }
  }

  private outerNamesIn({ semantics }: Program): Set<string> {
    this.outerNames ??= new Set(
      semantics.sources.units.flatMap(({ members, imports }) => [
        ...members.flatMap((member) => (member.kind === 'UsingDirective' ? [] : member.name)),
        ...imports
          .flatMap((directive) => [directive, ...(directive.symbols ?? [])])
          .flatMap(({ alias }) => alias ?? []),
      ]),
    );
    return this.outerNames;
  }
}

function standsAlone(library: ContractDefinition, outerNames: Set<string>): boolean {
  let isAlone = true;
  walk(library, (node) => {
    const name =
      node.kind === 'Identifier' || node.kind === 'YulIdentifier'
        ? node.name
        : node.kind === 'NamePath'
          ? node.names[0]
          : undefined;
    if (name !== undefined && name !== library.name && outerNames.has(name)) isAlone = false;
    return isAlone;
  });
  return isAlone;
}
