import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createGunzip } from 'node:zlib';
import { describeError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Problem } from '../core/result.ts';

export { type CorpusRecord, validateRecord } from './corpus-record.ts';

/** One record's UTF-8 bytes, still undecoded so that a worker can do that; or why there are none. */
export type RecordLine = { line: number; bytes: Buffer; problem?: undefined } | { line: number; problem: Problem };

const CHUNK_BYTES = 2 ** 18;
const NEWLINE = 0x0a;
const BLANK = new Set(Buffer.from(' \t\r\uFEFF'));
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
  const failure = (kind: Problem['kind'], message: string) => ({ line, problem: { kind, message, file: path, line } });

  const add = (piece: Buffer) => {
    length += piece.length;
    if (length > LIMITS.recordBytes) pieces = [];
    else pieces.push(piece);
  };
  function* endLine(): Generator<RecordLine> {
    if (length > LIMITS.recordBytes) {
      yield failure('limit', `larger than ${LIMITS.recordBytes / 2 ** 20} MiB, the limit for one record`);
    } else {
      const bytes = Buffer.concat(pieces, length);
      if (!bytes.every((byte) => BLANK.has(byte))) yield { line, bytes };
    }
    line += 1;
    pieces = [];
    length = 0;
  }

  try {
    for await (const chunk of open(path, onRead) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        add(chunk.subarray(start, end));
        yield* endLine();
        start = end + 1;
      }
      add(chunk.subarray(start));
    }
    yield* endLine();
  } catch (error) {
    yield failure('input', `cannot read from here on: ${describeError(error)}`);
  }
}

function open(path: string, onRead?: (bytes: number) => void): Readable {
  const create = path.endsWith('.gz') ? createGunzip : path.endsWith('.br') ? createBrotliDecompress : undefined;
  // Small reads of an archive keep the progress even: one chunk of it unpacks to many records.
  const file = createReadStream(path, { highWaterMark: create ? CHUNK_BYTES / 32 : CHUNK_BYTES });
  if (onRead) file.on('data', (chunk) => onRead(chunk.length)).pause();
  // A failure of either stream reaches the reader through the last one.
  return create ? pipeline(file, create({ chunkSize: CHUNK_BYTES }), () => {}) : file;
}
