import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the run a cache of its own, with the old compilers among the development dependencies as if fetched. */
export default function setUp() {
  if (process.env.SOLASSAY_CACHE) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'solassay-cache-'));
  const load = createRequire(import.meta.url);
  mkdirSync(join(folder, 'compilers'));
  for (const name of ['solc-0.4', 'solc-0.5']) {
    const { version } = load(`${name}/package.json`);
    symlinkSync(load.resolve(`${name}/soljson.js`), join(folder, 'compilers', `soljson-v${version}.cjs`));
  }
  process.env.SOLASSAY_CACHE = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
