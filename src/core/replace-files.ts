import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** `pieces` are for more than memory should hold. */
type Content = string | Uint8Array | { pieces: Iterable<Uint8Array> };

/**
 * Gives each file its new content, keeping its mode and the links to it. All are first written whole beside their
 * places, so a full disk changes none, and no reader sees a part of one.
 * `write-file-atomic` will not do: it takes a short write for a whole one.
 */
export function replaceFiles(files: Iterable<readonly [path: string, content: Content]>): void {
  const staged = new Map<string, string>();
  try {
    for (const [given, content] of files) {
      const old = statSync(given, { throwIfNoEntry: false });
      if (old && !old.isFile()) {
        // A device or a pipe holds nothing to lose, and must stay what it is.
        write(given, content, 'w');
        continue;
      }
      const path = old ? realpathSync(given) : given;
      // Renaming needs only the folder's permission.
      if (old) accessSync(path, constants.W_OK);
      const draft = join(dirname(path), `.solassay-${Math.random().toString(36).slice(2)}.tmp`);
      staged.set(draft, path);
      write(draft, content, 'wx', old?.mode);
      if (old) takeRights(draft, old);
    }
    for (const [draft, path] of staged) renameSync(draft, path);
  } catch (error) {
    for (const draft of staged.keys()) rmSync(draft, { force: true });
    throw error;
  }
}

export function replaceFile(path: string, content: Content): void {
  replaceFiles([[path, content]]);
}

/** For caches and other files whose folder is ours to make. */
export function writeAtomically(path: string, content: Content): void {
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, content);
}

function write(path: string, content: Content, flag: 'w' | 'wx', mode?: number): void {
  const descriptor = openSync(path, flag, mode);
  try {
    const pieces = typeof content === 'object' && 'pieces' in content ? content.pieces : [content];
    for (const piece of pieces) writeFileSync(descriptor, piece);
    // Only a new file can be flushed: the other kind is a device or a pipe.
    if (flag === 'wx') fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function takeRights(path: string, { mode, uid, gid }: Stats): void {
  try {
    chmodSync(path, mode);
    chownSync(path, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have neither owners nor modes.
  }
}
