import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { describeError } from '../core/errors.ts';
import type { Problem } from '../core/result.ts';
import { tooLarge } from './link.ts';

export interface SizeLimit {
  bytes: number;
  of: string;
}

/** The ending counts in any case, as it does on Windows and macOS. */
export const isSourceName = (name: string) => /\.sol$/i.test(name);

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** `folder` and each folder above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** A relative path with forward slashes on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).split(sep).join('/');
}

/**
 * Where a path that the analysed project gives leads. It never names a host: Windows would connect to `//host/share`
 * and log in there as the user, just to tell whether a file exists.
 */
export function resolveNamed(folder: string, path: string): string {
  return resolve(folder, path.replace(/^[\\/]{2,}/, '/'));
}

/** The path with its links followed, or undefined when it leads nowhere. */
export function realPath(path: string): string | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export type Entry = Pick<Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>;

/** An editor's text, by real path. It stands in for what is saved there, or for a file that is not saved yet. */
export type Unsaved = ReadonlyMap<string, string>;

/** The file system as one run sees it: read once, never written, with paths shown from the working folder. */
export class Disk {
  private readonly listings = new Map<string, Map<string, Entry> | Problem>();

  constructor(
    readonly cwd: string,
    private readonly unsaved?: Unsaved,
  ) {}

  shown(path: string): string {
    return portablePath(this.cwd, path) || '.';
  }

  problem(kind: Problem['kind'], path: string, message: string): Problem {
    return { kind, message, file: this.shown(path) };
  }

  /** A folder's entries, in order of name. */
  list(folder: string): ReadonlyMap<string, Entry> | Problem {
    let listing = this.listings.get(folder);
    if (listing) return listing;
    try {
      const entries = [...this.unsavedIn(folder), ...readdirSync(folder, { withFileTypes: true })];
      entries.sort((a, b) => (a.name < b.name ? -1 : 1));
      listing = new Map(entries.map((entry) => [entry.name, entry]));
    } catch (error) {
      listing = this.problem('input', folder, `cannot read the folder: ${describeError(error)}`);
    }
    this.listings.set(folder, listing);
    return listing;
  }

  /** Empty for a folder that is missing or unreadable. */
  names(folder: string): string[] {
    const listing = this.list(folder);
    return 'kind' in listing ? [] : [...listing.keys()];
  }

  /** The first of `names` that the folder holds. */
  find(folder: string, ...names: string[]): string | undefined {
    const listing = this.list(folder);
    return 'kind' in listing ? undefined : names.find((name) => listing.has(name));
  }

  read(path: string, limit: SizeLimit): string | Problem {
    const typed = this.unsaved?.get(path);
    if (typed !== undefined) return typed;
    try {
      // Reading a pipe or a device might never end.
      const stats = statSync(path);
      if (!stats.isFile()) return this.problem('input', path, 'not a regular file');
      if (stats.size > limit.bytes) return tooLarge(this.shown(path), limit.bytes, limit.of);
      const text = readFileSync(path, 'utf8').replace(/^\uFEFF/, '');
      // What Windows PowerShell's `>` writes. Read on, it would pass for a file that says nothing.
      const isUtf16 = text.startsWith('\uFFFD\uFFFD') && text.includes('\0');
      return isUtf16 ? this.problem('input', path, 'not saved as UTF-8, but as UTF-16') : text;
    } catch (error) {
      return this.problem('input', path, `cannot read the file: ${describeError(error)}`);
    }
  }

  private unsavedIn(folder: string): Entry[] {
    const paths = [...(this.unsaved?.keys() ?? [])].filter((path) => dirname(path) === folder);
    return paths.map((path) => ({ name: basename(path), isDirectory: () => false, isSymbolicLink: () => false }));
  }
}
