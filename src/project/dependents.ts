import type { SourceUnit } from '../syntax/tree.ts';
import type { Disk } from './disk.ts';
import type { Environment } from './foundry.ts';
import { importClosure, importersOf } from './import-graph.ts';
import { SelectionLoader } from './load-selection.ts';
import { isTestFile, type Selection, Selector } from './selection.ts';
import type { SourceSet } from './source-set.ts';

/** The project's other files that a change to the user's files could break. They count as the user's in `sources`. */
export interface Dependents {
  code: ReadonlySet<SourceUnit>;
  /** Tests, mocks and scripts. */
  tests: ReadonlySet<SourceUnit>;
}

/** Loads the selection with whatever imports it. Faults in those other files are not the user's concern here. */
export function loadWithDependents(
  disk: Disk,
  selection: Selection,
  env: Environment,
): { sources: SourceSet; dependents: Dependents } {
  const loader = new SelectionLoader(disk, selection);
  const alone = loader.load();
  const inProject = new Selector(disk, env).filesOf(selection.project);
  const files = new Set([...selection.files, ...inProject]);
  if (files.size === selection.files.size || alone.units.length === 0)
    return { sources: alone, dependents: { code: new Set(), tests: new Set() } };

  const whole = new SelectionLoader(disk, { ...selection, files }, loader).load();
  const named = new Set([...alone.userUnits].map(({ file }) => file.path));
  const own = whole.units.filter(({ file }) => named.has(file.path));
  const users = importersOf(whole, own).filter((unit) => whole.userUnits.has(unit) || named.has(unit.file.path));
  const code = new Set(
    inProject.filter((path) => !isTestFile(selection.project, path)).map((path) => disk.shown(path)),
  );
  const dependents = users.filter(({ file }) => !named.has(file.path));
  return {
    sources: { ...whole, units: importClosure(whole, users), userUnits: new Set(users), problems: alone.problems },
    dependents: {
      code: new Set(dependents.filter(({ file }) => code.has(file.path))),
      tests: new Set(dependents.filter(({ file }) => !code.has(file.path))),
    },
  };
}
