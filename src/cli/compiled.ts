import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import type * as CheckBundle from './check-bundle.ts';

/** A V8 other than the one that made `cachedData` ignores it and compiles the text. */
export function compileBundle(path: string, cachedData?: Buffer): Script {
  // The build writes only ASCII, which V8 holds in half the memory and reads faster.
  return new Script(`(function (module, require, bundleUrl) {${readFileSync(path, 'latin1')}\n})`, {
    filename: path,
    cachedData,
  });
}

/** Compiling the rules and analyses would be a sixth of a large check and half of a small one. */
export function loadCheckBundle(): typeof CheckBundle {
  const load = createRequire(import.meta.url);
  const path = load.resolve('#bundle/check.cjs');
  const module = { exports: {} };
  compileBundle(path, readFileSync(`${path}.bytecode`)).runInThisContext()(module, load, import.meta.url);
  return module.exports as typeof CheckBundle;
}
