import type { Location } from '../analysis/events.ts';
import { Program } from '../analysis/program.ts';
import { SourceFile, type Span } from '../core/source-file.ts';
import type { SourceSet } from '../project/source-set.ts';
import type { Edit } from '../rules/rewrite.ts';
import { createSemantics } from '../semantics/semantics.ts';
import { parse } from '../syntax/parse.ts';
import type { ContractDefinition, SourceUnit } from '../syntax/tree.ts';

/** A file's text after some edits. */
export interface Revision {
  text: string;
  /** For each offset, and the end, the offset in the first text. New text has the offset of what it replaced. */
  origins: Int32Array;
}

/** Edits must not overlap. Insertions at one place keep their order, and come before a replacement that starts there. */
export function revise({ text, origins }: Revision, edits: readonly (Span & { text: string })[]): Revision {
  const sorted = edits.toSorted((first, second) => first.start - second.start || first.end - second.end);
  const length = sorted.reduce((sum, edit) => sum + edit.text.length - (edit.end - edit.start), text.length);
  const revised = { text: '', origins: new Int32Array(length + 1) };
  let kept = 0;
  for (const edit of [...sorted, { start: text.length, end: text.length, text: '' }]) {
    if (edit.start < kept) throw new Error('two edits overlap');
    const at = revised.text.length + edit.start - kept;
    revised.origins.set(origins.subarray(kept, edit.start), revised.text.length);
    revised.origins.fill(origins[edit.start] ?? 0, at, at + edit.text.length + 1);
    revised.text += text.slice(kept, edit.start) + edit.text;
    kept = edit.end;
  }
  return revised;
}

export function unrevised(text: string): Revision {
  return { text, origins: Int32Array.from({ length: text.length + 1 }, (_, offset) => offset) };
}

/**
 * The sources after some rewrites. A "point" is a place in the first draft, as one number over all files,
 * so that what is known of one draft can be compared with what is known of another.
 */
export class Draft {
  private analysed: Program | undefined;

  private constructor(
    readonly sources: SourceSet,
    private readonly first: ReadonlyMap<string, { file: SourceFile; base: number }>,
    /** By path, for the files that differ from the first draft. */
    readonly revisions: ReadonlyMap<string, Revision>,
  ) {}

  static of(program: Program): Draft {
    const { sources } = program.semantics;
    let next = 0;
    const first = sources.units.map(({ file }) => {
      const base = next;
      next += file.text.length + 1;
      return [file.path, { file, base }] as const;
    });
    const draft = new Draft(sources, new Map(first), new Map());
    draft.analysed = program;
    return draft;
  }

  get program(): Program {
    this.analysed ??= new Program(createSemantics(this.sources));
    return this.analysed;
  }

  pointOf(path: string, offset: number): number {
    return (this.first.get(path)?.base ?? 0) + (this.revisions.get(path)?.origins[offset] ?? offset);
  }

  /** Never empty, so that an insertion and the code that it adds have a place. */
  pointsOf({ unit: { file }, span }: Location): Span {
    const start = this.pointOf(file.path, span.start);
    return { start, end: Math.max(start + 1, this.pointOf(file.path, span.end)) };
  }

  /** The line and column that the user knows. */
  placeOf({ unit: { file }, span }: Location): { file: string; line: number; column: number } {
    const offset = this.revisions.get(file.path)?.origins[span.start] ?? span.start;
    return { file: file.path, ...(this.first.get(file.path)?.file ?? file).position(offset) };
  }

  /** This draft's counterpart of a contract of another. */
  contractLike({ name, unit }: ContractDefinition): ContractDefinition {
    const found = this.sources.units
      .find(({ file }) => file.path === unit.file.path)
      ?.members.find((member) => member.kind === 'ContractDefinition' && member.name === name);
    if (found?.kind !== 'ContractDefinition') throw new Error(`${name} is gone`);
    return found;
  }

  with(edits: readonly Edit[]): Draft {
    const revisions = new Map(this.revisions);
    const units = new Map<SourceUnit, SourceUnit>();
    for (const unit of new Set(edits.map((edit) => edit.unit))) {
      const { path, text } = unit.file;
      const own = edits.filter((edit) => edit.unit === unit);
      const revision = revise(revisions.get(path) ?? unrevised(text), own);
      revisions.set(path, revision);
      units.set(unit, parse(new SourceFile(path, revision.text)));
    }
    return new Draft(replaceUnits(this.sources, units), this.first, revisions);
  }
}

/** No rewrite touches an import, so the nth of the new unit leads where the nth of the old did. */
function replaceUnits(sources: SourceSet, replacements: ReadonlyMap<SourceUnit, SourceUnit>): SourceSet {
  const current = (unit: SourceUnit) => replacements.get(unit) ?? unit;
  const imports = sources.units.flatMap((unit) =>
    unit.imports.flatMap((directive, index) => {
      const target = sources.imports.get(directive);
      return target ? [[current(unit).imports[index] ?? directive, current(target)] as const] : [];
    }),
  );
  return {
    ...sources,
    units: sources.units.map(current),
    userUnits: new Set([...sources.userUnits].map(current)),
    imports: new Map(imports),
  };
}
