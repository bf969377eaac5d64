import { LIMITS } from '../core/limits.ts';
import type { SourceUnit } from '../syntax/tree.ts';
import type { Disk } from './disk.ts';
import { ImportFinder } from './import-finder.ts';
import { emptySourceSet, isUnit, link, parseSource, tooManyFiles } from './link.ts';
import { stableName } from './project.ts';
import type { Selection } from './selection.ts';
import type { SourceSet } from './source-set.ts';

export const SOURCE_LIMIT = { bytes: LIMITS.sourceBytes, of: 'one source file' };

/** Parses the selected files, and of the rest only what they import. */
export function loadSelection(disk: Disk, selection: Selection): SourceSet {
  const { project, files, strays } = selection;
  if (files.size > LIMITS.files) return emptySourceSet([{ ...tooManyFiles(), file: disk.shown(project.root) }]);

  const problems = [...project.problems, ...selection.problems];
  const units = new Map<string, SourceUnit | undefined>();
  const paths = new Map<SourceUnit, string>();
  const load = (path: string): SourceUnit | undefined => {
    if (units.has(path)) return units.get(path);
    const text = disk.read(path, SOURCE_LIMIT);
    const unit = typeof text === 'string' ? parseSource(disk.shown(path), text, stableName(disk, project, path)) : text;
    units.set(path, isUnit(unit) ? unit : undefined);
    if (isUnit(unit)) paths.set(unit, path);
    else problems.push(unit);
    return units.get(path);
  };

  const userUnits = [...files].sort().flatMap((path) => {
    const unit = load(path);
    if (!unit || /\S/.test(unit.file.text)) return unit ?? [];
    problems.push(disk.problem('input', path, 'the file is empty'));
    return [];
  });
  const finder = new ImportFinder(disk, project, (path) => units.has(path));
  const resolve = (importer: SourceUnit, path: string) => {
    const found = finder.find(paths.get(importer) ?? project.root, path);
    return typeof found === 'string' ? found : (load(found.path) ?? 'that file could not be read');
  };
  const sources = link(userUnits, resolve, { compiler: project.compiler, problems });
  const isUsers = (unit: SourceUnit) => sources.userUnits.has(unit) || strays.has(paths.get(unit) ?? '');
  const choicesFor = (unit: SourceUnit) => project.choicesFor(paths.get(unit) ?? project.root);
  return {
    ...sources,
    settings: project.settings,
    choicesFor,
    userUnits: new Set(sources.units.filter(isUsers)),
    isOnDisk: true,
    isOwn: true,
  };
}
