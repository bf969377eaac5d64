import type { Location } from '../analysis/events.ts';
import type { Program, Sparing } from '../analysis/program.ts';
import type { Term } from '../analysis/term.ts';
import type { Trace } from '../analysis/trace.ts';
import { overlap } from '../core/source-file.ts';
import type { Owner } from '../ir/instructions.ts';
import { type RuleObservation, readsTraces } from '../rules/run.ts';
import type { ContractDefinition, Declaration, FunctionDefinition, Member } from '../syntax/tree.ts';
import { type Closure, Closures } from './closures.ts';

const MOST_LIBRARIES = 20_000;

/** A place in a closure's declarations, and in that one's members unless it is a free function. */
type Position = [declaration: number, member: number];

/**
 * By a library's closure and a function's place in it: what that function runs. It is kept for the life of the
 * thread, since the same libraries stand in most records of a corpus.
 */
const quiet = new Map<string, Map<number, Position[]>>();

/**
 * Spares a library's unused function if it was analysed before, with the same text, compilers and dependencies, and
 * nothing that it runs was reported. It must touch no storage that other functions can, so that no result changes.
 */
export class QuietLibraries implements Sparing {
  private closures: Closures | undefined;
  private readonly libraries = new Map<ContractDefinition, Closure | undefined>();

  ownersRunBy(definition: FunctionDefinition, program: Program): Owner[] | undefined {
    const library = definition.container;
    if (library?.form !== 'library') return undefined;
    this.closures ??= new Closures(program);
    if (!this.libraries.has(library)) this.libraries.set(library, this.closures.of(library));
    const closure = this.libraries.get(library);
    const positions = closure && quiet.get(closure.key)?.get(library.members.indexOf(definition));
    return positions?.map(([at, member]) => {
      const declaration = closure?.declarations[at];
      return (declaration?.kind === 'ContractDefinition' ? declaration.members[member] : declaration) as Owner;
    });
  }

  /** `observations` must be all that the rules gave. */
  learn(program: Program, observations: readonly RuleObservation[]): void {
    if (program.problems.length + program.semantics.problems.length > 0) return;
    if (quiet.size >= MOST_LIBRARIES) quiet.clear();
    const reported = observations.flatMap((observation) => observation.merged ?? observation);
    for (const [library, closure] of this.libraries) {
      const traces = program.analysisOf(library)?.unreached ?? [];
      if (!closure || traces.length === 0) continue;
      const inside = reported.filter(({ at }) => closure.declarations.some((declaration) => overlaps(at, declaration)));
      // Such a finding may be there only because some function was traced.
      if (inside.some(({ rule, at }) => readsTraces(rule) && isBetweenFunctions(at, closure))) continue;
      const known = quiet.get(closure.key) ?? new Map<number, Position[]>();
      quiet.set(closure.key, known);
      for (const trace of traces) {
        const owners = [...new Set(trace.frames.map(({ owner }) => owner))];
        if (!keepsToItself(trace) || inside.some(({ at }) => owners.some((owner) => overlaps(at, owner)))) continue;
        known.set(
          library.members.indexOf(trace.root.owner as FunctionDefinition),
          owners.map((owner) => positionOf(owner, closure)),
        );
      }
    }
  }
}

function overlaps({ unit, span }: Location, declaration: Declaration): boolean {
  return unit === declaration.unit && overlap(span, declaration);
}

function isBetweenFunctions(at: Location, { declarations }: Closure): boolean {
  return !declarations
    .flatMap<Declaration | Member>((declaration) =>
      declaration.kind === 'ContractDefinition' ? declaration.members : declaration,
    )
    .some((member) => member.kind === 'FunctionDefinition' && overlaps(at, member));
}

function positionOf(owner: Owner, { declarations }: Closure): Position {
  const { container } = owner;
  return [declarations.indexOf(container ?? owner), container?.members.indexOf(owner as FunctionDefinition) ?? 0];
}

function keepsToItself({ reads, writes }: Trace): boolean {
  return [...reads, ...writes].every(({ place }) => isBehindParameter(place));
}

function isBehindParameter(place: Term): boolean {
  let root = place;
  while (root.cell?.parent) root = root.left;
  return root.left.kind === 'parameter';
}
