import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import envPaths from 'env-paths';
import { attempt } from '../../core/errors.ts';
import { writeAtomically } from '../../core/replace-files.ts';

/** Part of the folder's name, so that entries of another format are never read. */
const FORMAT = 1;
const DEFAULT_MEBIBYTES = 512;
/** Each is bounded by itself, so that a write lists only a small part of the cache. */
const SHARDS = 16;

export function cacheFolder(): string {
  return resolve(process.env.SOLASSAY_CACHE || envPaths('solassay', { suffix: '' }).cache);
}

/** What `make` gave for this `key` before, or else gives now. A cache that is damaged or read-only costs only time. */
export async function cached<Value>(key: string, make: () => Promise<Value>): Promise<Value> {
  const hash = createHash('sha256').update(key).digest('hex');
  const path = join(cacheFolder(), `builds-${FORMAT}`, hash.slice(0, 1), hash.slice(1));
  // gzip's checksum tells a damaged entry.
  const known = attempt((): Value => JSON.parse(gunzipSync(readFileSync(path)).toString()));
  if (known !== undefined) {
    attempt(() => utimesSync(path, new Date(), new Date()));
    return known;
  }
  const value = await make();
  attempt(() => {
    writeAtomically(path, gzipSync(JSON.stringify(value), { level: 3 }));
    dropLeastRecent(dirname(path));
  });
  return value;
}

function dropLeastRecent(shard: string): void {
  let room = ((Number(process.env.SOLASSAY_CACHE_MB) || DEFAULT_MEBIBYTES) * 2 ** 20) / SHARDS;
  const entries = readdirSync(shard).flatMap((name) => {
    const stats = statSync(join(shard, name), { throwIfNoEntry: false });
    return stats ? [{ name, size: stats.size, used: stats.mtimeMs }] : [];
  });
  for (const { name, size } of entries.sort((first, second) => second.used - first.used)) {
    room -= size;
    if (room < 0) rmSync(join(shard, name), { force: true });
  }
}
