import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Program } from '../analysis/program.ts';
import { programOf } from '../engine/program.ts';
import { Triage } from '../engine/triage/triage.ts';
import { Disk, isInside, realPath } from '../project/disk.ts';
import { SelectionLoader } from '../project/load-selection.ts';
import { Selector } from '../project/selection.ts';
import type { SourceSet } from '../project/source-set.ts';
import type { RuleData } from '../rules/rule.ts';
import type { SourceUnit } from '../syntax/tree.ts';

/** A file of the user's, in its project as that stands now. */
export interface Subject {
  /** The folder from which the project's paths are shown. */
  cwd: string;
  /** The file's path from there. */
  name: string;
  sources: SourceSet;
  /** Undefined if the file cannot be read, as `sources.problems` tells. */
  unit: SourceUnit | undefined;
  /** The same for all files of the project until one changes, so they share its analyses. */
  program(): Program;
}

/** Undefined for what is not a file on this machine, such as an old revision in a diff. */
export function pathOf(uri: string): string | undefined {
  try {
    const path = fileURLToPath(uri);
    return realPath(path) ?? join(realPath(dirname(path)) ?? dirname(path), basename(path));
  } catch {
    return undefined;
  }
}

/** The projects that `check` would find in the editor's folders, with unsaved text in place of saved. */
export class Workspace {
  readonly unsaved = new Map<string, string>();
  private readonly folders = new Set<string>();
  private readonly uris = new Map<string, string>();
  /** By what `check` would be given: a folder, or a file outside all folders. */
  private readonly targets = new Map<string, { loaders: SelectionLoader[]; isStale: boolean }>();
  private readonly loaded = new Map<SelectionLoader, Pick<Subject, 'sources' | 'program'>>();

  constructor(private readonly rules: readonly RuleData[]) {}

  changeFolders(added: readonly { uri: string }[], removed: readonly { uri: string }[] = []): void {
    for (const folder of removed.flatMap(({ uri }) => pathOf(uri) ?? [])) {
      this.folders.delete(folder);
      this.targets.delete(folder);
    }
    for (const folder of added.flatMap(({ uri }) => pathOf(uri) ?? [])) this.folders.add(folder);
  }

  edit(path: string, uri: string, text: string): void {
    this.unsaved.set(path, text);
    this.uris.set(path, uri);
    for (const { loaders } of this.targets.values()) for (const loader of loaders) loader.forget(path);
    this.loaded.clear();
  }

  close(path: string): void {
    this.unsaved.delete(path);
    this.uris.delete(path);
    this.targets.delete(path);
  }

  /** Has the disk read again when it is next needed. */
  refresh(): void {
    for (const target of this.targets.values()) target.isStale = true;
    this.loaded.clear();
  }

  /** As the editor spells it, if the file is open. */
  uriOf(path: string): string {
    return this.uris.get(path) ?? pathToFileURL(path).href;
  }

  /** Undefined for a file that `check` does not report on, such as a test or a dependency. */
  subjectAt(path: string): Subject | undefined {
    // From the outermost folder, since a project may lie around an inner one.
    const [folder] = [...this.folders].filter((candidate) => isInside(candidate, path)).sort();
    const disk = new Disk(folder ?? dirname(path), this.unsaved);
    const loader = this.loadersOf(folder ?? path, disk).find(
      ({ selection }) => selection.files.has(path) || selection.strays.has(path),
    );
    if (!loader) return undefined;
    const loaded = this.load(loader);
    const name = disk.shown(path);
    const unit = [...loaded.sources.userUnits].find(({ file }) => file.path === name);
    return unit || loader.selection.files.has(path) ? { ...loaded, cwd: disk.cwd, name, unit } : undefined;
  }

  private loadersOf(target: string, disk: Disk): SelectionLoader[] {
    const known = this.targets.get(target);
    if (known && !known.isStale) return known.loaders;
    const selector = new Selector(disk, process.env, new Triage(this.rules, { cwd: disk.cwd }).isExcluded);
    if (target === disk.cwd) selector.addFolder(target);
    else selector.addFile(target);
    const loaders = selector.selections.map((selection) => {
      const previous = known?.loaders.find((loader) => loader.selection.project.root === selection.project.root);
      return new SelectionLoader(disk, selection, previous);
    });
    this.targets.set(target, { loaders, isStale: false });
    return loaders;
  }

  private load(loader: SelectionLoader): Pick<Subject, 'sources' | 'program'> {
    const known = this.loaded.get(loader);
    if (known) return known;
    const sources = loader.load();
    let program: Program | undefined;
    const loaded = { sources, program: () => (program ??= programOf(sources)) };
    this.loaded.set(loader, loaded);
    return loaded;
  }
}
