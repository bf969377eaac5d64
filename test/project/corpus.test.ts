import { join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants, gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { parseRecordLine, readRecordLines } from '../../src/project/corpus.ts';
import { folderWith } from './folder.ts';

async function read(name, content) {
  const lines = [];
  for await (const item of readRecordLines(join(folderWith({ [name]: content }), name))) {
    lines.push([item.line, item.problem ?? parseRecordLine(item.bytes)]);
  }
  return lines;
}

test.each([
  ['a.jsonl', Buffer.from],
  ['a.jsonl.gz', gzipSync],
  ['a.jsonl.br', brotliCompressSync],
])('%s with a byte order mark, CRLF, blank lines and characters across chunks', async (name, pack) => {
  const long = '€'.repeat(200_000);
  expect(await read(name, pack(`\uFEFF1\r\n\r\n"${long}"\r\n3`))).toEqual([
    [1, 1],
    [3, long],
    [4, 3],
  ]);
});

test('an oversized line fails alone', async () => {
  const lines = await read('a.jsonl', `1\n${'9'.repeat(LIMITS.recordBytes + 1)}\n3\n`);
  expect(lines).toMatchObject([
    [1, 1],
    [2, { kind: 'limit', line: 2 }],
    [3, 3],
  ]);
});

test.each([
  ['a.jsonl.gz', gzipSync, (bytes) => gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH })],
  [
    'a.jsonl.br',
    brotliCompressSync,
    (bytes) => brotliDecompressSync(bytes, { finishFlush: constants.BROTLI_OPERATION_FLUSH }),
  ],
])('a truncated %s gives its whole records and then a problem', async (name, pack, salvage) => {
  const packed = pack(Array.from({ length: 20_000 }, (_, index) => index).join('\n'));
  const lines = await read(name, packed.subarray(0, -100));
  expect(lines.pop()[1]).toMatchObject({ kind: 'input', message: expect.stringMatching(/unexpected end/) });
  expect(lines.length).toBeGreaterThan(15_000);
  expect(lines).toHaveLength(`${salvage(packed.subarray(0, -100))}`.split('\n').length - 1);
  expect(lines.every(([line, value]) => value === line - 1)).toBe(true);
});
