import type { SourceUnit } from '../syntax/tree.ts';
import type { SourceSet } from './source-set.ts';

/** `roots` and all that they import, in the order of `sources`. */
export function importClosure(sources: SourceSet, roots: Iterable<SourceUnit>): SourceUnit[] {
  const found = new Set(roots);
  for (const unit of found) {
    for (const directive of unit.imports) found.add(sources.imports.get(directive) ?? unit);
  }
  return sources.units.filter((unit) => found.has(unit));
}

/** `units` and all that import them, directly or not, in the order of `sources`. */
export function importersOf(sources: SourceSet, units: Iterable<SourceUnit>): SourceUnit[] {
  const importers = new Map(sources.units.map((unit): [SourceUnit | undefined, SourceUnit[]] => [unit, []]));
  for (const unit of sources.units) {
    for (const directive of unit.imports) importers.get(sources.imports.get(directive))?.push(unit);
  }
  const found = new Set(units);
  for (const unit of found) for (const importer of importers.get(unit) ?? []) found.add(importer);
  return sources.units.filter((unit) => found.has(unit));
}
