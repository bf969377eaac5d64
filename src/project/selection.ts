import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describeError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';
import { ancestors, type Disk, type Entry, isInside, isSourceName, portablePath } from './disk.ts';
import type { Environment } from './foundry.ts';
import { findRoot, isConfigured, type Project, readProject } from './project.ts';

/** The files to report on in one project, by real path. */
export interface Selection {
  project: Project;
  files: Set<string>;
  /** Outside the source folders, yet neither test nor dependency: the user's if the user's code imports them. */
  strays: Set<string>;
  problems: Problem[];
}

interface Walk {
  selection: Selection;
  /** The folder that the user named. */
  target: string;
  keepsTests: boolean;
  visited: Set<string>;
}

const TEST_FOLDERS = new Set(['test', 'tests', 'mocks']);
const BUILD_FOLDERS = new Set(['out', 'cache', 'artifacts', 'broadcast']);
const TEST_FILE = /\.[ts]\.sol$/i;

function isNamedAsTest({ testFolders }: Project, path: string): boolean {
  return TEST_FOLDERS.has(basename(path)) || TEST_FILE.test(path) || testFolders.includes(path);
}

/** Whether a file is a test, a mock or a script, by its own name or that of a folder around it. */
export function isTestFile(project: Project, path: string): boolean {
  const holdsCode = (folder: string) => [project.root, ...project.sourceFolders].some((own) => isInside(folder, own));
  return ancestors(path).some((entry) => isNamedAsTest(project, entry) && !holdsCode(entry));
}

/** Sorts the user's files and folders into projects. */
export class Selector {
  private readonly byRoot = new Map<string, Selection>();

  constructor(
    private readonly disk: Disk,
    private readonly env: Environment,
    private readonly isExcluded?: (path: string) => boolean,
  ) {}

  get selections(): Selection[] {
    return [...this.byRoot.values()].filter(({ files, problems }) => files.size + problems.length > 0);
  }

  addFile(path: string): void {
    this.selectionAt(findRoot(this.disk, dirname(path))).files.add(path);
  }

  addFolder(target: string): void {
    const selection = this.selectionAt(findRoot(this.disk, target));
    const { root, testFolders, sourceFolders } = selection.project;
    const keepsTests =
      !sourceFolders.includes(target) &&
      (testFolders.some((folder) => folder !== root && isInside(folder, target)) ||
        [basename(target), ...portablePath(root, target).split('/')].some((name) => TEST_FOLDERS.has(name)));
    const walk = { selection, target, keepsTests, visited: new Set<string>() };
    const found = target === root ? this.walkProject(walk) : this.walkFolder(walk, target, true);
    if (found > 0) return;
    const message =
      'holds no .sol file other than tests, scripts, dependencies and excluded ones; name those to check them';
    selection.problems.push(this.disk.problem('input', target, message));
  }

  /** Every file of a project that is not a dependency. */
  filesOf(project: Project): string[] {
    const selection: Selection = { project, files: new Set(), strays: new Set(), problems: [] };
    this.walkProject({ selection, target: project.root, keepsTests: true, visited: new Set() });
    return [...selection.files, ...selection.strays];
  }

  private selectionAt(root: string, within?: string): Selection {
    let selection = this.byRoot.get(root);
    if (!selection) {
      const project = readProject(this.disk, root, this.env, within);
      selection = { project, files: new Set(), strays: new Set(), problems: [] };
      this.byRoot.set(root, selection);
    }
    return selection;
  }

  private walkProject(walk: Walk): number {
    const { project, files, strays, problems } = walk.selection;
    const found = this.walkFolder(walk, project.root, project.sourceFolders.length === 0);
    for (const folder of project.sourceFolders) {
      if (isInside(project.root, folder) || walk.visited.has(folder)) continue;
      if (isInside(project.boundary, folder)) this.walkFolder(walk, folder, true);
      else problems.push(this.disk.problem('configuration', folder, 'this source folder lies outside the project'));
    }
    // The configuration may compute its source folder in a way that cannot be read without running it.
    if (files.size === 0) for (const stray of strays) files.add(stray);
    return found + files.size;
  }

  /** Returns how many files and problems it found. */
  private walkFolder(walk: Walk, folder: string, inSources: boolean): number {
    if (walk.visited.has(folder)) return 0;
    walk.visited.add(folder);
    const { project, files, strays, problems } = walk.selection;
    const isSources = inSources || project.sourceFolders.includes(folder);
    const report = (problem: Problem) => (isSources ? Math.sign(problems.push(problem)) : 0);
    const listing = this.disk.list(folder);
    if ('kind' in listing) return report(listing);

    let found = 0;
    for (const [name, entry] of listing) {
      if (files.size > LIMITS.files) break;
      if (name.startsWith('.') || name === 'node_modules') continue;
      const isCandidate = entry.isDirectory() || entry.isSymbolicLink() || isSourceName(name);
      if (!isCandidate || this.isLeftOut(walk, join(folder, name), isSources)) continue;
      const followed = this.follow(walk, folder, entry);
      if (followed === undefined) continue;
      if ('kind' in followed) {
        found += report(followed);
      } else if (!followed.isFolder) {
        if (this.isExcluded?.(followed.path)) continue;
        (isSources ? files : strays).add(followed.path);
        found += Number(isSources);
      } else if (isConfigured(this.disk, followed.path) && !project.sourceFolders.includes(followed.path)) {
        found += this.walkProject({ ...walk, selection: this.selectionAt(followed.path, project.boundary) });
      } else {
        found += this.walkFolder(walk, followed.path, isSources);
      }
    }
    return found;
  }

  private isLeftOut({ selection: { project }, target, keepsTests }: Walk, path: string, inSources: boolean): boolean {
    if (project.sourceFolders.some((folder) => isInside(path, folder))) return false;
    const name = basename(path);
    if ((!keepsTests && isNamedAsTest(project, path)) || (!inSources && BUILD_FOLDERS.has(name))) return true;
    if (isSourceName(name))
      return project.isSkipped(path) && (target === project.root || !project.isSkipped(`${target}/`));
    if (project.isFoundry) return project.libraryFolders.includes(path);
    // Without Foundry's word for it, `lib` may as well hold the user's own libraries.
    const isInLibrary = dirname(path) !== target && project.libraryFolders.includes(dirname(path));
    return (
      isInLibrary && this.disk.find(path, 'foundry.toml', 'package.json', '.git', 'src', 'contracts') !== undefined
    );
  }

  /** Where an entry really is. Undefined for a link that cannot matter. */
  private follow(walk: Walk, folder: string, entry: Entry): { path: string; isFolder: boolean } | Problem | undefined {
    const link = join(folder, entry.name);
    if (!entry.isSymbolicLink()) return { path: link, isFolder: entry.isDirectory() };
    const refusal = (cause: string) => this.disk.problem('input', link, `the link is not followed: ${cause}`);
    const isSource = isSourceName(entry.name);
    try {
      const path = realpathSync.native(link);
      const isFolder = statSync(path).isDirectory();
      if (!isFolder && !isSource) return undefined;
      if (isInside(path, folder)) return refusal('it loops back to a folder above it');
      if (!isInside(walk.selection.project.boundary, path)) return refusal('it leads outside the project');
      return isFolder || isSourceName(path) ? { path, isFolder } : refusal('it does not lead to a .sol file');
    } catch (error) {
      return isSource ? refusal(describeError(error)) : undefined;
    }
  }
}
