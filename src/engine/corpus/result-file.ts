import { createHash, hash } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { failingAs, InputError } from '../../core/errors.ts';
import { type RecordLine, readRecordLines } from '../../project/corpus.ts';
import { refuseToOverwrite } from '../output-file.ts';
import { difference } from './identity.ts';
import type { Item } from './items.ts';

const JOURNAL_VERSION = 1;
const JOURNAL_START = '{"solassayJournal":';
const LINE_START = '{"id":';
const DIGEST_LENGTH = 16;

/** A record's place counts too, since it names a record that has no id and stands in problems. */
export function digestOf({ file, line, bytes, problem }: Item): string {
  const digest = createHash('sha256').update(`${line}:${file}\n`);
  return digest
    .update(bytes ?? problem.message)
    .digest('hex')
    .slice(0, DIGEST_LENGTH);
}

const lineDigest = (line: string | Buffer) => hash('sha256', line).slice(0, DIGEST_LENGTH);
const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const begins = (line: RecordLine | undefined, start: string) =>
  !line || (!line.problem && start.startsWith(line.bytes.toString('utf8', 0, start.length)));

/** The files that the results at `out` take up. */
export function resultPaths(out: string): { whole: string; partial: string; journal: string } {
  const whole = existsSync(out) ? realpathSync(out) : out;
  return { whole, partial: `${whole}.partial`, journal: `${whole}.journal` };
}

/**
 * Results that a later run can go on with. They bear their name only when they are complete.
 * The journal has a header with all that they depend on, and then for each line the digests of its record and of itself.
 * A line counts only if both agree, so it does not matter what a kill or a power cut left of either file.
 */
export class ResultFile {
  private readonly paths: ReturnType<typeof resultPaths>;
  private readonly header: string;
  /** The file with earlier results. */
  private earlier: string | undefined;
  private earlierSize = 0;
  private readonly kept = { results: 0, journal: 0 };
  private open: { results: number; journal: number } | undefined;

  constructor(
    private readonly out: string,
    private readonly origin: object,
    inputs: readonly string[],
    private readonly overwrite: boolean,
  ) {
    if (/\.(?:gz|br|sol)$/i.test(out)) throw new InputError(`the output ${out} must be a plain .jsonl file`);
    this.paths = resultPaths(out);
    for (const path of [out, this.paths.partial, this.paths.journal]) refuseToOverwrite(path, inputs);
    this.header = `${JSON.stringify({ solassayJournal: JOURNAL_VERSION, ...origin })}\n`;
  }

  /** Takes from `items` those that are done, and returns the first that is not. It changes no file. */
  async skipFinished(items: AsyncIterator<Item>, onLine: (text: string) => void): Promise<Item | undefined> {
    const next = async <Value>(values: AsyncIterator<Value>): Promise<Value | undefined> => (await values.next()).value;
    if (this.overwrite) return next(items);
    const { whole, partial, journal } = this.paths;
    const found = [whole, partial].filter((path) => sizeOf(path) > 0);
    if (found.length > 1) throw this.refusal(`both it and ${partial} exist`);
    const [earlier] = found;
    const [entries, lines] = [readRecordLines(journal), readRecordLines(earlier ?? whole)];
    try {
      const header = sizeOf(journal) > 0 ? await next(entries) : undefined;
      if (!begins(header, JOURNAL_START)) throw this.refusal(`${journal} is not its journal`);
      if (earlier === undefined) return await next(items);
      this.checkOrigin(header);
      this.earlier = earlier;
      this.earlierSize = sizeOf(earlier);
      this.kept.journal = Buffer.byteLength(this.header);

      const journalSize = sizeOf(journal);
      for (let count = 1; ; count++) {
        const [item, entry, line] = [await next(items), await next(entries), await next(lines)];
        const noted = entry?.problem ? '' : (entry?.bytes.toString() ?? '');
        const bytes = line?.line === count && !line.problem ? line.bytes : Buffer.alloc(0);
        const ends = { results: this.kept.results + bytes.length + 1, journal: this.kept.journal + noted.length + 1 };
        const isCut = ends.results > this.earlierSize;
        if (isCut || ends.journal > journalSize || noted.slice(DIGEST_LENGTH) !== lineDigest(bytes)) {
          // Only in an unfinished file is the rest known to be ours.
          if (earlier === partial || (isCut && begins(line, LINE_START))) return item;
          throw this.refusal(`its line ${count} has been changed`);
        }
        if (!item) throw this.refusal('it holds more records than the input');
        if (!noted.startsWith(digestOf(item))) {
          throw this.refusal(`its line ${count} is of another record than ${item.file}:${item.line}`);
        }
        Object.assign(this.kept, ends);
        onLine(bytes.toString());
      }
    } finally {
      await Promise.all([entries.return(undefined), lines.return(undefined)]);
    }
  }

