import { createReadStream } from 'node:fs';
import { createBrotliDecompress, createGunzip } from 'node:zlib';
import { describeError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';

export { type CorpusRecord, validateRecord } from './corpus-record.ts';

/** One record's UTF-8 bytes, still undecoded so that a worker can do that; or why there are none. */
export type RecordLine = { line: number; bytes: Buffer; problem?: undefined } | { line: number; problem: Problem };

/** Each read, and each step of unpacking, wakes another thread, which costs more than the work on a small chunk. */
const CHUNK_BYTES = 2 ** 20;
const PACKED_CHUNK_BYTES = 2 ** 17;
/** An endless line, or an archive of nothing but blanks, would otherwise be read for ever. */
const MOST_BYTES_WITHOUT_RECORD = 4 * LIMITS.recordBytes;
const NEWLINE = 0x0a;
const BLANK = new Uint8Array(256);
for (const byte of Buffer.from(' \t\r\n\uFEFF')) BLANK[byte] = 1;
const isBlank = (byte = 0) => BLANK[byte] === 1;
const decoder = new TextDecoder();

/** The JSON value on a line. A byte order mark is dropped. */
export function parseRecordLine(bytes: Uint8Array): unknown {
  return JSON.parse(decoder.decode(bytes));
}

/**
 * Streams the lines of a `.jsonl`, `.jsonl.gz` or `.jsonl.br` file in flat memory, leaving out blank ones.
 * An oversized line, an unreadable file and a damaged archive each yield a problem; nothing is thrown.
 * `onRead` is told how many more bytes of the file itself have been read.
 */
export async function* readRecordLines(path: string, onRead?: (bytes: number) => void): AsyncGenerator<RecordLine> {
  let line = 1;
  let pieces: Buffer[] = [];
  let length = 0;
  let barren = 0;
  const failure = (kind: Problem['kind'], message: string) => ({ line, problem: { kind, message, file: path, line } });

  const add = (piece: Buffer) => {
    length += piece.length;
    if (length > LIMITS.recordBytes) pieces = [];
    else pieces.push(piece);
  };
  const endLine = (): RecordLine | undefined => {
    let found: RecordLine | undefined;
    if (length > LIMITS.recordBytes) {
      found = failure('limit', `larger than ${LIMITS.recordBytes / 2 ** 20} MiB, the limit for one record`);
    } else if (!pieces.every((piece) => piece.every(isBlank))) found = { line, bytes: Buffer.concat(pieces, length) };
    if (found) barren = 0;
    line += 1;
    pieces = [];
    length = 0;
    return found;
  };

  try {
    for await (const chunk of chunksOf(path, onRead)) {
      barren += chunk.length;
      for (let start = 0; start < chunk.length; ) {
        if (length === 0 && isBlank(chunk[start])) {
          const blanks = blankLines(chunk, start);
          line += blanks.count;
          start = blanks.end;
        }
        const end = chunk.indexOf(NEWLINE, start);
        add(chunk.subarray(start, end < 0 ? undefined : end));
        if (end < 0) break;
        const found = endLine();
        if (found) yield found;
        start = end + 1;
      }
      if (barren <= MOST_BYTES_WITHOUT_RECORD) continue;
      yield failure('limit', `no record ends in ${MOST_BYTES_WITHOUT_RECORD / 2 ** 20} MiB, so the rest was not read`);
      return;
    }
    const last = endLine();
    if (last) yield last;
  } catch (error) {
    yield failure('input', `cannot read from here on: ${describeError(error)}`);
  }
}

/** The whole blank lines from `start` on. There may be millions, so nothing is allocated for one. */
function blankLines(chunk: Buffer, start: number): { count: number; end: number } {
  let [count, end] = [0, start];
  for (let at = start; at < chunk.length && isBlank(chunk[at]); at++) {
    if (chunk[at] !== NEWLINE) continue;
    count += 1;
    end = at + 1;
  }
  return { count, end };
}

/** All that can be unpacked of an archive that is cut short comes before its error, however fast it is asked for. */
async function* chunksOf(path: string, onRead?: (bytes: number) => void): AsyncGenerator<Buffer> {
  const create = path.endsWith('.gz') ? createGunzip : path.endsWith('.br') ? createBrotliDecompress : undefined;
  const file = createReadStream(path, { highWaterMark: create ? PACKED_CHUNK_BYTES : CHUNK_BYTES });
  if (onRead) file.on('data', (chunk) => onRead(chunk.length)).pause();
  if (!create) return yield* file;

  const unpacked = create({ chunkSize: CHUNK_BYTES });
  // A pipe may pass on the end together with the last chunk, whose output zlib then drops if the archive is cut short.
  const feed = async () => {
    for await (const chunk of file) await new Promise((written) => unpacked.write(chunk, written));
    unpacked.end();
  };
  feed().catch((error) => unpacked.destroy(error));
  try {
    yield* unpacked;
  } catch (error) {
    for (let rest = unpacked.read(); rest !== null; rest = unpacked.read()) yield rest;
    throw error;
  } finally {
    file.destroy();
  }
}
