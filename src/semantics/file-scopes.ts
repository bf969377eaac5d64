import type { SourceSet } from '../project/source-set.ts';
import type { Declaration, SourceUnit } from '../syntax/tree.ts';
import { append, NONE } from './collections.ts';

/** What a name can stand for outside a function. A unit is the alias of an import. */
export type Entity = Declaration | SourceUnit;

interface FileScope {
  own: Map<string, Entity[]>;
  /** From `import {a as b}`, by the local name. The scope is undefined when the import is missing. */
  symbols: Map<string, { scope: FileScope | undefined; name: string }[]>;
  wildcards: FileScope[];
  /** A syntax error or a missing `import "x"` may hide any name, here and in the files that import all of this one. */
  damaged: boolean;
  found: Map<string, readonly Entity[]>;
}

interface Step {
  scope: FileScope;
  name: string;
  previous: Step | undefined;
}

/** The names at file level, through imports. */
export class FileScopes {
  private readonly scopes = new Map<SourceUnit, FileScope>();
  /** How often each name is declared in any file: it rules most names out at once, and ends searches early. */
  private readonly counts = new Map<string, number>();
  private complete = true;

  constructor(private readonly sources: SourceSet) {
    for (const unit of sources.units) this.declare(unit);
    if (!this.complete) this.spreadDamage();
  }

  lookup(unit: SourceUnit, name: string): readonly Entity[] {
    if (!this.counts.has(name)) return NONE;
    const scope = this.scopeOf(unit);
    let found = scope.found.get(name);
    if (!found) {
      found = this.search(scope, name);
      scope.found.set(name, found);
    }
    return found;
  }

  /** Whether a missing import or a syntax error may be why a name is not found. */
  mayHide(unit: SourceUnit, wanted: string): boolean {
    if (this.complete) return false;
    return walk(
      this.scopeOf(unit),
      wanted,
      ({ scope, name }) => scope.damaged || (scope.symbols.get(name)?.some((symbol) => !symbol.scope) ?? false),
    );
  }

  private search(start: FileScope, name: string): readonly Entity[] {
    const own = start.own.get(name);
    if (own && !own.some(isOverloadable)) return own;
    const found = new Set<Entity>();
    const total = this.counts.get(name);
    walk(start, name, (step) => {
      const known = step.scope.found.get(step.name);
      const entities = known ?? step.scope.own.get(step.name) ?? NONE;
      for (const entity of entities) found.add(entity);
      if (entities.length === 0 || (found.size !== total && entities.some(isOverloadable))) return false;
      // Every file on the way sees the same, which keeps a long chain of imports linear.
      if (found.size === entities.length) {
        for (let on = step.previous; on; on = on.previous) on.scope.found.set(on.name, entities);
      }
      return true;
    });
    return [...found];
  }

  private spreadDamage(): void {
    const importers = new Map<FileScope, FileScope[]>();
    for (const scope of this.scopes.values())
      for (const imported of scope.wildcards) append(importers, imported, scope);
    const damaged = [...this.scopes.values()].filter((scope) => scope.damaged);
    for (const scope of damaged) {
      for (const importer of importers.get(scope) ?? NONE) {
        if (!importer.damaged) damaged.push(importer);
        importer.damaged = true;
      }
    }
  }

  private declare(unit: SourceUnit): void {
    const scope = this.scopeOf(unit);
    for (const member of unit.members) {
      if (member.kind !== 'UsingDirective') this.add(scope, member.name, member);
    }
    if (scope.damaged) this.complete = false;
    for (const directive of unit.imports) {
      const target = this.sources.imports.get(directive);
      const imported = target && this.scopeOf(target);
      if (!target) this.complete = false;
      if (directive.symbols) {
        for (const { name, alias } of directive.symbols) {
          append(scope.symbols, alias ?? name, { scope: imported, name });
          // An alias may stand for any number of overloads.
          if (alias) this.counts.set(alias, Number.POSITIVE_INFINITY);
        }
      } else if (directive.alias) {
        if (target) this.add(scope, directive.alias, target);
        else append(scope.symbols, directive.alias, { scope: undefined, name: directive.alias });
      } else if (imported) scope.wildcards.push(imported);
      else scope.damaged = true;
    }
  }

  private add(scope: FileScope, name: string, entity: Entity): void {
    append(scope.own, name, entity);
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  private scopeOf(unit: SourceUnit): FileScope {
    let scope = this.scopes.get(unit);
    if (!scope) {
      scope = {
        own: new Map(),
        symbols: new Map(),
        wildcards: [],
        damaged: unit.problems.length > 0,
        found: new Map(),
      };
      this.scopes.set(unit, scope);
    }
    return scope;
  }
}

/** Follows a name through imports, nearest first, until `stop` says so. Imports may form cycles. */
function walk(start: FileScope, wanted: string, stop: (step: Step) => boolean): boolean {
  const steps: Step[] = [];
  const seen = new Map<string, Set<FileScope>>();
  const enqueue = (scope: FileScope, name: string, previous: Step | undefined) => {
    const scopes = seen.get(name) ?? new Set();
    if (scopes.has(scope)) return;
    seen.set(name, scopes.add(scope));
    steps.push({ scope, name, previous });
  };
  enqueue(start, wanted, undefined);
  for (const step of steps) {
    if (stop(step)) return true;
    for (const symbol of step.scope.symbols.get(step.name) ?? NONE) {
      if (symbol.scope) enqueue(symbol.scope, symbol.name, step);
    }
    for (const scope of step.scope.wildcards) enqueue(scope, step.name, step);
  }
  return false;
}

export function isOverloadable(entity: Entity): boolean {
  return entity.kind === 'FunctionDefinition' || entity.kind === 'EventDefinition';
}
