import { basename, join } from 'node:path';
import { exports as resolveExports } from 'resolve.exports';
import { LIMITS } from '../core/limits.ts';
import { ancestors, type Disk, realPath } from './disk.ts';

/** A place that an import may mean. */
export interface Candidate {
  path: string;
  /** The installed package that holds it, which may be linked in from outside the project. */
  packageFolder?: string;
}

const PACKAGE_IMPORT = /^((?:@[^/]+\/)?[^@./][^/]*)\/(.+)$/;

/** Finds `package/file.sol` as Node does: in each `node_modules` up the tree, through the package's `exports`. */
export class Packages {
  private readonly manifests = new Map<string, object | undefined>();

  constructor(private readonly disk: Disk) {}

  *candidates(from: string, name: string): Generator<Candidate> {
    const [, packageName, subpath] = PACKAGE_IMPORT.exec(name) ?? [];
    if (packageName === undefined || subpath === undefined) return;
    for (const folder of ancestors(from)) {
      const installed = this.disk.find(folder, 'node_modules') && realPath(join(folder, 'node_modules', packageName));
      if (!installed) continue;
      const manifest = this.manifest(installed);
      // A link to any other folder is not a package, whatever it is called.
      const isPackage =
        manifest !== undefined || ancestors(installed).some((path) => basename(path) === 'node_modules');
      for (const path of [...exported(manifest, subpath), subpath]) {
        yield { path: join(installed, path), packageFolder: isPackage ? installed : undefined };
      }
      return;
    }
  }

  private manifest(folder: string): object | undefined {
    if (!this.manifests.has(folder)) {
      const text = this.disk.read(join(folder, 'package.json'), { bytes: LIMITS.sourceBytes, of: 'one manifest' });
      this.manifests.set(folder, typeof text === 'string' ? parseManifest(text) : undefined);
    }
    return this.manifests.get(folder);
  }
}

function parseManifest(text: string): object {
  try {
    return Object(JSON.parse(text));
  } catch {
    // Its files can still be found by their paths.
    return {};
  }
}

function exported(manifest: object | undefined, subpath: string): string[] {
  try {
    return (manifest && resolveExports({ name: '', ...manifest }, `./${subpath}`)) || [];
  } catch {
    // Hardhat 2 and Foundry ignore `exports`, so a file that is not exported may still be imported.
    return [];
  }
}
