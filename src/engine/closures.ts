import { hash } from 'node:crypto';
import { forgedLayouts } from '../analysis/footprints.ts';
import type { Program } from '../analysis/program.ts';
import { once } from '../core/once.ts';
import type { Declaration } from '../syntax/tree.ts';
import { walk } from '../syntax/walk.ts';

const MOST_TEXTS = 20_000;
/** A library that needs more than this is particular to its program. */
const LARGEST_CLOSURE = 32;

/** The names in a declaration, by the hash of its text. Kept for the life of the thread. */
const namesByText = new Map<string, string[]>();

/** A declaration at file level, and all others that it names, directly or not. */
export interface Closure {
  declarations: Declaration[];
  /** Equal in two programs only if every one of the declarations means the same in both. */
  key: string;
}

/** Finds the closures of one program's declarations. */
export class Closures {
  private readonly hashes = new Map<Declaration, string>();
  private readonly isSelfContained: boolean;

  constructor(private readonly program: Program) {
    const { units, problems } = program.semantics.sources;
    // Functions attached at file level can be called without being named.
    this.isSelfContained =
      problems.length === 0 && !units.some(({ members }) => members.some(({ kind }) => kind === 'UsingDirective'));
  }

  /** Undefined where names do not settle the meaning. */
  of(root: Declaration): Closure | undefined {
    if (!this.isSelfContained) return undefined;
    const { semantics } = this.program;
    const declarations = [root];
    const { settings } = semantics.sources;
    let key = JSON.stringify([settings, ...once(this.program, forgedLayouts)]);
    for (const declaration of declarations) {
      const { unit } = declaration;
      const { lowest, highest } = semantics.releasesOf(unit);
      const features = new Set(unit.pragmas.flatMap(({ name, value }) => (name === 'solidity' ? [] : value)));
      key += `\n${this.hashOf(declaration)} ${lowest} ${highest} ${[...features]} ${semantics.sources.userUnits.has(unit)}`;
      for (const name of this.namesIn(declaration)) {
        const found = semantics.declarationsNamed(unit, name);
        const [named] = found;
        if (!named) continue;
        if (found.length > 1 || named.kind === 'SourceUnit' || declarations.length > LARGEST_CLOSURE) return undefined;
        if (!declarations.includes(named)) declarations.push(named);
        key += ` ${name}=${declarations.indexOf(named)}`;
      }
    }
    return { declarations, key: hash('sha256', key, 'base64') };
  }

  private hashOf(declaration: Declaration): string {
    const known = this.hashes.get(declaration) ?? hash('sha256', declaration.unit.file.slice(declaration), 'base64');
    this.hashes.set(declaration, known);
    return known;
  }

  private namesIn(declaration: Declaration): string[] {
    const text = this.hashOf(declaration);
    let names = namesByText.get(text);
    if (!names) {
      if (namesByText.size >= MOST_TEXTS) namesByText.clear();
      names = listNames(declaration);
      namesByText.set(text, names);
    }
    return names;
  }
}

function listNames(declaration: Declaration): string[] {
  const names = new Set<string>();
  walk(declaration, (node) => {
    if (node.kind === 'Identifier' || node.kind === 'YulIdentifier') names.add(node.name);
    else if (node.kind === 'NamePath') names.add(node.names[0] ?? '');
  });
  // A copy: a name that is a slice of the source would keep the whole file alive.
  return structuredClone([...names]);
}
