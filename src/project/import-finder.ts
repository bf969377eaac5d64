import { basename, dirname, join } from 'node:path';
import { ancestors, type Disk, isInside, isSourceName, portablePath, realPath, resolveNamed } from './disk.ts';
import { type Candidate, Packages } from './packages.ts';
import { type Project, readProject } from './project.ts';
import { applyRemappings, isRelativeImport } from './remappings.ts';

/** Finds the file that an import means, for one project. */
export class ImportFinder {
  private readonly packages: Packages;
  private readonly dependencies = new Map<string, Project>();
  private readonly libraries = new Map<Project, { name: string; project: Project }[]>();
  private readonly packageFolders = new Set<string>();

  constructor(
    private readonly disk: Disk,
    private readonly project: Project,
    /** Whether a path is already known to be a real one, which saves asking the file system. */
    private readonly isKnown: (path: string) => boolean,
  ) {
    this.packages = new Packages(disk);
  }

  /** The real path of the imported file, or why there is none. */
  find(importer: string, path: string): { path: string } | string {
    let first: string | undefined;
    for (const candidate of this.candidates(importer, path)) {
      first ??= candidate.path;
      const real = this.isKnown(candidate.path) ? candidate.path : realPath(candidate.path);
      if (real === undefined) continue;
      if (candidate.packageFolder) this.packageFolders.add(candidate.packageFolder);
      if (!this.mayRead(real)) return 'it lies outside the project and its packages';
      // Errors quote what they read, so an import must not reach a file of keys.
      return isSourceName(real) ? { path: real } : 'it is not a .sol file';
    }
    const isPlain = !isRelativeImport(path) && first === resolveNamed(this.project.root, path);
    if (first === undefined || isPlain) return 'no remapping, library or installed package has it';
    return `there is no file ${this.disk.shown(first)}`;
  }

  private mayRead(path: string): boolean {
    return isInside(this.project.boundary, path) || ancestors(path).some((folder) => this.packageFolders.has(folder));
  }

  /** Every place to look, in order of priority. */
  private *candidates(importer: string, path: string): Generator<Candidate> {
    const { project } = this;
    const folder = dirname(importer);
    if (isRelativeImport(path)) {
      const beside = resolveNamed(folder, path);
      if (project.remappings.length > 0) yield* this.remapped(project, importer, portablePath(project.root, beside));
      yield { path: beside };
      return;
    }

    const enclosing = ancestors(folder).filter((above) => above !== project.root && this.mayRead(above));
    const inner = enclosing.filter((above) => !isInside(above, project.root));
    const owners = inner
      .filter((above) => this.disk.find(above, 'foundry.toml', 'remappings.txt'))
      .map((root) => this.dependency(root));
    // Under Foundry a dependency cannot override the root's remappings; under Hardhat 3 each package has its own.
    for (const owner of project.isFoundry ? [project, ...owners] : [...owners, project]) {
      yield* this.remapped(owner, importer, path);
    }
    for (const base of [project.root, ...project.includeFolders]) yield { path: resolveNamed(base, path) };
    if (!project.isFoundry) yield* this.packages.candidates(folder, path);
    for (const owner of [...owners, project]) yield* this.detected(owner, importer, path);
    for (const from of [folder, project.root]) yield* this.packages.candidates(from, path);
    for (const base of [...project.libraryFolders, ...inner]) yield { path: resolveNamed(base, path) };
  }

  private *remapped(owner: Project, importer: string, name: string): Generator<Candidate> {
    const target = applyRemappings(owner.remappings, portablePath(owner.root, importer), name);
    if (target === name) return;
    // Workspaces hoist packages above the folder that the remapping names.
    const [, above = '', packaged] = /^(.*?)node_modules\/(.+)$/.exec(target) ?? [];
    if (packaged) yield* this.packages.candidates(resolveNamed(owner.root, above), packaged);
    yield { path: resolveNamed(owner.root, target) };
  }

  /** Foundry's detected remappings: a library answers to its folder's name, and lends its own remappings. */
  private *detected(owner: Project, importer: string, path: string): Generator<Candidate> {
    const [head, ...rest] = path.split('/');
    for (const { name, project: library } of this.librariesOf(owner)) {
      // Soldeer adds the version to the folder's name.
      if (head === name || head === name.replace(/-v?\d+\.\d[^/]*$/, '')) {
        const bases = [...library.sourceFolders, ...['src', 'contracts', '.'].map((base) => join(library.root, base))];
        for (const base of bases) yield { path: join(base, ...rest) };
      }
      yield* this.remapped(library, importer, path);
    }
  }

  /** The libraries at every depth, shallowest first. */
  private librariesOf(owner: Project): { name: string; project: Project }[] {
    let libraries = this.libraries.get(owner);
    if (libraries) return libraries;
    libraries = [];
    const parents = new Set([owner]);
    for (const parent of parents) {
      for (const path of parent.libraryFolders.flatMap((folder) =>
        this.disk.names(folder).map((name) => join(folder, name)),
      )) {
        const root = realPath(path);
        if (root === undefined || !this.mayRead(root)) continue;
        const project = this.dependency(root);
        libraries.push({ name: basename(path), project });
        parents.add(project);
      }
    }
    this.libraries.set(owner, libraries);
    return libraries;
  }

  /** A fault in a dependency's configuration matters only if it leaves an import unresolved, which is reported. */
  private dependency(root: string): Project {
    const project = this.dependencies.get(root) ?? readProject(this.disk, root, {});
    this.dependencies.set(root, project);
    return project;
  }
}
