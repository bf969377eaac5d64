import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { InputError } from '../core/errors.ts';
import { writeAtomically } from '../core/replace-files.ts';

// Layout: a CRC-32 of all that follows, the header's length, the JSON header, then the arrays. Little-endian.
const PREFIX_BYTES = 8;
const ARRAY_TYPES = { Float32Array, Int32Array, Uint8Array };

export type StoredArray = Float32Array | Int32Array | Uint8Array;

/** `version` rises whenever the meaning of a file's content changes. */
export interface Format {
  name: string;
  version: number;
}

export interface ArrayFile {
  metadata: unknown;
  arrays: Record<string, StoredArray>;
}

interface Header extends Format {
  metadata: unknown;
  arrays: { name: string; type: keyof typeof ARRAY_TYPES; length: number }[];
}

/** A file that is damaged, or is not of the expected format and version. */
export class FormatError extends InputError {}

export function writeArrayFile(path: string, format: Format, { metadata, arrays }: ArrayFile): void {
  const listed = Object.entries(arrays).map(([name, array]) => ({
    name,
    type: array[Symbol.toStringTag],
    length: array.length,
  }));
  const header = Buffer.from(JSON.stringify({ ...format, metadata, arrays: listed } satisfies Header));
  const bodies = Object.values(arrays).map((array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  const bytes = Buffer.concat([Buffer.alloc(PREFIX_BYTES), header, ...bodies]);
  bytes.writeUInt32LE(header.length, 4);
  bytes.writeUInt32LE(crc32(bytes.subarray(4)), 0);
  writeAtomically(path, bytes);
}

/** The format and version vouch for the shape of `Content`. */
export function readArrayFile<Content extends ArrayFile>(path: string, format: Format): Content {
  const bytes = readFileSync(path);
  if (bytes.length <= PREFIX_BYTES || bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) {
    throw new FormatError(`${path} is damaged or is not a file of ${format.name}: its checksum does not match`);
  }
  let start = PREFIX_BYTES + bytes.readUInt32LE(4);
  const header = headerIn(bytes.toString('utf8', PREFIX_BYTES, start), bytes.length - start);
  if (!header) throw new FormatError(`${path} is not a file of ${format.name}: its header does not fit it`);
  if (header.name !== format.name || header.version !== format.version) {
    throw new FormatError(
      `${path} holds ${header.name} of version ${header.version}, not ${format.name} of version ${format.version}`,
    );
  }
  const arrays: ArrayFile['arrays'] = {};
  for (const { name, type, length } of header.arrays) {
    const array = new ARRAY_TYPES[type](length);
    start += bytes.copy(new Uint8Array(array.buffer), 0, start, start + array.byteLength);
    arrays[name] = array;
  }
  return { metadata: header.metadata, arrays } as Content;
}

/** Undefined unless it lists arrays of `size` bytes in all. */
function headerIn(text: string, size: number): Header | undefined {
  try {
    const header: Header = JSON.parse(text);
    const sizes = header.arrays.map(({ type, length }) => ARRAY_TYPES[type].BYTES_PER_ELEMENT * length);
    return sizes.every((each) => each >= 0) && sizes.reduce((sum, each) => sum + each, 0) === size ? header : undefined;
  } catch {
    return undefined;
  }
}
