import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failingAs } from '../core/errors.ts';
import { replaceFile } from '../core/replace-files.ts';
import { requireWritable } from './output-file.ts';
import type { QueueEntry } from './risk-bands.ts';

const LIST_START = /^\{"id":(?:"(?:[^"\\]|\\.)*"|[^,"]+),"band":/;

/** Records in order of risk. They wait in a temporary file, and memory holds only the score and place of each. */
export class RiskiestList {
  private readonly waiting: number;
  private readonly scores: number[] = [];
  private readonly starts = [0];

  /** Without `overwrite`, it replaces only a list of its own kind. */
  constructor(
    private readonly path: string,
    overwrite: boolean,
  ) {
    requireWritable(path);
    failingAs(`cannot write ${path}`, () => {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (overwrite || !stats?.isFile() || stats.size === 0) return;
      const descriptor = openSync(path, 'r');
      const start = read(descriptor, 0, Math.min(stats.size, 2 ** 16)).toString();
      closeSync(descriptor);
      if (!LIST_START.test(start)) throw new Error('it holds something else; choose another file');
    });
    const temporary = join(tmpdir(), `solassay-${randomUUID()}`);
    this.waiting = openSync(temporary, 'wx+', 0o600);
    // Without a name it is gone however the process ends.
    rmSync(temporary);
  }

  add(entry: QueueEntry): void {
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    writeFileSync(this.waiting, line);
    this.scores.push(entry.score);
    this.starts.push((this.starts.at(-1) ?? 0) + line.length);
  }

  /** Records of the same score keep their order. */
  write(): void {
    const { scores, starts, waiting } = this;
    const order = Uint32Array.from(scores.keys()).sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b);
    function* lines() {
      for (const index of order) yield read(waiting, starts[index] ?? 0, starts[index + 1] ?? 0);
    }
    failingAs(`cannot write ${this.path}`, () => replaceFile(this.path, { pieces: lines() }));
  }

  close(): void {
    closeSync(this.waiting);
  }
}

function read(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}
