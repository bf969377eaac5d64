import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync } from 'node:fs';
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from 'diff';
import { InputError } from '../core/errors.ts';
import { replaceFiles } from '../core/replace-files.ts';
import { SourceFile } from '../core/source-file.ts';
import type { Revision } from './draft.ts';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A file as it is saved, and as it would be. */
export interface FileChange {
  /** As results show it. */
  path: string;
  /** On the disk. */
  location: string;
  before: string;
  after: string;
}

/** The revision with the byte order mark and the line ends of `saved`. A new line ends as the line that it grew from. */
export function inStyleOf(saved: string, { text, origins }: Revision): string {
  const file = new SourceFile('', saved);
  const ends = saved.match(/\r\n?|\n/g) ?? [];
  const endAt = (offset: number) => ends[file.position(origins[offset] ?? 0).line - 1] ?? ends.at(-1) ?? '\n';
  return (saved.startsWith('\uFEFF') ? '\uFEFF' : '') + text.replace(/\n/g, (_, offset: number) => endAt(offset));
}

/** The file at `location` as it is saved. Throws unless it still says what `analysed` does and can be saved again whole. */
export function readSaved(location: string, analysed: SourceFile, isToBeWritten: boolean): string {
  // Replacing a file needs only its folder's permission, so a read-only file has to be asked about.
  if (isToBeWritten) accessSync(location, constants.W_OK);
  const bytes = readFileSync(location);
  if (!isUtf8(bytes)) throw new InputError('it is not saved as UTF-8, so rewriting it would lose characters');
  const saved = bytes.toString();
  if (new SourceFile('', saved).text !== analysed.text) throw new InputError('it changed while it was being optimized');
  return saved;
}

export function diffOf(changes: readonly FileChange[]): string {
  return changes
    .map(({ path, before, after }) => {
      const patch = structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context: 3 });
      // With git's own header, paths would count from the repository's root and not from the working folder.
      return formatPatch(patch, FILE_HEADERS_ONLY);
    })
    .join('');
}

/**
 * Writes all files or none, since a rewrite may span several, and none if one has changed since it was read.
 * Returns their paths.
 */
export function writeChanges(changes: readonly FileChange[]): string[] {
  const stale = changes.find(({ location, before }) => readFileSync(location, 'utf8') !== before);
  if (stale) throw new InputError(`${stale.path} changed while it was being optimized`);
  // Ctrl-C must not fall between two files, and the work is over a moment later anyway.
  const ignore = () => {};
  for (const signal of STOP_SIGNALS) process.on(signal, ignore);
  try {
    replaceFiles(changes.map(({ location, after }) => [location, after]));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, ignore);
  }
  return changes.map(({ path }) => path);
}