  /** Drops what `skipFinished` did not keep. A complete file with nothing to add is left as it is. */
  begin(hasMore: boolean): void {
    const { whole, partial, journal } = this.paths;
    if (!hasMore && this.earlier === whole && this.kept.results === this.earlierSize) return;
    this.writing(() => {
      const mode = statSync(whole, { throwIfNoEntry: false })?.mode;
      if (mode !== undefined) accessSync(whole, constants.W_OK);
      if (this.earlier === undefined) {
        // The old results go first, so that they never lie beside a new journal.
        for (const path of [partial, whole, journal]) rmSync(path, { force: true });
      } else {
        if (sizeOf(this.earlier) !== this.earlierSize) throw this.contested();
        renameSync(this.earlier, partial);
      }
      const flags = constants.O_RDWR | constants.O_CREAT;
      this.open = { results: openSync(partial, flags, mode), journal: openSync(journal, flags) };
      for (const file of ['results', 'journal'] as const) ftruncateSync(this.open[file], this.kept[file]);
      if (this.earlier !== undefined) return;
      this.write('journal', this.header);
      fsyncSync(this.open.journal);
    });
  }

  /** `digests` are those of the lines' records. */
  append(lines: readonly string[], digests: readonly string[]): void {
    this.writing(() => {
      this.checkAlone();
      this.write('results', lines.join(''));
      this.write('journal', lines.map((line, index) => `${digests[index]}${lineDigest(line.slice(0, -1))}\n`).join(''));
    });
  }

  finish(): void {
    if (!this.open) return;
    this.writing(() => {
      this.checkAlone();
      for (const descriptor of Object.values(this.open ?? {})) fsyncSync(descriptor);
      this.close();
      renameSync(this.paths.partial, this.paths.whole);
    });
  }

  close(): void {
    for (const descriptor of Object.values(this.open ?? {})) closeSync(descriptor);
    this.open = undefined;
  }

  private checkOrigin(header: RecordLine | undefined): void {
    if (!header || header.problem) throw this.refusal('it exists, and has no journal');
    if (`${header.bytes}\n` === this.header) return;
    let cause: string | undefined;
    try {
      const { solassayJournal: version, ...origin } = JSON.parse(header.bytes.toString());
      if (version !== JOURNAL_VERSION) cause = `its journal has version ${version}, not ${JOURNAL_VERSION}`;
      else cause = difference(origin, this.origin)?.replace(/^/, 'it was made with ');
    } catch {
      // Refused below.
    }
    throw this.refusal(cause ?? 'its journal is damaged');
  }

  /** A second run of the same job writes the same bytes to the same places, so the one that notices can just stop. */
  private checkAlone(): void {
    const { size, nlink } = fstatSync(this.open?.results ?? -1);
    if (size !== this.kept.results || nlink === 0) throw this.contested();
  }

  private write(file: 'results' | 'journal', text: string): void {
    for (let rest = Buffer.from(text); rest.length > 0; ) {
      const written = writeSync(this.open?.[file] ?? -1, rest, 0, rest.length, this.kept[file]);
      this.kept[file] += written;
      rest = rest.subarray(written);
    }
  }

  private writing(action: () => void): void {
    failingAs(`cannot write ${this.out}`, action);
  }

  private contested(): Error {
    return new Error('another program is changing it');
  }

  private refusal(cause: string): InputError {
    return new InputError(
      `cannot go on with ${this.out}: ${cause}; choose another file, or start again with --overwrite`,
    );
  }
}
