import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

const root = mkdtempSync(join(tmpdir(), 'solassay-compiled-'));
const dist = join(root, 'dist');
const caches = () => readdirSync(dist).filter((name) => name.endsWith('.bytecode'));
const version = (...flags: string[]) =>
  spawnSync(process.execPath, [...flags, join(dist, 'solassay.cjs'), '--version'], { encoding: 'utf8' }).stdout.trim();

beforeAll(() => {
  for (const name of ['solassay.cjs', 'main.cjs']) cpSync(join('dist', name), join(dist, name));
});
afterAll(() => rmSync(root, { recursive: true }));

test('bytecode is made on first use, for this Node and its flags alone', () => {
  expect(version()).toBe(manifest.version);
  expect(caches()).toEqual([expect.stringContaining(`${process.version}-${process.platform}-${process.arch}`)]);
  expect(version('--max-old-space-size=999')).toBe(manifest.version);
  expect(caches()).toHaveLength(2);
});

test('bytecode of another text of the same length is not run', () => {
  expect(version()).toBe(manifest.version);
  const other = manifest.version.replace(/\d/g, '9');
  const script = join(dist, 'main.cjs');
  writeFileSync(script, readFileSync(script, 'latin1').replace(`"${manifest.version}"`, `"${other}"`));
  expect(version()).toBe(other);
});
