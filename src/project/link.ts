import { describeError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import { SourceFile } from '../core/source-file.ts';
import { parse } from '../syntax/parse.ts';
import type { ImportDirective, SourceUnit } from '../syntax/tree.ts';
import { importsHeldBy } from './concatenation.ts';
import type { SourceSet } from './source-set.ts';

/** The imported unit, or the end of the sentence `cannot import "x": `. */
export type ImportResolver = (importer: SourceUnit, path: string) => SourceUnit | string;

export function tooLarge(file: string, bytes: number, what: string): Problem {
  return { kind: 'limit', message: `larger than ${bytes / 2 ** 20} MiB, the limit for ${what}`, file };
}

export function tooManyFiles(): Problem {
  return { kind: 'limit', message: `more than ${LIMITS.files} files, the limit for one project` };
}

/** Parses one source, or says why nothing in it can be read. */
export function parseSource(path: string, text: string, stableName = path): SourceUnit | Problem {
  if (text.length > LIMITS.sourceBytes / 3 && Buffer.byteLength(text) > LIMITS.sourceBytes) {
    return tooLarge(path, LIMITS.sourceBytes, 'one source file');
  }
  try {
    const unit = parse(new SourceFile(path, text, stableName));
    // solc accepts any byte in a comment, so a NUL alone does not make a file binary.
    if (unit.problems.length === 0 || !text.includes('\0')) return unit;
    return { kind: 'input', message: 'not Solidity source: the file is binary, or not saved as UTF-8', file: path };
  } catch (error) {
    return { kind: 'internal', message: `the parser failed: ${describeError(error)}`, file: path };
  }
}

export function isUnit(value: SourceUnit | Problem): value is SourceUnit {
  return value.kind === 'SourceUnit';
}

export function emptySourceSet(problems: Problem[]): SourceSet {
  return { units: [], userUnits: new Set(), imports: new Map(), compiler: undefined, problems };
}

/** The version in `0.8.24`, `v0.8.24+commit.e11b9ed9` and the like. */
export function exactCompiler(text: string | undefined): string | undefined {
  return /^(?:v|=|solc:)?(0\.\d+\.\d+)(?:$|[+-])/.exec(text?.trim() ?? '')?.[1];
}

/** Follows the imports of the user's units, breadth first. Cycles are legal Solidity and need no care. */
export function link(
  userUnits: readonly SourceUnit[],
  resolve: ImportResolver,
  { compiler, problems }: Pick<SourceSet, 'compiler' | 'problems'>,
): SourceSet {
  const units = new Set(userUnits);
  const imports = new Map<ImportDirective, SourceUnit>();
  const importProblems: Problem[] = [];
  for (const unit of units) {
    let isHeld: ReturnType<typeof importsHeldBy> | undefined;
    for (const directive of unit.imports) {
      const target = resolve(unit, directive.path);
      if (typeof target !== 'string') {
        imports.set(directive, target);
        units.add(target);
        continue;
      }
      isHeld ??= importsHeldBy(unit);
      if (isHeld(directive)) imports.set(directive, unit);
      else
        importProblems.push(
          unit.file.problem('import', directive.start, `cannot import "${directive.path}": ${target}`),
        );
    }
    if (units.size > LIMITS.files) return emptySourceSet([...problems, tooManyFiles()]);
  }

  const all = [...units];
  const found = [...problems, ...all.flatMap((unit) => unit.problems), ...importProblems];
  const hasCode = (unit: SourceUnit) => unit.members.length + unit.imports.length + unit.pragmas.length > 0;
  if (found.length === 0 && !userUnits.some(hasCode)) {
    return emptySourceSet(userUnits.map(({ file }) => ({ kind: 'input', message: 'holds no code', file: file.path })));
  }
  return { units: all, userUnits: new Set(userUnits), imports, compiler, problems: found };
}
