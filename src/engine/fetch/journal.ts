import { appendFileSync, existsSync, statSync, truncateSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { failingAs, InputError } from '../../core/errors.ts';
import { parseRecordLine, readRecordLines } from '../../project/corpus.ts';
import { type JsonObject, textAt, valueAt } from '../../project/json.ts';

const VERSION = 1;
const LINE_START = '{"id":"';

/** A JSON Lines file that `fetch` only appends to, so that a run can be stopped at any point and taken up again. */
export class Journal {
  constructor(private readonly path: string) {}

  /** The ids of the lines that `counts`. It drops a last line that was cut short, and refuses any other kind of file. */
  async resume(counts: (line: unknown) => boolean = () => true): Promise<Set<string>> {
    const ids = new Set<string>();
    if (!existsSync(this.path)) return ids;
    const foreign = (line: number) =>
      new InputError(`line ${line} of ${this.path} was not written by fetch; choose another file`);
    let cut: { line: number; length: number } | undefined;
    for await (const entry of readRecordLines(this.path)) {
      if (entry.problem) throw new InputError(`${this.path}: ${entry.problem.message}`);
      const { line, bytes } = entry;
      if (cut || !LINE_START.startsWith(bytes.toString('utf8', 0, LINE_START.length))) throw foreign(cut?.line ?? line);
      let value: unknown;
      try {
        value = parseRecordLine(bytes);
      } catch {
        cut = { line, length: bytes.length };
        continue;
      }
      const version = valueAt(value, 'fetchVersion');
      if (version === undefined) throw foreign(line);
      if (version !== VERSION)
        throw new InputError(`${this.path} has version ${version}, and only ${VERSION} can be continued`);
      if (counts(value)) ids.add(textAt(value, 'id') ?? '');
    }
    const { size } = statSync(this.path);
    const isEnded = size === 0 || (await this.byteAt(size - 1)) === 0x0a;
    if (cut && isEnded) throw foreign(cut.line);
    if (cut) truncateSync(this.path, size - cut.length);
    else if (!isEnded) this.write('\n');
    return ids;
  }

  append(id: string, fields: JsonObject): void {
    this.write(`${JSON.stringify({ id, fetchVersion: VERSION, ...fields })}\n`);
  }

  /** Writing nothing finds out whether the file can be written. */
  write(text: string): void {
    failingAs(`cannot write ${this.path}`, () => appendFileSync(this.path, text));
  }

  private async byteAt(position: number): Promise<number | undefined> {
    const file = await open(this.path);
    const { buffer } = await file.read(Buffer.alloc(1), 0, 1, position).finally(() => file.close());
    return buffer[0];
  }
}
