import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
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
  return new SelectionLoader(disk, selection).load();
}

/** Keeps what it has parsed and found, so that loading again after an edit costs one file. */
export class SelectionLoader {
  private readonly parsed = new Map<string, SourceUnit | Problem>();
  private readonly found = new Map<string, ReturnType<ImportFinder['find']>>();
  private readonly finder: ImportFinder;
  private earlier: SelectionLoader['parsed'] | undefined;

  /** What `previous` parsed is used again where the text is still the same. */
  constructor(
    private readonly disk: Disk,
    readonly selection: Selection,
    previous?: SelectionLoader,
  ) {
    this.earlier = previous?.earlier ?? previous?.parsed;
    this.finder = new ImportFinder(disk, selection.project, (path) => this.parsed.has(path));
  }

  /** Has the next load read a file again. */
  forget(path: string): void {
    this.parsed.delete(path);
  }

  load(): SourceSet {
    const { disk } = this;
    const { project, files, strays } = this.selection;
    if (files.size > LIMITS.files) return emptySourceSet([{ ...tooManyFiles(), file: disk.shown(project.root) }]);

    const problems = [...project.problems, ...this.selection.problems];
    const paths = new Map<SourceUnit, string>();
    const load = (path: string): SourceUnit | undefined => {
      const unit = this.parsed.get(path) ?? this.parse(path);
      this.parsed.set(path, unit);
      if (isUnit(unit)) paths.set(unit, path);
      else if (!problems.includes(unit)) problems.push(unit);
      return isUnit(unit) ? unit : undefined;
    };

    const userUnits = [...files].sort().flatMap((path) => {
      const unit = load(path);
      if (!unit || /\S/.test(unit.file.text)) return unit ?? [];
      problems.push(disk.problem('input', path, 'the file is empty'));
      return [];
    });
    const resolve = (importer: SourceUnit, path: string) => {
      const found = this.find(paths.get(importer) ?? project.root, path);
      return typeof found === 'string' ? found : (load(found.path) ?? 'that file could not be read');
    };
    const sources = link(userUnits, resolve, { compiler: project.compiler, problems });
    this.earlier = undefined;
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

  private parse(path: string): SourceUnit | Problem {
    const { disk, selection } = this;
    const text = disk.read(path, SOURCE_LIMIT);
    if (typeof text !== 'string') return text;
    const name = stableName(disk, selection.project, path);
    const known = this.earlier?.get(path);
    const isSame = known && isUnit(known) && known.file.text === text && known.file.stableName === name;
    return isSame ? known : parseSource(disk.shown(path), text, name);
  }

  private find(importer: string, path: string): ReturnType<ImportFinder['find']> {
    const key = `${importer}\0${path}`;
    const found = this.found.get(key) ?? this.finder.find(importer, path);
    this.found.set(key, found);
    return found;
  }
}
